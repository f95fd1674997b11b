/* scene_cache.h: the prepared scenes on which a worker can trace, one for each spec of the agenda.
 * Threads: one at a time. */
#pragma once

#include "shared/render/prepared_scene.h"
#include "shared/scene/blob.h"
#include "shared/wire/address.h"
#include "shared/wire/work.h"

typedef struct bn_scene_cache bn_scene_cache;

typedef struct {
    bn_hash scenes[BN_MAX_WORKSPACES]; /* Those that are ready. */
    size_t scene_count;
    bn_error problem; /* Why another is not, or empty. */
    double load_cpu_s;
    double retry_at_s; /* When following the same agenda again may get further; or infinite. */
} bn_scene_cache_state;

/* Borrows `address`. */
bn_scene_cache *bn_scene_cache_create(const bn_address *address, uint32_t threads,
                                      uint64_t memory_bytes);
void bn_scene_cache_destroy(bn_scene_cache *cache);

/* Lets go of the scenes that the agenda does not name, and then loads what it lacks, which may
 * take long. The agenda's specs are checked, and at most BN_MAX_WORKSPACES. An empty one changes
 * nothing, since the next still is likely to be of the same scene. */
bn_scene_cache_state bn_scene_cache_follow(bn_scene_cache *cache, const Bn__Agenda *agenda,
                                           uint64_t session, const atomic_bool *cancel);
/* Borrowed until the next follow. NULL if that epoch is not ready. */
bn_prepared_scene *bn_scene_cache_find(const bn_scene_cache *cache, uint64_t epoch,
                                       const Bn__RenderSpec **spec);
