/* vectors.h: arrays with a lane for each of a batch's vertices, for loops that are vectorised. */
#pragma once

#include "shared/base/vec.h"
#include "shared/simd/simd.h"

/* Enough for all the paths that a batch's 256 samples may branch into. The excess
 * keeps the arrays from falling on the same lines of the processor's cache. */
enum { BN_MAX_BRANCHES = 10, BN_BATCH_LANES = BN_MAX_BRANCHES * 256 + 16 };

typedef float bn_floats[BN_BATCH_LANES];

typedef struct {
    bn_floats x, y, z;
} bn_vectors;

BN_INLINE bn_vec3 bn_get(const bn_vectors *array, uint32_t lane) {
    return bn_v3(array->x[lane], array->y[lane], array->z[lane]);
}

BN_INLINE void bn_put(bn_vectors *array, uint32_t lane, bn_vec3 v) {
    array->x[lane] = v.x, array->y[lane] = v.y, array->z[lane] = v.z;
}
