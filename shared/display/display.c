#include "shared/display/display.h"

#include "shared/base/color.h"
#include "shared/display/false_color.h"
#include "shared/display/tone_map.h"

static const float NEUTRAL_KELVIN = 6500;

/* The gains under which a black body at `kelvin` looks as one at 6,500 K does without them. */
static bn_vec3 white_balance(float kelvin) {
    if (kelvin == NEUTRAL_KELVIN) return bn_splat(1);
    const float least = 0.03f; /* Candlelight has no blue to bring back. */
    bn_vec3 light = bn_rgb_from_kelvin(bn_clamp(kelvin, BN_MIN_KELVIN, BN_MAX_KELVIN));
    bn_vec3 white = bn_rgb_from_kelvin(NEUTRAL_KELVIN);
    return bn_v3(white.x / light.x, white.y / light.y, white.z / bn_max(light.z, least));
}

bn_legend bn_display(bn_pool *pool, const bn_picture *picture, Bn__Pass pass,
                     const Bn__Display *display, float exposure_stops, bn_bitmap *out) {
    bn_bitmap_resize(out, picture->width, picture->height);
    bn_tone_params tone = {picture, out, bn_splat(1), BN__DISPLAY__TONE_MAP__LINEAR};
    switch (pass) {
    case BN__PASS__SAMPLES:
    case BN__PASS__ILLUMINANCE: return bn_false_color_amounts(pool, picture, out);
    case BN__PASS__NORMAL: bn_false_color_normals(pool, picture, out); return (bn_legend){0};
    case BN__PASS__POSITION: bn_false_color_positions(pool, picture, out); return (bn_legend){0};
    case BN__PASS__ALBEDO: break;
    default:
        tone.gain = bn_scale(white_balance(display->white_balance_k),
                             exp2f(exposure_stops + display->compensation_stops));
        tone.curve = display->tone_map;
    }
    bn_pool_run(pool, out->height, bn_tone_map_row, &tone);
    return (bn_legend){0};
}
