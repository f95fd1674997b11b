#include "services/indirect/scene_load.h"

#include <malloc.h>
#include <math.h>

#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/message.h"

static bn_blob *get_and_keep(void *context, const Bn__BlobRef *ref, bn_error *err) {
    bn_load_order *load = context;
    bn_blob_source source = bn_fetch_source(&load->fetch);
    bn_blob *blob = source.get(source.context, ref, err);
    if (blob) g_ptr_array_add(load->blobs, bn_blob_retain(blob));
    return blob;
}

static void keep_cached(bn_load_order *load, Bn__BlobRef *const *refs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bn_blob *blob = bn_blob_cache_find(load->fetch.cache, refs[i]);
        if (blob) g_ptr_array_add(load->blobs, blob);
    }
}

/* Of the scenes that have gone, only the blobs that this one shares stay. */
static bool make_room(bn_load_order *load, const Bn__Manifest *manifest, bn_error *err) {
    uint64_t bytes = bn_manifest_memory_bytes(manifest);
    uint64_t needed = load->held_bytes + bytes;
    keep_cached(load, manifest->meshes, manifest->n_meshes);
    keep_cached(load, manifest->textures, manifest->n_textures);
    bn_blob_cache_sweep(load->fetch.cache);
    if (needed <= load->memory_bytes) return true;
    return bn_fail(err,
                   "the scene needs %.0f MB and this worker may use %.0f MB: raise its memory "
                   "limit (indirect.resources.limits.memory in the chart)",
                   ceil((double)(bytes > load->memory_bytes ? bytes : needed) / 1e6),
                   (double)load->memory_bytes / 1e6);
}

static bool fetch_each(bn_load_order *load, Bn__BlobRef *const *refs, size_t count, bn_error *err) {
    for (size_t i = 0; i < count; i++) {
        uint64_t fetched = load->fetch.fetched_bytes;
        bn_blob *blob = get_and_keep(load, refs[i], err);
        if (!blob) return false;
        bn_blob_release(blob);
        if (load->fetch.fetched_bytes == fetched || !atomic_load(&load->superseded)) continue;
        load->fetch.cut_off = true;
        return bn_fail(err, "a newer scene is wanted");
    }
    return true;
}

static bool fetch_model(bn_load_order *load, bn_blob_source source, bn_error *err) {
    Bn__Manifest *manifest = bn_manifest_load(load->spec->scene, source, err);
    bool ok = manifest && make_room(load, manifest, err) &&
              fetch_each(load, manifest->meshes, manifest->n_meshes, err) &&
              fetch_each(load, manifest->textures, manifest->n_textures, err);
    bn_message_free(manifest);
    return ok;
}

void bn_load_scene(bn_load_order *load) {
    double start_s = bn_now_s(), start_cpu_s = bn_cpu_s();
    bn_blob_source source = {get_and_keep, load};
    load->blobs = g_ptr_array_new_with_free_func((GDestroyNotify)bn_blob_release);
    if (load->same_manifest || fetch_model(load, source, &load->problem))
        load->prepared = bn_prepared_scene_create(load->spec, load->previous, source, load->threads,
                                                  &load->problem);
    g_clear_pointer(&load->previous, bn_prepared_scene_release);
    uint64_t fetched = load->fetch.fetched_bytes;
    if (fetched) bn_log_info("fetched %llu bytes of scene", (unsigned long long)fetched);
    if (fetched && !load->same_manifest) malloc_trim(0); /* Building leaves much behind. */
    load->wall_s = bn_now_s() - start_s;
    load->cpu_s = bn_cpu_s() - start_cpu_s;
}
