/* target_fit.h: targets that explain what rays have seen. The result depends only on the rays and
 * their order. */
#pragma once

#include "shared/render/learn/observation.h"
#include "shared/render/learn/targets.h"

typedef struct {
    const bn_observation *rays;
    size_t count;
    const bn_candidate_plane *planes;
    uint32_t plane_count;
    float reach;      /* No target is further from most of its rays, in metres. */
    float least_gain; /* Of a rectangle that is kept: see rectangle_search.h. */
    float padding;    /* Added beyond each edge, as a share of the side. */
} bn_target_evidence;

/* Adds rectangles one by one, each where most light is still unexplained. */
void bn_targets_place(bn_targets *targets, const bn_target_evidence *evidence);
/* Finds each cell's radiances, by expectation maximisation, and drops rectangles that give none. */
void bn_targets_weigh(bn_targets *targets, const bn_observation *rays, size_t count);
