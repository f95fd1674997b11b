/* affine.h: points and transforms in doubles, since a model may lie far from the origin. */
#pragma once

#include "shared/base/vec.h"

typedef struct {
    double at[3];
} bn_point;

/* Three rows of four. The last column is the translation. */
typedef struct {
    double m[3][4];
} bn_affine;

#define BN_AFFINE_IDENTITY ((bn_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

static inline bn_point bn_point_of(bn_vec3 v) { return (bn_point){{v.x, v.y, v.z}}; }
static inline bn_vec3 bn_point_narrow(bn_point p) {
    return bn_v3((float)p.at[0], (float)p.at[1], (float)p.at[2]);
}

/* to - from */
static inline bn_point bn_point_between(bn_point from, bn_point to) {
    return (bn_point){{to.at[0] - from.at[0], to.at[1] - from.at[1], to.at[2] - from.at[2]}};
}

static inline bn_point bn_point_cross(bn_point a, bn_point b) {
    return (bn_point){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                       a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline bn_point bn_affine_point(const bn_affine *a, bn_point p) {
    bn_point result;
    for (int row = 0; row < 3; row++) {
        const double *r = a->m[row];
        result.at[row] = r[0] * p.at[0] + r[1] * p.at[1] + r[2] * p.at[2] + r[3];
    }
    return result;
}

/* Both return a unit vector, or zero if the transform leaves none. */
bn_vec3 bn_affine_direction(const bn_affine *a, bn_vec3 direction);
bn_vec3 bn_affine_normal(const bn_affine *a, bn_vec3 normal);

/* `inner` first, then `outer`. */
bn_affine bn_affine_multiply(const bn_affine *outer, const bn_affine *inner);
bn_affine bn_affine_translation(bn_point offset);
/* Scales, turns by the quaternion (x, y, z, w), then moves. */
bn_affine bn_affine_compose(const double translation[3], const double rotation[4],
                            const double scale[3]);
bn_affine bn_affine_from_columns(const double columns[16]);
bn_affine bn_affine_inverse(const bn_affine *a); /* Infinite or NaN if there is none. */
bn_affine bn_affine_scaling(bn_point factors);
bn_affine bn_affine_rotation(bn_point axis, double degrees); /* Anticlockwise. */
double bn_affine_determinant(const bn_affine *a);

/* Gives a transform that squashes space to a plane just enough depth to have an inverse. */
void bn_affine_thicken(bn_affine *a);

/* `v` scaled to a length of 1, or zero if it has no direction. */
bn_vec3 bn_unit_or_zero(bn_point v);

/* A weighted mean of transforms, as a skin's joints pull on one vertex. It starts zeroed. */
typedef struct {
    bn_affine sum;
    double weight;
} bn_blend;

void bn_blend_add(bn_blend *blend, const bn_affine *transform, double weight);
bn_affine bn_blend_mean(const bn_blend *blend, const bn_affine *if_empty);
