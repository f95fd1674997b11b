#include "services/gateway/library/scene_document.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/store/originals.h"
#include "shared/base/memory.h"

/* JSON takes about ten times its size in memory. */
enum { MAX_PATCHED_MB = 16 };

bool bn_part_add(const bn_folder *folder, bn_spool *file, const char *hash, bn_error *err) {
    bn_hash_text found;
    if (file->size == 0) return bn_fail(err, "the part is empty");
    if (!bn_hash_text_of_file(file->path, &found, err)) return false;
    if (strcmp(found.text, hash) != 0)
        return bn_fail(err, "the part's BLAKE2b-256 hash is %s, not %s", found.text, hash);
    if (!bn_original_add(folder, file, &found, err)) return false;
    bn_holds_lease(folder->holds, hash, BN_PART_LEASE_S);
    bn_holds_release(folder->holds, hash);
    return true;
}

static void merge(json_t *target, const json_t *patch) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)patch, key, value) {
        if (json_is_null(value)) {
            json_object_del(target, key);
        } else if (!json_is_object(value)) {
            json_object_set(target, key, value);
        } else {
            if (!json_is_object(json_object_get(target, key)))
                json_object_set_new(target, key, json_object());
            merge(json_object_get(target, key), value);
        }
    }
}

static bn_blob *map_original(const bn_folder *folder, const char *hash, bn_error *err) {
    g_autofree char *path = bn_original_path(folder, hash);
    return bn_blob_map(path, err);
}

static json_t *read_document(const bn_folder *folder, const json_t *source, bn_error *err) {
    bn_blob *file = map_original(folder, bn_json_string_at(source, "original"), err);
    json_t *document = NULL;
    if (file && file->size > (size_t)MAX_PATCHED_MB << 20)
        bn_error_raise(err, BN_ERR_TOO_LARGE,
                       "a document above %d MB cannot be patched: send it whole, with ?amend=true",
                       MAX_PATCHED_MB);
    else if (file && !(document = bn_json_parse_object(file->data, file->size, err)))
        bn_error_raise(err, BN_ERR_CONFLICT,
                       "a zip cannot be patched: send the parts, and then the document alone");
    bn_blob_release(file);
    return document;
}

bn_spool *bn_scene_document_patch(const bn_folder *folder, const json_t *source,
                                  const json_t *patch, bn_error *err) {
    json_auto_t *document = read_document(folder, source, err);
    if (!document) return NULL;
    merge(document, patch);
    g_autofree char *text = json_dumps(document, JSON_COMPACT);
    bn_spool *file = bn_spool_create(folder->incoming, err);
    if (file && bn_spool_append(file, text, strlen(text), err)) return file;
    bn_spool_destroy(file);
    return NULL;
}

static bool zip_failed(struct archive *zip, bn_error *err) {
    return bn_refuse(err, bn_error_kind_of_errno(archive_errno(zip)), "pack the scene: %s",
                     archive_error_string(zip));
}

static bool add_to_zip(struct archive *zip, const bn_folder *folder, const char *hash,
                       const char *path, bn_error *err) {
    bn_blob *file = map_original(folder, hash, err);
    if (!file) return false;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)file->size);
    bool ok = archive_write_header(zip, entry) == ARCHIVE_OK;
    for (size_t at = 0; ok && at < file->size;) {
        la_ssize_t written = archive_write_data(zip, file->data + at, file->size - at);
        ok = written > 0;
        at += (size_t)written;
    }
    archive_entry_free(entry);
    bn_blob_release(file);
    return ok || zip_failed(zip, err);
}

int bn_scene_document_zip(const bn_folder *folder, const json_t *source, bn_error *err) {
    bn_spool *file = bn_spool_create(folder->incoming, err);
    if (!file) return -1;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    bool ok =
        (archive_write_open_filename(zip, file->path) == ARCHIVE_OK || zip_failed(zip, err)) &&
        add_to_zip(zip, folder, bn_json_string_at(source, "original"), "scene.bounce", err);
    const json_t *parts = json_object_get(source, "parts");
    for (size_t i = 0; ok && i < json_array_size(parts); i++) {
        const char *hash = json_string_value(json_array_get(parts, i));
        g_autofree char *path = bn_format("parts/%s", hash);
        ok = add_to_zip(zip, folder, hash, path, err);
    }
    ok = ok && (archive_write_close(zip) == ARCHIVE_OK || zip_failed(zip, err));
    archive_write_free(zip);
    int fd = ok ? open(file->path, O_RDONLY | O_CLOEXEC) : -1;
    if (ok && fd < 0) bn_error_set_system(err, "pack the scene");
    bn_spool_destroy(file);
    return fd;
}
