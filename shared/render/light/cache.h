/* cache.h: the light that falls on surfaces, averaged over small cells of the scene, as previews
 * find it. A cell that a wall cuts has an entry for each side: an entry serves only the points
 * that can see its anchor, so no light gets through, however thin the wall.
 * Threads: any number at once, without locks. A race may lose an update, which is mere noise. */
#pragma once

#include "shared/render/geometry/surface.h"

typedef struct bn_light_cache bn_light_cache;
typedef struct bn_cache_entry bn_cache_entry;

bn_light_cache *bn_light_cache_create(uint32_t groups);
void bn_light_cache_destroy(bn_light_cache *cache);
/* Forgets everything once it is nearly full, as after a long walk through a large scene. */
void bn_light_cache_tidy(bn_light_cache *cache);

/* The size of the cells to use for about `wanted` metres. */
float bn_light_cache_cell(float wanted);
/* Finds or adds the surface's entry among cells of such a size; NULL if there is no room. Entries
 * of different `kinds` are apart. */
bn_cache_entry *bn_light_cache_find(bn_light_cache *cache, const bn_bvh *walls,
                                    const bn_surface *surface, float cell, uint32_t kind);

/* How many paths it has been updated with. */
float bn_cache_entry_samples(const bn_cache_entry *entry);
/* What a white surface there would reflect of a group's light. */
bn_vec3 bn_cache_entry_light(const bn_cache_entry *entry, uint32_t group);
/* A path brought the camera `light` of each of the cache's groups from there on, where white under
 * 1 nit would have brought `weight`. */
void bn_cache_entry_update(bn_cache_entry *entry, const bn_vec3 *light, uint32_t groups,
                           bn_vec3 weight);
