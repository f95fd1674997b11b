/* edges.h: more camera rays for the pixels that an edge crosses. They are far cheaper than paths,
 * and give the gather sharp outlines to put its light in. */
#pragma once

#include <stdatomic.h>

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/film/guides.h"
#include "shared/render/path/world.h"

/* What the ray through a pixel's centre found. An edge lies between pixels whose clues differ. */
typedef struct {
    bn_vec3 normal;     /* Before any normal map, and beyond any mirror. */
    float nearness;     /* 1 / depth, which is nearly linear across a plane; 0 for the sky. */
    uint32_t materials; /* A hash of the first one, and of that beyond any mirror. */
    bool shines;        /* It is the sky or an emitter, whose outline has the most contrast. */
} bn_edge_clues;

/* Fills guides->edges. `clues` has one more row above the guides, and one below. */
void bn_trace_edges(const bn_world *world, bn_pool *pool, const Bn__RenderSpec *spec,
                    const bn_edge_clues *clues, const atomic_bool *cancel, bn_guides *guides);
