/* transform.h: affine maps in double precision, as JSON holds them: three rows of four. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    double rows[3][4];
} bn_transform;

#define BN_IDENTITY ((bn_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* The identity, unless `array` has twelve numbers that can be inverted. */
bn_transform bn_transform_read(const json_t *array);
json_t *bn_transform_json(bn_transform transform);

/* `first`, and then `second`. */
bn_transform bn_transform_then(bn_transform first, bn_transform second);
bn_transform bn_transform_inverse(bn_transform transform);
/* What takes the result of `from` to the result of `to`. */
bn_transform bn_transform_between(bn_transform from, bn_transform to);
/* But for rounding. */
bool bn_transform_is_identity(bn_transform transform);
/* How much it stretches lengths, if it does so evenly. */
double bn_transform_scale(bn_transform transform);
/* `w` is 1 for a point, and 0 for an offset. */
void bn_transform_apply(bn_transform transform, const double in[3], double w, double out[3]);
