/* lamp_hits.h: lamps that a path's ray runs into. They are seen, but stop no ray. */
#pragma once

#include "shared/render/path/batch.h"

/* Like the sun, a small lamp lights blurred paths through light samples alone. */
static inline bool bn_path_sees_lamps(const bn_lights *lights, const bn_path *path) {
    return path->blurred ? lights->lamps.any_large : lights->lamps.surfaces.nodes != NULL;
}

/* The weight of an emitter that the ray has found so far away, against sampling that emitter. */
float bn_emitter_mis_weight(const bn_lights *lights, const bn_path *path, const bn_ray *ray,
                            uint32_t emitter, float distance);
/* Adds the light of the lamps in the span, times `weight`. The path must see lamps. */
void bn_collect_lamps(bn_batch *batch, bn_path *path, bn_span span, bn_vec3 weight);
