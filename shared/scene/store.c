#include "shared/scene/store.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "shared/base/memory.h"

static char *path_of(const char *folder, const bn_hash *hash) {
    char name[BN_HASH_TEXT];
    bn_hash_to_text(hash, name);
    return bn_format("%s/%s", folder, name);
}

bool bn_store_put(const char *folder, const void *data, size_t size, bn_hash *out, bn_error *err) {
    *out = bn_hash_of(data, size);
    char *path = path_of(folder, out);
    struct stat found;
    bool present = stat(path, &found) == 0 && (size_t)found.st_size == size;
    bool ok = present || bn_file_replace(path, data, size, err);
    free(path);
    return ok;
}

bn_blob *bn_store_get(const char *folder, const Bn__BlobRef *ref, bn_error *err) {
    bn_hash hash;
    if (!bn_hash_from_ref(ref, &hash)) {
        bn_error_set(err, "a part of the compiled scene has a malformed name");
        return NULL;
    }
    char *path = path_of(folder, &hash);
    bn_blob *blob = bn_blob_map(path, err);
    if (blob && blob->size != ref->size) {
        bn_error_set(err, "read %s: it has the wrong size; upload the scene again", path);
        bn_blob_release(blob);
        blob = NULL;
    }
    free(path);
    return blob;
}

static bn_blob *get_from_folder(void *folder, const Bn__BlobRef *ref, bn_error *err) {
    return bn_store_get(folder, ref, err);
}

bn_blob_source bn_store_source(const char *folder) {
    return (bn_blob_source){.get = get_from_folder, .context = (void *)folder};
}
