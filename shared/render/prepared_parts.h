/* prepared_parts.h: what a prepared scene is made of. For shared/render alone. */
#pragma once

#include "shared/render/light/cache.h"
#include "shared/render/light/lights.h"
#include "shared/render/prepared_scene.h"

struct bn_prepared_scene {
    atomic_uint references;
    Bn__BlobRef *scene; /* These two are what it was created for. */
    Bn__Lighting *lighting;

    bn_geometry *geometry;
    bn_material *materials;
    bool any_see_through;
    bn_lights lights;
    bn_light_cache *cache; /* The one part that changes. */
};

static inline const bn_material *bn_prepared_scene_material(const bn_prepared_scene *prepared,
                                                            const bn_hit *hit) {
    return &prepared->materials[prepared->geometry->parts[hit->part].material];
}
