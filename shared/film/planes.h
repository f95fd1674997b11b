/* planes.h: three planes as one colour or vector, and many planes in one allocation. */
#pragma once

#include <stddef.h>

#include "shared/base/vec.h"

static inline bn_vec3 bn_planes_get(float *const planes[3], size_t pixel) {
    return bn_v3(planes[0][pixel], planes[1][pixel], planes[2][pixel]);
}

static inline void bn_planes_set(float *const planes[3], size_t pixel, bn_vec3 value) {
    planes[0][pixel] = value.x;
    planes[1][pixel] = value.y;
    planes[2][pixel] = value.z;
}

/* Floats from one plane to the next: an odd number of cache lines, so that the same pixel of many
 * planes does not crowd into one set of the cache. */
static inline size_t bn_planes_stride(size_t pixels) { return ((pixels + 15) / 16 | 1) * 16; }
