/* scene_lists.h: telling a worker which prepared scenes to hold. It is sent each one's spec once.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/workers/worker_list.h"

/* The news for the worker at `index`, for bn_scene_list_free, which counts as told; or NULL if it
 * has none. It borrows the cache's specs. */
Bn__SceneList *bn_scene_list_take(bn_worker_list *workers, size_t index,
                                  const bn_scene_cache *cache, double now_s);
void bn_scene_list_free(Bn__SceneList *list); /* Accepts NULL. */
