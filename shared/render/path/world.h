/* world.h: all that rays can meet: a scene's geometry, materials and lights.
 * Threads: immutable, but for the cache, which any number may update. */
#pragma once

#include "shared/render/light/cache.h"
#include "shared/render/light/lights.h"

typedef struct {
    bn_geometry *geometry;
    bn_materials materials;
    bn_lights lights;
    uint32_t groups; /* Of lights: from 1 to BN_MAX_GROUPS. */
    bn_light_cache *cache;
} bn_world;

static inline const bn_material *bn_world_material(const bn_world *world, const bn_hit *hit) {
    return &world->materials.items[world->geometry->parts[hit->part].material];
}
