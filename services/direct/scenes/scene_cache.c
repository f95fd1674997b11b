#include "services/direct/scenes/scene_cache.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/store.h"
#include "shared/wire/spec.h"

static const double RETRY_S = 5; /* The gateway may have mended the store by then. */

typedef struct {
    bn_async_call async;
    bn_scene_cache *cache;
    bn_cached_scene *scene; /* The runner reads only its spec. */
    bn_prepared_scene *previous;
    bool same_manifest;

    bool succeeded;
    uint64_t bytes;
    bn_prepared_scene *prepared;
    bn_error problem;
    double wall_s, cpu_s;
} scene_call;

static void free_scene(void *pointer) {
    bn_cached_scene *scene = pointer;
    bn_prepared_scene_release(scene->prepared);
    bn_message_free(scene->spec);
    free(scene);
}

bn_scene_cache bn_scene_cache_make(bn_direct_context *context) {
    return (bn_scene_cache){.context = context,
                            .scenes = g_ptr_array_new_with_free_func(free_scene)};
}

void bn_scene_cache_free(bn_scene_cache *cache) { g_ptr_array_unref(cache->scenes); }

bn_cached_scene *bn_scene_cache_find(const bn_scene_cache *cache, uint64_t id) {
    for (guint i = 0; i < cache->scenes->len; i++) {
        bn_cached_scene *scene = cache->scenes->pdata[i];
        if (scene->id == id) return scene;
    }
    return NULL;
}

static const bn_cached_scene *find_same_manifest(const bn_scene_cache *cache,
                                                 const bn_cached_scene *like) {
    for (guint i = cache->scenes->len; i-- > 0;) {
        const bn_cached_scene *scene = cache->scenes->pdata[i];
        if (scene->prepared && scene->memory.id == like->memory.id) return scene;
    }
    return NULL;
}

static void run_measuring(bn_async_call *async, bn_pool *pool) {
    scene_call *call = (scene_call *)async;
    bn_blob_source store = bn_store_source(call->cache->context->config.store);
    Bn__Manifest *manifest = bn_manifest_load(call->scene->spec->scene, store, &call->problem);
    call->succeeded = manifest != NULL;
    if (manifest) call->bytes = bn_manifest_memory_bytes(manifest);
    bn_message_free(manifest);
}

static void run_loading(bn_async_call *async, bn_pool *pool) {
    scene_call *call = (scene_call *)async;
    const bn_direct_config *config = &call->cache->context->config;
    double start_s = bn_now_s(), start_cpu_s = bn_cpu_s();
    call->prepared =
        bn_prepared_scene_create(call->scene->spec, call->previous, bn_store_source(config->store),
                                 config->threads, &call->problem);
    call->succeeded = call->prepared != NULL;
    if (!call->previous) malloc_trim(0); /* Building leaves much behind. */
    call->wall_s = bn_now_s() - start_s;
    call->cpu_s = bn_cpu_s() - start_cpu_s;
}

static void fail(bn_cached_scene *scene, const bn_error *problem) {
    scene->state = BN_SCENE_FAILED;
    scene->retry_at_s = 0;
    if (!problem->text[0]) return; /* It was cancelled before it ran. */
    if (strcmp(problem->text, scene->problem.text) != 0)
        bn_log("load the scene: %s", problem->text);
    scene->problem = *problem;
    scene->retry_at_s = bn_now_s() + RETRY_S;
}

static void finish(bn_async_call *async) {
    scene_call *call = (scene_call *)async;
    bn_cached_scene *scene = call->scene;
    scene->call = NULL;
    if (!call->succeeded) {
        fail(scene, &call->problem);
        call->cache->revision++;
    } else if (scene->state == BN_SCENE_MEASURING) {
        scene->state = BN_SCENE_MEASURED;
        scene->memory.bytes = call->bytes;
    } else {
        scene->state = BN_SCENE_READY;
        scene->prepared = call->prepared;
        scene->problem = (bn_error){0};
        if (!call->same_manifest) scene->load_s = call->wall_s;
        if (!call->same_manifest) call->cache->load_cpu_s += call->cpu_s;
    }
    bn_prepared_scene_release(call->previous);
    free(call);
}

static scene_call *make_call(bn_scene_cache *cache, bn_cached_scene *scene,
                             void (*run)(bn_async_call *, bn_pool *)) {
    scene_call *call = bn_alloc(1, sizeof *call);
    *call = (scene_call){.async = {run, finish}, .cache = cache, .scene = scene};
    scene->call = &call->async;
    return call;
}

static void measure(bn_scene_cache *cache, bn_cached_scene *scene) {
    const bn_cached_scene *known = find_same_manifest(cache, scene);
    scene->state = known ? BN_SCENE_MEASURED : BN_SCENE_MEASURING;
    if (known)
        scene->memory.bytes = known->memory.bytes;
    else
        bn_direct_submit(cache->context, BN_RUN_QUICK_LOADS,
                         &make_call(cache, scene, run_measuring)->async);
}

bn_cached_scene *bn_scene_cache_use(bn_scene_cache *cache, const Bn__RenderSpec *spec,
                                    uint64_t id) {
    bn_cached_scene *scene = bn_scene_cache_find(cache, id);
    if (!scene) {
        scene = bn_alloc(1, sizeof *scene);
        *scene = (bn_cached_scene){
            .id = id, .memory.id = bn_spec_scene_id(spec), .spec = bn_message_clone(spec)};
        g_ptr_array_add(cache->scenes, scene);
        measure(cache, scene);
    }
    scene->users++;
    return scene;
}

void bn_scene_cache_load(bn_scene_cache *cache, bn_cached_scene *scene,
                         const bn_cached_scene *shown) {
    bool relit = shown && shown->memory.id == scene->memory.id;
    const bn_cached_scene *closest = relit ? shown : find_same_manifest(cache, scene) ?: shown;
    scene_call *call = make_call(cache, scene, run_loading);
    if (closest) {
        call->previous = bn_prepared_scene_retain(closest->prepared);
        call->same_manifest = closest->memory.id == scene->memory.id;
        scene->follows = closest->id;
        scene->load_s = closest->load_s;
    }
    scene->state = BN_SCENE_LOADING;
    cache->revision++;
    bn_direct_submit(cache->context, call->same_manifest ? BN_RUN_QUICK_LOADS : BN_RUN_SLOW_LOADS,
                     &call->async);
}

void bn_scene_cache_tend(bn_scene_cache *cache, double now_s) {
    for (guint i = cache->scenes->len; i-- > 0;) {
        bn_cached_scene *scene = cache->scenes->pdata[i];
        bool busy =
            scene->users > 0 && (scene->state == BN_SCENE_LOADING || now_s < scene->busy_until_s);
        cache->revision += busy != scene->busy;
        scene->busy = busy;
        if (scene->users > 0) {
            if (scene->state == BN_SCENE_FAILED && now_s >= scene->retry_at_s)
                measure(cache, scene);
        } else if (scene->call) {
            atomic_store(&scene->call->cancel, true);
        } else if (!scene->prepared || now_s >= scene->keep_until_s) {
            cache->context->freed_memory |= scene->prepared && scene->keep_until_s > 0;
            cache->revision++;
            g_ptr_array_remove_index(cache->scenes, i);
        }
    }
}

void bn_scene_cache_make_room(bn_scene_cache *cache, uint64_t room_bytes) {
    for (guint i = cache->scenes->len; i-- > 0;) {
        bn_cached_scene *scene = cache->scenes->pdata[i];
        if (scene->users > 0) continue;
        if (scene->memory.bytes <= room_bytes)
            room_bytes -= scene->memory.bytes;
        else
            scene->keep_until_s = 0;
    }
}
