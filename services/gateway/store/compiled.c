#include "services/gateway/store/compiled.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/scene.h"
#include "shared/scene/store.h"

static bool verify_blob(const char *cache, const char *name, GHashTable *verified, bn_error *err) {
    g_autofree char *path = bn_format("%s/%s", cache, name);
    if (g_hash_table_contains(verified, name) && access(path, F_OK) == 0) return true;
    bn_hash_text found;
    if (!bn_hash_text_of_file(path, &found, err)) return false;
    if (strcmp(found.text, name) == 0) {
        g_hash_table_add(verified, bn_strdup(name));
        return true;
    }
    unlink(path);
    return bn_fail(err, "%s is damaged", path);
}

bn_compiled *bn_compiled_open(const char *cache, json_t *report, bool is_scene,
                              GHashTable *verified, bn_error *err) {
    g_autoptr(bn_compiled) compiled = bn_alloc(1, sizeof *compiled);
    *compiled = (bn_compiled){.report = json_incref(report), .references = 1};
    const char *root = bn_json_string_at(report, "hash");
    if (!root || !bn_hash_from_text(root, &compiled->hash)) {
        bn_error_set(err, "the import has no hash");
        return NULL;
    }
    compiled->ref = bn_blob_ref(&compiled->hash, (uint64_t)bn_json_number_at(report, "size"));
    if (!verify_blob(cache, root, verified, err)) return NULL;
    if (is_scene &&
        !(compiled->manifest = bn_manifest_load(&compiled->ref, bn_store_source(cache), err)))
        return NULL;

    json_auto_t *blobs = bn_compiled_blobs(compiled);
    bool intact = true;
    for (size_t i = 0; i < json_array_size(blobs); i++)
        intact &= verify_blob(cache, json_string_value(json_array_get(blobs, i)), verified, err);
    return intact ? g_steal_pointer(&compiled) : NULL;
}

bn_compiled *bn_compiled_retain(bn_compiled *compiled) {
    if (compiled) atomic_fetch_add(&compiled->references, 1);
    return compiled;
}

void bn_compiled_release(bn_compiled *compiled) {
    if (!compiled || atomic_fetch_sub(&compiled->references, 1) > 1) return;
    json_decref(compiled->source);
    json_decref(compiled->report);
    bn_message_free(compiled->manifest);
    free(compiled);
}

static void add_blob(const Bn__BlobRef *ref, json_t *names) {
    bn_hash hash;
    char name[BN_HASH_TEXT];
    if (!ref || !bn_hash_from_ref(ref, &hash)) return;
    bn_hash_to_text(&hash, name);
    json_array_append_new(names, json_string(name));
}

json_t *bn_compiled_blobs(const bn_compiled *compiled) {
    json_t *names = json_array();
    add_blob(&compiled->ref, names);
    const Bn__Manifest *manifest = compiled->manifest;
    if (!manifest) return names;
    for (size_t i = 0; i < manifest->n_meshes; i++) add_blob(manifest->meshes[i], names);
    for (size_t i = 0; i < manifest->n_textures; i++) add_blob(manifest->textures[i], names);
    for (size_t i = 0; i < manifest->n_lamps; i++) add_blob(manifest->lamps[i]->profile, names);
    add_blob(manifest->environment->map, names);
    return names;
}
