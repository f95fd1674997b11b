#include "services/direct/workers/scene_lists.h"
#include "shared/base/memory.h"

#include "services/direct/schedule/placement.h"
#include "shared/base/rng.h"

/* When more scenes are busy than all workers can hold, each has its turn for so long. */
static const double TURN_S = 30;

/* Fills `chosen`, which has room for the whole cache, and returns how many. */
static size_t choose(const bn_worker_list *workers, size_t index, const bn_scene_cache *cache,
                     size_t period, const bn_cached_scene **chosen) {
    guint most = cache->scenes->len;
    g_autofree const bn_cached_scene **loaded = bn_alloc(most, sizeof(const bn_cached_scene *));
    g_autofree bn_placed_scene *placed = bn_alloc(most, sizeof(bn_placed_scene));
    g_autofree size_t *order = bn_alloc(most, sizeof(size_t));
    size_t count = 0, busy = 0;
    for (guint i = 0; i < most && count < BN_MAX_PREPARED_SCENES; i++) {
        const bn_cached_scene *scene = cache->scenes->pdata[i];
        if (!bn_scene_takes_memory(scene)) continue;
        loaded[count] = scene;
        placed[count++] = (bn_placed_scene){scene->memory, scene->busy};
        busy += scene->busy;
    }
    size_t turn = index + (busy > workers->count ? period * workers->count : 0);
    count = bn_place_scenes(placed, count, workers->workers[index]->memory_bytes, turn, order);
    for (size_t i = 0; i < count; i++) chosen[i] = loaded[order[i]];
    return count;
}

static Bn__SceneOrder *order_of(const bn_cached_scene *scene) {
    Bn__SceneOrder order = BN__SCENE_ORDER__INIT;
    order.id = scene->id;
    order.spec = scene->spec;
    BN_SET(&order, memory_bytes, scene->memory.bytes);
    order.has_follows = scene->follows != 0;
    order.follows = scene->follows;
    return g_memdup2(&order, sizeof order);
}

/* False if some did not fit one reply. */
static bool fill(Bn__SceneList *list, const bn_worker *worker, const bn_cached_scene *const *chosen,
                 size_t count) {
    size_t bytes = 0;
    list->ids = bn_alloc(count, sizeof(uint64_t));
    list->added = bn_alloc(count, sizeof(Bn__SceneOrder *));
    for (size_t i = 0; i < count; i++) {
        if (!bn_worker_find_scene(worker, chosen[i]->id)) {
            if (bytes > BN_MAX_SPEC_BYTES) continue;
            bytes += protobuf_c_message_get_packed_size(&chosen[i]->spec->base);
            list->added[list->n_added++] = order_of(chosen[i]);
        }
        list->ids[list->n_ids++] = chosen[i]->id;
    }
    return list->n_ids == count;
}

Bn__SceneList *bn_scene_list_take(bn_worker_list *workers, size_t index,
                                  const bn_scene_cache *cache, double now_s) {
    bn_worker *worker = workers->workers[index];
    size_t period = (size_t)(now_s / TURN_S);
    uint64_t placement = bn_mix64(bn_mix64(bn_mix64(cache->revision) + index) + period) | 1;
    if (placement == worker->placement) return NULL;

    g_autofree const bn_cached_scene **chosen =
        bn_alloc(cache->scenes->len, sizeof(const bn_cached_scene *));
    Bn__SceneList *list = bn_alloc(1, sizeof(Bn__SceneList));
    bn__scene_list__init(list);
    bool is_first = worker->placement == 0;
    bool whole = fill(list, worker, chosen, choose(workers, index, cache, period, chosen));
    worker->placement = whole ? placement : ~placement;
    if (!is_first && list->n_added == 0 && list->n_ids == worker->scenes->len) {
        bn_scene_list_free(list);
        return NULL;
    }
    bn_worker_set_scenes(worker, list->ids, list->n_ids);
    workers->changed = true;
    return list;
}

void bn_scene_list_free(Bn__SceneList *list) {
    if (!list) return;
    for (size_t i = 0; i < list->n_added; i++) g_free(list->added[i]);
    g_free(list->added);
    g_free(list->ids);
    g_free(list);
}
