/* scene_load.h: fetching and preparing one scene, within the memory that is left.
 * Threads: a runner's. It blocks. */
#pragma once

#include <glib.h>

#include "services/indirect/blob_cache.h"
#include "shared/render/prepared_scene.h"

typedef struct {
    /* In. */
    const Bn__RenderSpec *spec;
    bn_fetch fetch;
    uint32_t threads;
    uint64_t memory_bytes;
    bool same_manifest;  /* As `previous`, so that it needs no more memory. */
    uint64_t held_bytes; /* By the other scenes that must stay. */
    /* A reference to the closest prepared scene, or NULL. The load releases it. */
    bn_prepared_scene *previous;
    /* May be set at any time. The load then gives up after its next mesh or texture, as if cut off.
     * One that has them all is finished, so that a scene that keeps changing is reached at last. */
    atomic_bool superseded;

    /* Out. */
    bn_prepared_scene *prepared;
    GPtrArray *blobs; /* All that it used, which the next lighting is likely to want again. */
    bn_error problem;
    double wall_s, cpu_s;
} bn_load_order;

void bn_load_scene(bn_load_order *load);
