/* stage_parts.h: what a stage is made of. For shared/render alone. */
#pragma once

#include "shared/render/light/cache.h"
#include "shared/render/light/lights.h"
#include "shared/render/stage.h"

struct bn_stage {
    atomic_uint references;
    Bn__BlobRef *scene; /* These two are what it was created for. */
    Bn__Lighting *lighting;

    bn_geometry *geometry;
    bn_material *materials;
    bool any_see_through;
    bn_lights lights;
    bn_light_cache *cache; /* The one part that changes. */
};

static inline const bn_material *bn_stage_material(const bn_stage *stage, const bn_hit *hit) {
    return &stage->materials[stage->geometry->parts[hit->part].material];
}
