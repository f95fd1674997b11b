#include "shared/display/display.h"

#include "shared/base/color.h"
#include "shared/display/false_color.h"
#include "shared/display/meter.h"
#include "shared/display/tone_map.h"
#include "shared/display/unlit.h"

/* A held exposure gives way this far below and above the metered one. */
static const float HELD_UNDER_STOPS = 4, HELD_OVER_STOPS = 2;
/* The exposed light that each curve shows as nearly white, but still in colour. */
static const float FILMIC_WHITE = 2.4f, NEUTRAL_WHITE = 1.1f;

static float kelvin_for(const bn_cells *cells, const Bn__Display *display) {
    if (!display->auto_white_balance) return display->white_balance_k;
    return cells->count > 0 ? bn_meter_kelvin(cells) : BN_DAYLIGHT_KELVIN;
}

bn_look bn_look_resolve(const bn_picture *beauty, const Bn__Display *display) {
    bn_cells cells;
    bn_cells_read(beauty, &cells);
    bn_look look = {display->hold_stops, kelvin_for(&cells, display)};
    if (display->has_exposure_stops) {
        look.exposure_stops = display->exposure_stops;
    } else if (cells.count > 0) {
        float metered = bn_meter_stops(&cells);
        look.exposure_stops = display->has_hold_stops
                                  ? bn_clamp(display->hold_stops, metered - HELD_UNDER_STOPS,
                                             metered + HELD_OVER_STOPS)
                                  : metered;
    }
    return look;
}

/* The gains under which a black body at `kelvin` looks as one at 6,500 K does without them. */
static bn_vec3 white_balance(float kelvin) {
    if (kelvin == BN_DAYLIGHT_KELVIN) return bn_splat(1);
    const float least = 0.03f; /* Candlelight has no blue to bring back. */
    bn_vec3 light = bn_rgb_from_kelvin(bn_clamp(kelvin, BN_MIN_KELVIN, BN_MAX_KELVIN));
    bn_vec3 white = bn_rgb_from_kelvin(BN_DAYLIGHT_KELVIN);
    return bn_v3(white.x / light.x, white.y / light.y, white.z / bn_max(light.z, least));
}

/* A white balance of NAN is metered. */
static void show_light(bn_pool *pool, const bn_picture *light, const Bn__Display *display,
                       bn_look look, bn_bitmap *out) {
    bn_cells cells;
    bn_cells_read(light, &cells);
    float stops = look.exposure_stops + display->compensation_stops;
    float kelvin = isnan(look.white_balance_k) ? kelvin_for(&cells, display) : look.white_balance_k;
    bn_tone_params tone = {light, out, bn_scale(white_balance(kelvin), exp2f(stops)),
                           display->tone_map};
    if (tone.curve != BN__DISPLAY__TONE_MAP__LINEAR)
        tone.highlights = bn_highlight_curve_for(
            &cells, stops, bn_clamp(display->highlight_recovery, 0, 1),
            tone.curve == BN__DISPLAY__TONE_MAP__FILMIC ? FILMIC_WHITE : NEUTRAL_WHITE);
    bn_pool_run(pool, out->height, bn_tone_map_row, &tone);
    if (light->unlit) bn_paint_unlit(pool, light, out);
}

bn_legend bn_display_look(bn_pool *pool, const bn_picture *picture, Bn__Pass pass,
                          const Bn__Display *display, bn_look look, bn_bitmap *out) {
    bn_bitmap_resize(out, picture->width, picture->height);
    switch (pass) {
    case BN__PASS__SAMPLES:
    case BN__PASS__DEPTH:
    case BN__PASS__ILLUMINANCE: return bn_false_color_amounts(pool, picture, out);
    case BN__PASS__NORMAL: bn_false_color_normals(pool, picture, out); break;
    case BN__PASS__POSITION: bn_false_color_positions(pool, picture, out); break;
    case BN__PASS__ALBEDO:
    case BN__PASS__ALPHA:
    case BN__PASS__UNLIT:
        bn_pool_run(pool, out->height, bn_tone_map_row,
                    &(bn_tone_params){picture, out, bn_splat(1), BN__DISPLAY__TONE_MAP__LINEAR});
        break;
    default: show_light(pool, picture, display, look, out);
    }
    return (bn_legend){0};
}
