/* filter.h: what the gathers have in common. */
#pragma once

#include "shared/base/cancel.h"
#include "shared/gather/gather.h"
#include "shared/gather/row_buffer.h"

/* What one run of a gather gives. Each may be NULL. */
typedef struct {
    bn_picture *beauty, *direct, *indirect, *samples;
} bn_light_passes;

/* One run of a gather. */
typedef struct {
    const bn_film *film; /* Its light groups are already mixed... */
    const bn_guides *guides;
    const bn_group_gains *gains; /* ...but those of the guides' edges are not. */
    Bn__Gather settings;         /* None absent. */
    bn_light_passes out;         /* Of the film's width. */
    ptrdiff_t out_shift;         /* From a pixel of the film to its place there, and in `errors`. */
    float *errors; /* If not NULL, the smooth gather puts here the squared error that it expects of
                      each pixel on a screen, where white is 1. */

    bn_pool *pool;
    const atomic_bool *cancel; /* May be NULL. */
} bn_filter_run;

/* The rows, and `reach` more on either side as far as the picture has them. */
static inline bn_rows bn_rows_widened(bn_rows rows, uint32_t reach, uint32_t height) {
    return (bn_rows){rows.first > reach ? rows.first - reach : 0,
                     rows.end + reach < height ? rows.end + reach : height};
}

/* Between two unit vectors at this angle. Unlike a cosine, it keeps its precision near zero. */
static inline float bn_chord_squared(float angle_deg) {
    return (float)(2 - 2 * cos(bn_min(angle_deg, 180) * M_PI / 180));
}
