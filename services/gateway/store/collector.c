#include "services/gateway/store/collector.h"

#include <string.h>
#include <unistd.h>

#include "services/gateway/store/hashes.h"
#include "shared/base/memory.h"

static bool remove_unused(const bn_folder *folder, const char *name, GHashTable *used,
                          bn_error *err) {
    g_autoptr(GPtrArray) hashes = bn_folder_names(folder, name, err);
    for (guint i = 0; hashes && i < hashes->len; i++) {
        const char *hash = hashes->pdata[i];
        if (!bn_is_hash(hash) || g_hash_table_contains(used, hash)) continue;
        g_autofree char *path = bn_format("%s/%s/%s", folder->path, name, hash);
        int changes = bn_folder_lock_changes(folder, false);
        bn_holds_remove_unless_held(folder->holds, hash, path);
        if (changes >= 0) close(changes);
    }
    return hashes;
}

bool bn_collect_originals_and_imports(const bn_folder *folder, bn_error *err) {
    g_autoptr(GPtrArray) files = bn_folder_durable_files(folder, err);
    g_autoptr(GHashTable) used = bn_hashes_create();
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *path = bn_folder_path(folder, files->pdata[i]);
        bool is_document = strstr(files->pdata[i], ".json");
        if (is_document && !bn_hashes_add_from_file(used, path, err)) return false;
    }
    return files && remove_unused(folder, BN_ORIGINALS, used, err) &&
           remove_unused(folder, BN_IMPORTS, used, err);
}

bool bn_collect_blobs(const bn_folder *folder, bn_error *err) {
    g_autoptr(GPtrArray) records = bn_folder_names(folder, BN_IMPORTS, err);
    g_autoptr(GHashTable) used = bn_hashes_create();
    for (guint i = 0; records && i < records->len; i++) {
        const char *key = records->pdata[i];
        g_autofree char *path = bn_format("%s/" BN_IMPORTS "/%s", folder->path, key);
        if (!bn_hashes_add_from_file(used, path, err)) return false;
    }
    return records && remove_unused(folder, BN_CACHE, used, err);
}
