#include "services/direct/stream/exposure.h"

#include "shared/base/vec.h"

bn_look bn_exposure_adapt(bn_exposure *exposure, const Bn__Display *display, Bn__Pass pass,
                          const bn_picture *picture, float share) {
    bn_look suited = bn_look_resolve(picture, display), *look = &exposure->look;
    bool is_half = pass == BN__PASS__DIRECT || pass == BN__PASS__INDIRECT;
    /* Other passes keep the picture's look, so that its halves can be compared with it. */
    if (pass != BN__PASS__BEAUTY) share = 0;
    if (!exposure->known) *look = suited;
    exposure->known |= pass == BN__PASS__BEAUTY || is_half;
    look->exposure_stops = bn_lerp(suited.exposure_stops, look->exposure_stops,
                                   display->has_exposure_stops ? 0 : 1 - share);
    look->white_balance_k = bn_lerp(suited.white_balance_k, look->white_balance_k,
                                    display->auto_white_balance ? 1 - share : 0);
    return *look;
}
