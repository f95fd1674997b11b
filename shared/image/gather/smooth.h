/* smooth.h: what smooth.c hands to the kernels in smooth_kernel.h. */
#pragma once

#include "shared/image/gather/gather.h"

/* The planes of the sheet of surfaces. */
enum {
    BN_SURFACE_POSITION = 0,
    BN_SURFACE_NORMAL = 3,
    BN_SURFACE_PLANES = 6,
};

/* The kinds of light that are filtered apart. */
typedef enum { BN_LIGHT_DIRECT, BN_LIGHT_DIFFUSE, BN_LIGHT_GLOSSY, BN_LIGHT_KINDS } bn_light_kind;

/* The planes of each kind in a sheet of light. */
enum {
    BN_ESTIMATE_COLOR = 0,
    BN_ESTIMATE_VARIANCE = 3,
    BN_ESTIMATE_SET_SIZE = 4,
    BN_ESTIMATE_PLANES = 5,
};

typedef struct {
    const bn_gathering *gathering;
    const bn_sheet *surfaces, *from, *to;
    uint32_t first_row; /* That of task 0. */
    uint32_t step_px;
} bn_smooth_band;
