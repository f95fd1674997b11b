/* display.h: from a pass in linear light to the colours on a screen. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/film/picture.h"

/* The ends of a false-colour pass's logarithmic scale; both 0 for other passes. */
typedef struct {
    float min, max;
} bn_legend;

/* The exposure, in stops, under which a picture of light is neither black nor blown out.
 * NAN if it has no light at all. */
float bn_exposure_meter(const bn_picture *light);
/* Exposes, balances and tone-maps a pass of light, or colours any other by its meaning.
 * `exposure_stops` stands in for the display's own, whose compensation is still added. */
bn_legend bn_display(bn_pool *pool, const bn_picture *picture, Bn__Pass pass,
                     const Bn__Display *display, float exposure_stops, bn_bitmap *out);
/* Resamples `from` to the size that `to` already has. */
void bn_bitmap_resample(bn_pool *pool, const bn_bitmap *from, bn_bitmap *to);
