/* exact.h: the exact gather, and what exact.c hands to the kernels in exact.simd.c. */
#pragma once

#include "shared/gather/filter.h"

/* Fills the given rows of the run's picture, with the same values however the picture is cut up. */
void bn_gather_exact(const bn_filter_run *run, bn_row_buffer *buffer, bn_rows rows);

/* The planes of the buffer. A pixel that sees no surface has no light and no count there. */
enum {
    BN_EXACT_POSITION = 0,
    BN_EXACT_NORMAL = 3,
    BN_EXACT_LIGHT = 6,
    BN_EXACT_COUNT = 9,
    BN_EXACT_PLANES,
};

typedef struct {
    int32_t x, y;
} bn_offset;

typedef struct {
    const bn_filter_run *run;
    const bn_row_buffer *buffer;
    uint32_t first_row;          /* That of task 0. */
    const bn_offset *neighbours; /* In the order of their visits. */
    size_t neighbour_count;
} bn_exact_band;

/* Tasks on a bn_exact_band, one for each row. */
bn_task bn_exact_stage_row, bn_exact_gather_row;
