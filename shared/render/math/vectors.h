/* vectors.h: arrays with a lane for each of a batch's vertices, for loops that are vectorised. */
#pragma once

#include "shared/base/vec.h"
#include "shared/simd/simd.h"

enum {
    BN_MAX_BRANCHES = 5, /* That one path may split into. */
    /* A batch has 256 samples, and one through glass or alpha starts two paths. The excess keeps
     * the arrays from falling on the same lines of the processor's cache. */
    BN_BATCH_LANES = 256 * 2 * BN_MAX_BRANCHES + 16,
};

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
