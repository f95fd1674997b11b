#include "services/direct/stream/exposure.h"

#include "shared/base/vec.h"
#include "shared/display/display.h"

/* Even a held exposure gives way before the picture is lost in black or white. */
static const float DARKEST_STOPS = 6, BRIGHTEST_STOPS = 3;

void bn_exposure_follow_spec(bn_exposure *exposure, const Bn__RenderSpec *before,
                             const Bn__RenderSpec *after) {
    const Bn__Revisions *old = before->revisions, *now = after->revisions;
    if (now->lighting != old->lighting) exposure->holding = exposure->known;
    if (now->camera != old->camera || before->display->has_exposure_stops)
        exposure->holding = false;
    if (now->geometry != old->geometry ||
        after->lighting->environment->kind != before->lighting->environment->kind)
        *exposure = (bn_exposure){0};
}

float bn_exposure_adapt(bn_exposure *exposure, const Bn__Display *display, Bn__Pass pass,
                        const bn_picture *picture, float share) {
    if (display->has_exposure_stops) return display->exposure_stops;
    bool is_half = pass == BN__PASS__DIRECT || pass == BN__PASS__INDIRECT;
    float suited = NAN;
    if (pass == BN__PASS__BEAUTY || (is_half && !exposure->known))
        suited = bn_exposure_meter(picture);
    if (isnan(suited)) return exposure->stops;
    if (!exposure->holding)
        exposure->stops = bn_lerp(exposure->stops, suited, exposure->known ? share : 1);
    exposure->stops = bn_clamp(exposure->stops, suited - DARKEST_STOPS, suited + BRIGHTEST_STOPS);
    exposure->known = true;
    return exposure->stops;
}
