#include "services/gateway/store/document.h"

#include <stdlib.h>
#include <unistd.h>

#include "services/gateway/store/hashes.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { MAX_DOCUMENT_BYTES = 32 << 20 };

json_t *bn_document_read(const bn_folder *folder, const char *name, bn_document_check *check,
                         bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, name);
    bn_bytes text;
    if (!bn_file_read(path, MAX_DOCUMENT_BYTES, &text, err)) {
        if (err->kind == BN_ERR_TOO_LARGE) err->kind = BN_ERR_INVALID;
        return NULL;
    }
    json_auto_t *document = bn_json_parse_object(text.data, text.size, err);
    free(text.data);
    if (document && (!check || check(document, err))) return json_incref(document);
    bn_error_set(err, "%s is damaged: %s", path, err->text);
    return NULL;
}

static bool set_aside(const bn_folder *folder, const char *name, bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, name);
    for (int copy = 1;; copy++) {
        g_autofree char *aside = bn_format(copy > 1 ? "%s.damaged-%d" : "%s.damaged", name, copy);
        g_autofree char *aside_path = bn_folder_path(folder, aside);
        if (access(aside_path, F_OK) == 0) continue;
        bn_log("%s; it is kept as %s", err->text, aside_path);
        return bn_folder_move_in(folder, path, aside, err);
    }
}

bool bn_document_load(const bn_folder *folder, const char *name, bn_document_check *check,
                      json_t **out, bn_error *err) {
    *out = bn_document_read(folder, name, check, err);
    return *out || err->kind == BN_ERR_MISSING ||
           (err->kind == BN_ERR_INVALID && set_aside(folder, name, err));
}

/* A collection that has begun may have passed this document already. */
static void spare_what_it_names(const bn_folder *folder, bn_bytes text) {
    g_autoptr(GHashTable) hashes = bn_hashes_create();
    bn_hashes_add_from(hashes, text);
    GHashTableIter each;
    g_hash_table_iter_init(&each, hashes);
    for (gpointer hash; g_hash_table_iter_next(&each, &hash, NULL);)
        bn_holds_lease(folder->holds, hash, 0);
    if (g_hash_table_size(hashes)) bn_holds_note_garbage(folder->holds); /* What it named before. */
}

bool bn_document_save(const bn_folder *folder, const char *name, const json_t *document,
                      bn_error *err) {
    bn_bytes text = bn_json_print(document);
    bool ok = (text.size <= MAX_DOCUMENT_BYTES ||
               bn_refuse(err, BN_ERR_NOT_STORED, "%s would pass the limit of %d MB", name,
                         MAX_DOCUMENT_BYTES >> 20)) &&
              bn_folder_write(folder, name, text.data, text.size, err);
    if (ok) spare_what_it_names(folder, text);
    free(text.data);
    return ok;
}
