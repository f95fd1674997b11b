/* targets.h: where light comes from, as a few rectangles, and sampling directions towards them.
 * To the points of a cell, light looks like an even background plus some more through each
 * rectangle. Rectangles are fixed in space, so they are right from any point, and a few thousand
 * paths suffice to find them. */
#pragma once

#include "shared/render/learn/cells.h"
#include "shared/render/learn/rectangle.h"
#include "shared/render/math/vectors.h"

enum { BN_MAX_TARGETS = 12 };

/* It holds no pointer. */
typedef struct {
    uint32_t count;
    bn_rectangle rectangles[BN_MAX_TARGETS];
    /* For each cell, in any one unit of radiance. The background is above 0. */
    float background[BN_MAX_CELLS];
    float radiance[BN_MAX_TARGETS][BN_MAX_CELLS];
} bn_targets;

static inline bool bn_targets_crossed(const bn_targets *targets, bn_vec3 from, bn_vec3 direction) {
    for (uint32_t k = 0; k < targets->count; k++)
        if (bn_rectangle_crossed(&targets->rectangles[k], from, direction)) return true;
    return false;
}

/* Points that light is wanted at. The arrays are filled to a whole vector with valid values. */
typedef struct {
    uint32_t count;
    const bn_vectors *position, *normal; /* A zero normal accepts light from all sides. */
    const uint32_t *cell;
} bn_target_receivers;

/* For each receiver, its chances of aiming at each target. */
typedef struct {
    bn_floats chances[BN_MAX_TARGETS];
    bn_floats total;   /* Their sum, below 1. The rest is for the caller's other way to sample. */
    bn_floats density; /* By solid angle; it integrates to `total`. */
    const bn_targets *targets;
    bn_target_receivers receivers;
} bn_target_mixture;

/* Sets the chances. Each receiver's `total` is the share of its light that comes through the
 * targets, times what the caller has put there. */
void bn_mixture_weigh(bn_target_mixture *mixture, const bn_targets *targets,
                      bn_target_receivers receivers);
/* Where `u` is under `total`, sets the direction and, as a lower bound, its density. Elsewhere the
 * density is 0, and `u` is made uniform again. */
void bn_mixture_sample(bn_target_mixture *mixture, float *u, const float *v, bn_vectors *direction);
/* Sets the density of each direction. If some were `sampled`, it is at least what that gave: on a
 * rectangle's edge, rounding may have the direction miss it. */
void bn_mixture_density(bn_target_mixture *mixture, const bn_vectors *direction, bool sampled);
