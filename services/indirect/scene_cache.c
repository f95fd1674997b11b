#include "services/indirect/scene_cache.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "services/indirect/blob_cache.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

/* A scene that failed is tried again, since the gateway may mend the store. The pause grows with
 * what the attempt took, so that a scene that stays broken costs little. */
static const double RETRY_S = 5, PAUSE_PER_ATTEMPT = 10;

typedef struct {
    Bn__RenderSpec *spec; /* NULL in an unused entry. */
    bn_prepared_scene *prepared;
    bn_error problem;  /* Why there is no prepared scene, unless its fetch was cut off. */
    double retry_at_s; /* Until then, the problem stands. */
} entry;

/* While an agenda is followed, the entries of the last one move to the second half. */
enum { ENTRIES = 2 * BN_MAX_WORKSPACES };

struct bn_scene_cache {
    uint32_t threads;
    uint64_t memory_bytes;
    bn_blob_cache *blobs;
    entry entries[ENTRIES];
    double load_cpu_s;
    bn_error complaint; /* The last one logged. */
};

bn_scene_cache *bn_scene_cache_create(const bn_address *address, uint32_t threads,
                                      uint64_t memory_bytes) {
    bn_scene_cache *cache = bn_alloc(1, sizeof *cache);
    cache->threads = threads;
    cache->memory_bytes = memory_bytes;
    cache->blobs = bn_blob_cache_create(address, memory_bytes);
    return cache;
}

static void clear(entry *old) {
    bn_prepared_scene_release(old->prepared);
    bn_message_free(old->spec);
    *old = (entry){0};
}

void bn_scene_cache_destroy(bn_scene_cache *cache) {
    for (size_t i = 0; i < ENTRIES; i++) clear(&cache->entries[i]);
    bn_blob_cache_destroy(cache->blobs);
    free(cache);
}

/* The entry with the most in common with the spec, or NULL if none is of its scene. */
static const entry *find_closest(const bn_scene_cache *cache, const Bn__RenderSpec *spec) {
    const entry *closest = NULL;
    for (const entry *e = cache->entries; e < cache->entries + ENTRIES; e++) {
        if (!e->spec || !bn_spec_same_scene(e->spec, spec)) continue;
        if ((e->prepared || bn_now_s() < e->retry_at_s) && bn_spec_same_lit_scene(e->spec, spec))
            return e;
        if (e->prepared) closest = e;
    }
    return closest;
}

static uint64_t bytes_held(const bn_scene_cache *cache) {
    uint64_t bytes = 0;
    for (const entry *e = cache->entries; e < cache->entries + ENTRIES; e++) {
        bool counted = !e->prepared;
        for (const entry *earlier = cache->entries; !counted && earlier < e; earlier++)
            counted = earlier->prepared && bn_spec_same_scene(earlier->spec, e->spec);
        if (!counted) bytes += bn_manifest_memory_bytes(bn_prepared_scene_manifest(e->prepared));
    }
    return bytes;
}

static void sweep(bn_scene_cache *cache) {
    for (const entry *e = cache->entries; e < cache->entries + ENTRIES; e++) {
        if (!e->spec) continue;
        bn_blob_cache_spare(cache->blobs, e->spec->scene);
        const Bn__BlobRef *map = e->spec->lighting->environment->map;
        if (map) bn_blob_cache_spare(cache->blobs, map);
    }
    bn_blob_cache_sweep(cache->blobs);
    malloc_trim(0);
}

/* Frees what a new scene does not share with the old one, if the new one will fit. */
static bool make_room(bn_scene_cache *cache, const Bn__RenderSpec *spec, bn_blob_source source,
                      bn_error *err) {
    Bn__Manifest *manifest = bn_manifest_load(spec->scene, source, err);
    if (!manifest) return false;
    for (size_t i = 0; i < manifest->n_meshes; i++)
        bn_blob_cache_spare(cache->blobs, manifest->meshes[i]);
    for (size_t i = 0; i < manifest->n_textures; i++)
        bn_blob_cache_spare(cache->blobs, manifest->textures[i]);
    sweep(cache);
    uint64_t needed = bytes_held(cache) + bn_manifest_memory_bytes(manifest);
    bn_message_free(manifest);
    if (needed <= cache->memory_bytes) return true;
    return bn_fail(err,
                   "the scene needs %.0f MB and this worker may use %.0f MB: raise its memory "
                   "limit (indirect.resources.limits.memory in the chart)",
                   ceil((double)needed / 1e6), (double)cache->memory_bytes / 1e6);
}

static void prepare(bn_scene_cache *cache, entry *e, bn_blob_source source) {
    const entry *closest = find_closest(cache, e->spec);
    if (closest && !closest->prepared) {
        e->problem = closest->problem;
        e->retry_at_s = closest->retry_at_s;
        return;
    }
    double start_s = bn_now_s();
    bn_error err;
    if (closest || make_room(cache, e->spec, source, &err))
        e->prepared = bn_prepared_scene_create(e->spec, closest ? closest->prepared : NULL, source,
                                               cache->threads, &err);
    if (e->prepared || bn_blob_cache_was_cut_off(cache->blobs)) return;
    if (strcmp(err.text, cache->complaint.text) != 0) bn_log("%s", err.text);
    e->problem = cache->complaint = err;
    e->retry_at_s = bn_now_s() + RETRY_S + PAUSE_PER_ATTEMPT * (bn_now_s() - start_s);
}

/* Moves the entries aside, and returns whether that freed a scene. */
static bool retire(bn_scene_cache *cache, const Bn__Agenda *agenda) {
    bool freed = false;
    for (entry *e = cache->entries; e < cache->entries + BN_MAX_WORKSPACES; e++) {
        bool wanted = false;
        for (size_t i = 0; e->spec && i < agenda->n_specs; i++)
            wanted |= bn_spec_same_scene(e->spec, agenda->specs[i]);
        freed |= e->prepared && !wanted;
        if (!wanted) clear(e);
        e[BN_MAX_WORKSPACES] = *e;
        *e = (entry){0};
    }
    /* What did not fit beside that scene may fit now. */
    for (size_t i = 0; freed && i < ENTRIES; i++) cache->entries[i].retry_at_s = 0;
    return freed;
}

static void load(bn_scene_cache *cache, const Bn__Agenda *agenda, uint64_t session,
                 const atomic_bool *cancel) {
    double start_cpu_s = bn_cpu_s();
    bn_blob_source source = bn_blob_cache_open(cache->blobs, session, cancel);
    bool freed = retire(cache, agenda);
    for (size_t i = 0; i < agenda->n_specs; i++)
        cache->entries[i].spec = bn_message_clone(agenda->specs[i]);
    for (size_t i = 0; i < agenda->n_specs; i++) prepare(cache, &cache->entries[i], source);
    for (size_t i = BN_MAX_WORKSPACES; i < ENTRIES; i++) clear(&cache->entries[i]);
    bn_blob_cache_close(cache->blobs);

    uint64_t fetched = bn_blob_cache_fetched_bytes(cache->blobs);
    bool cut_off = bn_blob_cache_was_cut_off(cache->blobs);
    if (fetched) bn_log_info("fetched %llu bytes of scene", (unsigned long long)fetched);
    if ((fetched || freed) && !cut_off) sweep(cache);
    cache->load_cpu_s += bn_cpu_s() - start_cpu_s;
}

bn_scene_cache_state bn_scene_cache_follow(bn_scene_cache *cache, const Bn__Agenda *agenda,
                                           uint64_t session, const atomic_bool *cancel) {
    if (agenda->n_specs > 0) load(cache, agenda, session, cancel);
    bn_scene_cache_state state = {.load_cpu_s = cache->load_cpu_s, .retry_at_s = INFINITY};
    for (const entry *e = cache->entries; e < cache->entries + BN_MAX_WORKSPACES; e++) {
        if (e->prepared) bn_hash_from_ref(e->spec->scene, &state.scenes[state.scene_count++]);
        if (e->prepared || !e->spec || agenda->n_specs == 0) continue;
        if (e->problem.text[0]) state.problem = e->problem;
        state.retry_at_s = fmin(state.retry_at_s, e->retry_at_s);
    }
    return state;
}

bn_prepared_scene *bn_scene_cache_find(const bn_scene_cache *cache, uint64_t epoch,
                                       const Bn__RenderSpec **spec) {
    for (const entry *e = cache->entries; e < cache->entries + BN_MAX_WORKSPACES; e++) {
        if (!e->prepared || e->spec->epoch != epoch) continue;
        *spec = e->spec;
        return e->prepared;
    }
    return NULL;
}
