/* lamp_hits.h: lamps that a path's ray runs into. They are seen, but stop no ray. */
#pragma once

#include "shared/render/path/batch.h"

/* The weight of an emitter that the ray has found so far away, against sampling that emitter. */
float bn_emitter_mis_weight(const bn_lights *lights, const bn_path *path, const bn_ray *ray,
                            uint32_t emitter, float distance);
/* Adds the light of all the lamps in the span, times `weight`. There must be some with a surface.
 */
void bn_collect_lamps(bn_batch *batch, bn_path *path, bn_span span, bn_vec3 weight);
