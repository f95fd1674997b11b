#include "services/indirect/repertoire.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "services/indirect/stock.h"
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

struct bn_repertoire {
    uint32_t threads;
    uint64_t memory_bytes;
    bn_stock *stock;
    entry entries[ENTRIES];
    double load_cpu_s;
    bn_error complaint; /* The last one logged. */
};

bn_repertoire *bn_repertoire_create(const bn_address *address, uint32_t threads,
                                    uint64_t memory_bytes) {
    bn_repertoire *repertoire = bn_alloc(1, sizeof *repertoire);
    repertoire->threads = threads;
    repertoire->memory_bytes = memory_bytes;
    repertoire->stock = bn_stock_create(address, memory_bytes);
    return repertoire;
}

static void clear(entry *old) {
    bn_prepared_scene_release(old->prepared);
    bn_message_free(old->spec);
    *old = (entry){0};
}

void bn_repertoire_destroy(bn_repertoire *repertoire) {
    for (size_t i = 0; i < ENTRIES; i++) clear(&repertoire->entries[i]);
    bn_stock_destroy(repertoire->stock);
    free(repertoire);
}

/* The entry with the most in common with the spec, or NULL if none is of its scene. */
static const entry *find_closest(const bn_repertoire *repertoire, const Bn__RenderSpec *spec) {
    const entry *closest = NULL;
    for (const entry *e = repertoire->entries; e < repertoire->entries + ENTRIES; e++) {
        if (!e->spec || !bn_spec_same_scene(e->spec, spec)) continue;
        if ((e->prepared || bn_now_s() < e->retry_at_s) && bn_spec_same_lit_scene(e->spec, spec))
            return e;
        if (e->prepared) closest = e;
    }
    return closest;
}

static uint64_t bytes_held(const bn_repertoire *repertoire) {
    uint64_t bytes = 0;
    for (const entry *e = repertoire->entries; e < repertoire->entries + ENTRIES; e++) {
        bool counted = !e->prepared;
        for (const entry *earlier = repertoire->entries; !counted && earlier < e; earlier++)
            counted = earlier->prepared && bn_spec_same_scene(earlier->spec, e->spec);
        if (!counted) bytes += bn_manifest_memory_bytes(bn_prepared_scene_manifest(e->prepared));
    }
    return bytes;
}

static void sweep(bn_repertoire *repertoire) {
    for (const entry *e = repertoire->entries; e < repertoire->entries + ENTRIES; e++) {
        if (!e->spec) continue;
        bn_stock_spare(repertoire->stock, e->spec->scene);
        const Bn__BlobRef *map = e->spec->lighting->environment->map;
        if (map) bn_stock_spare(repertoire->stock, map);
    }
    bn_stock_sweep(repertoire->stock);
    malloc_trim(0);
}

/* Frees what a new scene does not share with the old one, if the new one will fit. */
static bool make_room(bn_repertoire *repertoire, const Bn__RenderSpec *spec, bn_blob_source source,
                      bn_error *err) {
    Bn__Manifest *manifest = bn_manifest_load(spec->scene, source, err);
    if (!manifest) return false;
    for (size_t i = 0; i < manifest->n_meshes; i++)
        bn_stock_spare(repertoire->stock, manifest->meshes[i]);
    for (size_t i = 0; i < manifest->n_textures; i++)
        bn_stock_spare(repertoire->stock, manifest->textures[i]);
    sweep(repertoire);
    uint64_t needed = bytes_held(repertoire) + bn_manifest_memory_bytes(manifest);
    bn_message_free(manifest);
    if (needed <= repertoire->memory_bytes) return true;
    return bn_fail(err,
                   "the scene needs %.0f MB and this worker may use %.0f MB: raise its memory "
                   "limit (indirect.resources.limits.memory in the chart)",
                   ceil((double)needed / 1e6), (double)repertoire->memory_bytes / 1e6);
}

static void prepare(bn_repertoire *repertoire, entry *e, bn_blob_source source) {
    const entry *closest = find_closest(repertoire, e->spec);
    if (closest && !closest->prepared) {
        e->problem = closest->problem;
        e->retry_at_s = closest->retry_at_s;
        return;
    }
    double start_s = bn_now_s();
    bn_error err;
    if (closest || make_room(repertoire, e->spec, source, &err))
        e->prepared = bn_prepared_scene_create(e->spec, closest ? closest->prepared : NULL, source,
                                               repertoire->threads, &err);
    if (e->prepared || bn_stock_was_cut_off(repertoire->stock)) return;
    if (strcmp(err.text, repertoire->complaint.text) != 0) bn_log("%s", err.text);
    e->problem = repertoire->complaint = err;
    e->retry_at_s = bn_now_s() + RETRY_S + PAUSE_PER_ATTEMPT * (bn_now_s() - start_s);
}

/* Moves the entries aside, and returns whether that freed a scene. */
static bool retire(bn_repertoire *repertoire, const Bn__Agenda *agenda) {
    bool freed = false;
    for (entry *e = repertoire->entries; e < repertoire->entries + BN_MAX_WORKSPACES; e++) {
        bool wanted = false;
        for (size_t i = 0; e->spec && i < agenda->n_specs; i++)
            wanted |= bn_spec_same_scene(e->spec, agenda->specs[i]);
        freed |= e->prepared && !wanted;
        if (!wanted) clear(e);
        e[BN_MAX_WORKSPACES] = *e;
        *e = (entry){0};
    }
    /* What did not fit beside that scene may fit now. */
    for (size_t i = 0; freed && i < ENTRIES; i++) repertoire->entries[i].retry_at_s = 0;
    return freed;
}

static void load(bn_repertoire *repertoire, const Bn__Agenda *agenda, uint64_t session,
                 const atomic_bool *cancel) {
    double start_cpu_s = bn_cpu_s();
    bn_blob_source source = bn_stock_open(repertoire->stock, session, cancel);
    bool freed = retire(repertoire, agenda);
    for (size_t i = 0; i < agenda->n_specs; i++)
        repertoire->entries[i].spec = bn_message_clone(agenda->specs[i]);
    for (size_t i = 0; i < agenda->n_specs; i++)
        prepare(repertoire, &repertoire->entries[i], source);
    for (size_t i = BN_MAX_WORKSPACES; i < ENTRIES; i++) clear(&repertoire->entries[i]);
    bn_stock_close(repertoire->stock);

    uint64_t fetched = bn_stock_fetched_bytes(repertoire->stock);
    bool cut_off = bn_stock_was_cut_off(repertoire->stock);
    if (fetched) bn_log_info("fetched %llu bytes of scene", (unsigned long long)fetched);
    if ((fetched || freed) && !cut_off) sweep(repertoire);
    repertoire->load_cpu_s += bn_cpu_s() - start_cpu_s;
}

bn_repertoire_state bn_repertoire_follow(bn_repertoire *repertoire, const Bn__Agenda *agenda,
                                         uint64_t session, const atomic_bool *cancel) {
    if (agenda->n_specs > 0) load(repertoire, agenda, session, cancel);
    bn_repertoire_state state = {.load_cpu_s = repertoire->load_cpu_s, .retry_at_s = INFINITY};
    for (const entry *e = repertoire->entries; e < repertoire->entries + BN_MAX_WORKSPACES; e++) {
        if (e->prepared) bn_hash_from_ref(e->spec->scene, &state.scenes[state.scene_count++]);
        if (e->prepared || !e->spec || agenda->n_specs == 0) continue;
        if (e->problem.text[0]) state.problem = e->problem;
        state.retry_at_s = fmin(state.retry_at_s, e->retry_at_s);
    }
    return state;
}

bn_prepared_scene *bn_repertoire_find(const bn_repertoire *repertoire, uint64_t epoch,
                                      const Bn__RenderSpec **spec) {
    for (const entry *e = repertoire->entries; e < repertoire->entries + BN_MAX_WORKSPACES; e++) {
        if (!e->prepared || e->spec->epoch != epoch) continue;
        *spec = e->spec;
        return e->prepared;
    }
    return NULL;
}
