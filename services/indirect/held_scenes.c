#include "services/indirect/held_scenes.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "services/indirect/scene_load.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/runner.h"
#include "shared/scene/values.h"
#include "shared/wire/spec.h"
#include "shared/wire/work.h"

/* A scene that failed is tried again, since the gateway may mend the store. The pause grows with
 * what the attempt took, so that a scene that stays broken costs little. */
static const double RETRY_S = 5, PAUSE_PER_ATTEMPT = 10;

typedef enum { QUICK, SLOW, LOADER_COUNT } loader;

typedef struct {
    bn_ready_scene ready; /* First, so that a reference to it is one to the entry. */
    uint64_t id, manifest, follows, bytes;
    bool wanted; /* In the last list. One that is not may still serve to build another from. */
    bool loading;
    GPtrArray *blobs;
    bn_error problem;
    double retry_at_s;
} entry;

typedef struct {
    bn_async_call async;
    bn_held_scenes *owner;
    loader loader;
    entry *entry;
    bn_load_order load;
} load_call;

struct bn_held_scenes {
    const bn_worker_config *config;
    uint64_t session;
    bn_blob_cache *blobs;
    GPtrArray *entries; /* Those that are wanted come first, the most urgent at the front. */
    bn_runner *runners[LOADER_COUNT];
    load_call *calls[LOADER_COUNT]; /* Or NULL. */
    bool changed, untidy;
    double load_cpu_s;
    bn_error complaint; /* The last one logged. */
};

static void clear_entry(void *pointer) {
    entry *e = pointer;
    bn_prepared_scene_release(e->ready.prepared);
    bn_message_free(e->ready.spec);
    g_clear_pointer(&e->blobs, g_ptr_array_unref);
}

static void release_entry(void *e) { g_rc_box_release_full(e, clear_entry); }
void bn_ready_scene_release(bn_ready_scene *scene) { release_entry(scene); }

bn_held_scenes *bn_held_scenes_create(const bn_worker_config *config, bn_connection *fetching,
                                      int wake_fd) {
    bn_held_scenes *scenes = bn_alloc(1, sizeof *scenes);
    *scenes = (bn_held_scenes){
        .config = config,
        .blobs = bn_blob_cache_create(fetching, config->memory_bytes),
        .entries = g_ptr_array_new_with_free_func(release_entry),
        .runners = {[QUICK] = bn_runner_create("relight", 1, BN_RUNNER_PROMPT, wake_fd),
                    [SLOW] = bn_runner_create("load", 1, BN_RUNNER_YIELDING, wake_fd)}};
    return scenes;
}

void bn_held_scenes_destroy(bn_held_scenes *scenes) {
    for (loader i = 0; i < LOADER_COUNT; i++) bn_runner_cancel(scenes->runners[i]);
    for (loader i = 0; i < LOADER_COUNT; i++) bn_runner_destroy(scenes->runners[i]);
    g_ptr_array_unref(scenes->entries);
    bn_blob_cache_destroy(scenes->blobs);
    free(scenes);
}

/* Runs its body with `e` as each entry in turn. */
#define FOR_EACH_ENTRY(scenes)                                                                     \
    for (entry * e, **each_ = (entry **)(scenes)->entries->pdata,                                  \
                    **end_ = each_ ? each_ + (scenes)->entries->len : NULL;                        \
         each_ != end_ && (e = *each_, true); each_++)

static entry *find(const bn_held_scenes *scenes, uint64_t id) {
    FOR_EACH_ENTRY(scenes) {
        if (e->id == id) return e;
    }
    return NULL;
}

static bool is_manifest_wanted(const bn_held_scenes *scenes, uint64_t manifest) {
    FOR_EACH_ENTRY(scenes) {
        if (e->wanted && e->manifest == manifest) return true;
    }
    return false;
}

void bn_held_scenes_set_session(bn_held_scenes *scenes, uint64_t session) {
    scenes->session = session;
    for (loader i = 0; i < LOADER_COUNT; i++) bn_runner_cancel(scenes->runners[i]);
}

static void add(bn_held_scenes *scenes, const Bn__SceneOrder *order) {
    entry *e = g_rc_box_new0(entry);
    *e = (entry){.ready.spec = bn_message_clone(order->spec),
                 .id = order->id,
                 .manifest = bn_spec_scene_id(order->spec),
                 .follows = order->follows,
                 .bytes = order->memory_bytes};
    if (!bn_spec_check(order->spec, &e->problem)) e->retry_at_s = INFINITY;
    g_ptr_array_add(scenes->entries, e);
}

void bn_held_scenes_follow(bn_held_scenes *scenes, const Bn__SceneList *list) {
    GPtrArray *entries = scenes->entries;
    for (size_t i = 0; i < list->n_added && i < BN_MAX_PREPARED_SCENES; i++)
        if (!find(scenes, list->added[i]->id)) add(scenes, list->added[i]);
    FOR_EACH_ENTRY(scenes) { e->wanted = false; }
    for (size_t i = MIN(list->n_ids, (size_t)BN_MAX_PREPARED_SCENES); i-- > 0;) {
        guint at = 0;
        entry *e = find(scenes, list->ids[i]);
        if (!e || !g_ptr_array_find(entries, e, &at)) continue;
        e->wanted = true;
        g_ptr_array_insert(entries, 0, g_ptr_array_steal_index(entries, at));
    }
    /* The load of another lighting goes on, since the next needs the same meshes. */
    for (loader i = 0; i < LOADER_COUNT; i++) {
        load_call *call = scenes->calls[i];
        if (call && !is_manifest_wanted(scenes, call->entry->manifest))
            atomic_store(&call->load.superseded, true);
    }
    scenes->changed = true;
}

static void run(bn_async_call *async, bn_pool *pool) { bn_load_scene(&((load_call *)async)->load); }

static void note_failure(bn_held_scenes *scenes, entry *e, const bn_load_order *load) {
    if (load->fetch.cut_off || !load->problem.text[0]) return; /* It is tried again at once. */
    if (strcmp(load->problem.text, scenes->complaint.text) != 0) bn_log("%s", load->problem.text);
    e->problem = scenes->complaint = load->problem;
    e->retry_at_s = bn_now_s() + RETRY_S + PAUSE_PER_ATTEMPT * load->wall_s;
}

static void finish(bn_async_call *async) {
    load_call *call = (load_call *)async;
    bn_held_scenes *scenes = call->owner;
    bn_load_order *load = &call->load;
    entry *e = call->entry;
    e->loading = false;
    e->ready.prepared = load->prepared;
    if (load->prepared)
        e->problem = (bn_error){0};
    else
        note_failure(scenes, e, load);
    g_clear_pointer(&e->blobs, g_ptr_array_unref);
    if (load->prepared || load->fetch.cut_off) e->blobs = g_steal_pointer(&load->blobs);
    g_clear_pointer(&load->blobs, g_ptr_array_unref);
    bn_prepared_scene_release(load->previous);
    if (!load->same_manifest) scenes->load_cpu_s += load->cpu_s;
    scenes->calls[call->loader] = NULL;
    scenes->changed = true;
    scenes->untidy |= !load->prepared;
    release_entry(e);
    free(call);
}

static entry *find_same_manifest(const bn_held_scenes *scenes, const entry *like) {
    entry *followed = find(scenes, like->follows);
    if (followed && followed->ready.prepared && followed->manifest == like->manifest)
        return followed;
    FOR_EACH_ENTRY(scenes) {
        if (e->ready.prepared && e->manifest == like->manifest) return e;
    }
    return NULL;
}

/* The one that it follows; or else any that is no longer wanted, as after several quick changes. */
static entry *find_predecessor(const bn_held_scenes *scenes, const entry *next) {
    entry *found = find(scenes, next->follows);
    if (found && found->ready.prepared) return found;
    FOR_EACH_ENTRY(scenes) {
        if (e->ready.prepared && !e->wanted) return e;
    }
    return NULL;
}

static uint64_t count_held_bytes(const bn_held_scenes *scenes) {
    g_autoptr(GHashTable) counted = g_hash_table_new(g_int64_hash, g_int64_equal);
    uint64_t bytes = 0;
    FOR_EACH_ENTRY(scenes) {
        if (e->ready.prepared && g_hash_table_add(counted, &e->manifest)) bytes += e->bytes;
    }
    return bytes;
}

/* But for `kept` (may be NULL). With `all`, also those from which a wanted lighting could be built.
 */
static void drop_unwanted(bn_held_scenes *scenes, const entry *kept, bool all) {
    for (guint i = scenes->entries->len; i-- > 0;) {
        const entry *e = scenes->entries->pdata[i];
        if (e->wanted || e->loading) continue;
        bool useful =
            e == kept || (!all && e->ready.prepared && is_manifest_wanted(scenes, e->manifest));
        if (useful) continue;
        scenes->untidy |= e->blobs && e->blobs->len > 0;
        g_ptr_array_remove_index(scenes->entries, i);
    }
}

/* Returns the scene to build on, if that can stay meanwhile. */
static const entry *make_room(bn_held_scenes *scenes, const entry *next) {
    const entry *predecessor = find_predecessor(scenes, next);
    drop_unwanted(scenes, predecessor, false);
    if (count_held_bytes(scenes) + next->bytes <= scenes->config->memory_bytes) return predecessor;
    bool stays = predecessor && predecessor->wanted;
    drop_unwanted(scenes, NULL, false);
    return stays ? predecessor : NULL;
}

/* `same` has the same manifest, or is NULL. */
static void start_loading(bn_held_scenes *scenes, entry *e, const entry *same, loader which) {
    const entry *closest = same ?: make_room(scenes, e);
    load_call *call = scenes->calls[which] = bn_alloc(1, sizeof *call);
    *call = (load_call){
        .async = {run, finish},
        .owner = scenes,
        .loader = which,
        .entry = g_rc_box_acquire(e),
        .load = {.spec = e->ready.spec,
                 .fetch = {scenes->blobs, scenes->session, &call->async.cancel},
                 .threads = scenes->config->threads,
                 .memory_bytes = scenes->config->memory_bytes,
                 .same_manifest = same != NULL,
                 .held_bytes = count_held_bytes(scenes),
                 .previous = closest ? bn_prepared_scene_retain(closest->ready.prepared) : NULL}};
    e->loading = true;
    bn_runner_submit(scenes->runners[which], &call->async);
}

static bool is_due(const entry *e, double now_s) {
    return e->wanted && !e->ready.prepared && !e->loading && now_s >= e->retry_at_s;
}

static void start_if_due(bn_held_scenes *scenes, loader which, double now_s) {
    FOR_EACH_ENTRY(scenes) {
        if (!is_due(e, now_s)) continue;
        const entry *same = find_same_manifest(scenes, e);
        if ((same ? QUICK : SLOW) != which) continue;
        start_loading(scenes, e, same, which);
        return;
    }
}

static bool is_settled(const bn_held_scenes *scenes) {
    FOR_EACH_ENTRY(scenes) {
        if (e->loading || (e->wanted && !e->ready.prepared && !e->problem.text[0])) return false;
    }
    return true;
}

/* Of those that are no longer wanted, only the newest that is ready is of use to build from. */
static void drop_superseded(bn_held_scenes *scenes) {
    for (guint i = scenes->entries->len; i-- > 0;) {
        const entry *e = scenes->entries->pdata[i];
        bool superseded = !e->ready.prepared ||
                          find_same_manifest(scenes, &(entry){.manifest = e->manifest}) != e;
        if (e->wanted || e->loading || !superseded) continue;
        scenes->untidy |= e->blobs && e->blobs->len > 0;
        g_ptr_array_remove_index(scenes->entries, i);
    }
}

bool bn_held_scenes_advance(bn_held_scenes *scenes, double now_s) {
    for (loader i = 0; i < LOADER_COUNT; i++) bn_runner_collect(scenes->runners[i]);
    for (loader i = 0; scenes->session && i < LOADER_COUNT; i++)
        if (!scenes->calls[i]) start_if_due(scenes, i, now_s);
    bool changed = scenes->changed;
    scenes->changed = false;
    if (changed) drop_superseded(scenes);
    if (!is_settled(scenes)) return changed;
    drop_unwanted(scenes, NULL, true);
    if (scenes->untidy) bn_blob_cache_sweep(scenes->blobs);
    if (scenes->untidy) malloc_trim(0);
    scenes->untidy = false;
    return changed;
}

Bn__Readiness *bn_held_scenes_readiness(const bn_held_scenes *scenes) {
    guint most = scenes->entries->len;
    g_autofree uint64_t *ready = bn_alloc(most, sizeof(uint64_t));
    g_autofree Bn__SceneProblem *problems = bn_alloc(most, sizeof(Bn__SceneProblem));
    g_autofree Bn__SceneProblem **failed = bn_alloc(most, sizeof(Bn__SceneProblem *));
    Bn__Readiness readiness = BN__READINESS__INIT;
    readiness.ready = ready;
    readiness.failed = failed;
    BN_SET(&readiness, load_cpu_s, scenes->load_cpu_s);
    FOR_EACH_ENTRY(scenes) {
        if (e->wanted && e->ready.prepared) ready[readiness.n_ready++] = e->id;
        if (!e->wanted || !e->problem.text[0]) continue;
        Bn__SceneProblem *problem = failed[readiness.n_failed] = &problems[readiness.n_failed];
        readiness.n_failed++;
        bn__scene_problem__init(problem);
        problem->id = e->id;
        problem->problem = e->problem.text;
    }
    return bn_message_clone(&readiness);
}

bn_ready_scene *bn_held_scenes_use(const bn_held_scenes *scenes, uint64_t id) {
    entry *e = find(scenes, id);
    return e && e->ready.prepared ? &((entry *)g_rc_box_acquire(e))->ready : NULL;
}
