/* display.h: from a pass in linear light to the colours on a screen. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/base/vec.h"
#include "shared/film/picture.h"

/* The ends of a false-colour pass's logarithmic scale; both 0 for other passes. */
typedef struct {
    float min, max;
} bn_legend;

/* What a display leaves to the picture, or else sets itself. */
typedef struct {
    float exposure_stops; /* Before the display's compensation. */
    float white_balance_k;
} bn_look;

/* It depends on nothing else, and hardly on the picture's size or noise. */
bn_look bn_look_resolve(const bn_picture *beauty, const Bn__Display *display);
/* Exposes, balances and tone-maps a pass of light, or colours any other by its meaning. */
bn_legend bn_display_look(bn_pool *pool, const bn_picture *picture, Bn__Pass pass,
                          const Bn__Display *display, bn_look look, bn_bitmap *out);
/* Paints the scale in a corner, if the pass has one and the bitmap has room. Illuminance is
 * called lux only if the light is `calibrated`. */
void bn_legend_draw(bn_bitmap *bitmap, bn_legend legend, Bn__Pass pass, bool calibrated);
/* Resamples `from`, whose pixels lie `shift` of them off their places, to the size that `to` has.
 */
void bn_bitmap_resample_shifted(bn_pool *pool, const bn_bitmap *from, bn_vec2 shift, bn_bitmap *to);
static inline void bn_bitmap_resample(bn_pool *pool, const bn_bitmap *from, bn_bitmap *to) {
    bn_bitmap_resample_shifted(pool, from, (bn_vec2){0, 0}, to);
}
