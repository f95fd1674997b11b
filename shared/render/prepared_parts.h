/* prepared_parts.h: what a prepared scene is made of. For shared/render alone. */
#pragma once

#include "shared/render/learned_store.h"
#include "shared/render/path/world.h"
#include "shared/render/prepared_scene.h"

struct bn_prepared_scene {
    atomic_uint references;
    Bn__BlobRef *scene; /* These two are what it was created for. */
    Bn__Lighting *lighting;
    bn_world world;
    bn_learned_store *learned;
};
