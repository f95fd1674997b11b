/* scene_cache.h: the prepared scenes of all workspaces, one for each scene and lighting. A scene is
 * first measured, by its manifest, so that memory can be found for it before it is loaded.
 * Threads: the poll loop's. It must outlive the context's runners. */
#pragma once

#include <glib.h>

#include "services/direct/base/context.h"
#include "services/direct/schedule/memory_budget.h"
#include "shared/render/prepared_scene.h"

/* The workers, as one prepared scene sees them. */
typedef struct {
    uint32_t connected, ready, loading, unable;
    const char *problem; /* Of one that is unable. */
} bn_workforce;

typedef enum {
    BN_SCENE_MEASURING,
    BN_SCENE_MEASURED,
    BN_SCENE_LOADING,
    BN_SCENE_READY,
    BN_SCENE_FAILED,
} bn_scene_state;

typedef struct {
    uint64_t id;            /* bn_spec_lit_scene_id */
    bn_scene_memory memory; /* By bn_spec_scene_id. */
    Bn__RenderSpec *spec;   /* The first that named it. */
    bn_scene_state state;
    bn_prepared_scene *prepared;
    uint64_t follows; /* The one that it was built from, or 0. */
    bn_error problem; /* Stands while it is tried again. */
    double retry_at_s, load_s;

    uint32_t users;
    double keep_until_s; /* Even without users. */
    bool busy;
    double busy_until_s;
    bn_workforce workforce;
    bn_async_call *call; /* On a runner, or NULL. */
} bn_cached_scene;

typedef struct {
    bn_direct_context *context;
    GPtrArray *scenes; /* Oldest first. */
    uint64_t revision; /* Rises when workers may have something to load or to let go of. */
    double load_cpu_s;
} bn_scene_cache;

bn_scene_cache bn_scene_cache_make(bn_direct_context *context);
void bn_scene_cache_free(bn_scene_cache *cache);

bn_cached_scene *bn_scene_cache_find(const bn_scene_cache *cache, uint64_t id); /* Or NULL. */
/* The caller becomes a user. `id` is the spec's bn_spec_lit_scene_id. */
bn_cached_scene *bn_scene_cache_use(bn_scene_cache *cache, const Bn__RenderSpec *spec, uint64_t id);
/* Starts loading one that is measured. `shown` (may be NULL) is the one that it will replace. */
void bn_scene_cache_load(bn_scene_cache *cache, bn_cached_scene *scene,
                         const bn_cached_scene *shown);
/* Frees what has no user, and tries again what has failed. */
void bn_scene_cache_tend(bn_scene_cache *cache, double now_s);
/* Ends the keeping of those without users, if they take more than `room_bytes`. */
void bn_scene_cache_make_room(bn_scene_cache *cache, uint64_t room_bytes);

/* Both accept NULL. */
static inline bool bn_scene_takes_memory(const bn_cached_scene *scene) {
    return scene && (scene->state == BN_SCENE_LOADING || scene->state == BN_SCENE_READY);
}
static inline void bn_scene_release(bn_cached_scene *scene) {
    if (scene) scene->users--;
}
