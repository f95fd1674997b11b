/* exact.h: what exact.c hands to the kernels in exact_kernel.h. */
#pragma once

#include "shared/gather/gather.h"

/* The planes of the sheet. A pixel that sees no surface has no light and no count there. */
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
    const bn_gathering *gathering;
    const bn_sheet *sheet;
    uint32_t first_row;          /* That of task 0. */
    const bn_offset *neighbours; /* In the order of their visits. */
    size_t neighbour_count;
} bn_exact_band;
