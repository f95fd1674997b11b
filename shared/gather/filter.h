/* filter.h: what the gathers have in common. */
#pragma once

#include "shared/base/cancel.h"
#include "shared/gather/gather.h"
#include "shared/gather/row_buffer.h"

enum { BN_FILTER_BUFFERS = 64 }; /* Eight for each of the smooth gather's threads. */

/* One run of a gather. */
typedef struct {
    const bn_film *film;
    const bn_guides *guides;
    Bn__Gather settings; /* None absent. */
    Bn__Pass pass;       /* BEAUTY, DIRECT, INDIRECT or SAMPLES. */
    bn_picture *out;     /* Of the film's size. */

    bn_pool *pool;
    const atomic_bool *cancel; /* May be NULL. */
    bn_row_buffer *buffers;    /* BN_FILTER_BUFFERS of them, kept between frames. */
} bn_filter_run;

/* These fill the given rows of `out`, with the same values however the picture is cut up. */
void bn_gather_exact(const bn_filter_run *run, bn_rows rows);
void bn_gather_smooth(const bn_filter_run *run, bn_rows rows);
/* The most that it keeps in its buffers: rows times planes. */
size_t bn_gather_smooth_lines(uint32_t height);

/* The rows, and `reach` more on either side as far as the picture has them. */
static inline bn_rows bn_rows_widened(bn_rows rows, uint32_t reach, uint32_t height) {
    return (bn_rows){rows.first > reach ? rows.first - reach : 0,
                     rows.end + reach < height ? rows.end + reach : height};
}

/* Between two unit vectors at this angle. Unlike a cosine, it keeps its precision near zero. */
static inline float bn_chord_squared(float angle_deg) {
    return (float)(2 - 2 * cos(bn_min(angle_deg, 180) * M_PI / 180));
}
