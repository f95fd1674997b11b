#include "services/gateway/store/compiled.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/store/folder.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/scene.h"
#include "shared/scene/store.h"

static void remove_blob(const char *cache, const char *name) {
    char *path = bn_format("%s/%s", cache, name);
    unlink(path);
    free(path);
}

static bool verify_blob(const char *cache, const char *name, bn_error *err) {
    char *path = bn_format("%s/%s", cache, name);
    bn_blob *blob = bn_blob_map(path, err);
    char found[BN_HASH_TEXT] = "";
    if (blob) {
        bn_hash hash = bn_hash_of(blob->data, blob->size);
        bn_hash_to_text(&hash, found);
    }
    bool intact = strcmp(found, name) == 0;
    if (blob && !intact) bn_error_set(err, "%s is damaged", path);
    if (!intact) unlink(path);
    bn_blob_release(blob);
    free(path);
    return intact;
}

static bool read_hash(const json_t *report, bn_hash *hash, bn_error *err) {
    const char *text = bn_json_string_at(report, "hash");
    return (text && bn_hash_from_text(text, hash)) || bn_fail(err, "the import has no hash");
}

bn_compiled *bn_compiled_open(const char *cache, json_t *report, bool is_scene, bn_error *err) {
    bn_hash hash;
    if (!read_hash(report, &hash, err)) return NULL;
    bn_compiled *compiled = bn_alloc(1, sizeof *compiled);
    *compiled = (bn_compiled){.report = json_incref(report), .hash = hash, .references = 1};
    json_int_t size = json_integer_value(json_object_get(report, "size"));
    compiled->ref = bn_blob_ref(&compiled->hash, (uint64_t)size);
    if (!is_scene) return compiled;
    compiled->manifest = bn_manifest_load(&compiled->ref, bn_store_source(cache), err);
    if (compiled->manifest) return compiled;
    bn_compiled_release(compiled);
    return NULL;
}

bn_compiled *bn_compiled_open_verified(const char *cache, json_t *report, bool is_scene,
                                       bn_error *err) {
    bn_hash hash;
    char root[BN_HASH_TEXT];
    if (!read_hash(report, &hash, err)) return NULL;
    bn_hash_to_text(&hash, root);
    if (!verify_blob(cache, root, err)) return NULL;
    bn_compiled *compiled = bn_compiled_open(cache, report, is_scene, err);

    json_t *blobs = json_object(), *mark = NULL;
    bn_compiled_mark(compiled, blobs);
    json_object_del(blobs, root);
    const char *name = NULL;
    bool intact = true;
    json_object_foreach (blobs, name, mark) intact &= verify_blob(cache, name, err);
    json_decref(blobs);
    if (intact) return compiled;
    bn_compiled_release(compiled);
    return NULL;
}

bn_compiled *bn_compiled_retain(bn_compiled *compiled) {
    if (compiled) atomic_fetch_add(&compiled->references, 1);
    return compiled;
}

void bn_compiled_release(bn_compiled *compiled) {
    if (!compiled || atomic_fetch_sub(&compiled->references, 1) > 1) return;
    json_decref(compiled->report);
    bn_message_free(compiled->manifest);
    free(compiled);
}

static void mark_blob(const Bn__BlobRef *ref, json_t *used) {
    bn_hash hash;
    char name[BN_HASH_TEXT];
    if (!ref || !bn_hash_from_ref(ref, &hash)) return;
    bn_hash_to_text(&hash, name);
    json_object_set_new(used, name, json_true());
}

void bn_compiled_mark(const bn_compiled *compiled, json_t *used) {
    if (!compiled) return;
    mark_blob(&compiled->ref, used);
    const Bn__Manifest *manifest = compiled->manifest;
    if (!manifest) return;
    for (size_t i = 0; i < manifest->n_meshes; i++) mark_blob(manifest->meshes[i], used);
    for (size_t i = 0; i < manifest->n_textures; i++) mark_blob(manifest->textures[i], used);
    mark_blob(manifest->environment->map, used);
}

typedef struct {
    const char *cache;
    const json_t *used;
} sweep;

/* A blob that a killed importer left half written also starts with a hash. */
static void remove_if_unused(void *context, const char *name) {
    const sweep *self = context;
    bool is_ours = strspn(name, "0123456789abcdef") == BN_HASH_TEXT - 1;
    if (is_ours && !json_object_get(self->used, name)) remove_blob(self->cache, name);
}

void bn_cache_sweep(const char *cache, const json_t *used) {
    bn_folder_list(cache, remove_if_unused, &(sweep){cache, used});
}
