#include "services/gateway/store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "services/gateway/store/spool.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/version.h"
#include "shared/wire/secret.h"

enum { MAX_DOCUMENT_BYTES = 32 << 20, ID_BYTES = 8, LOCK_TRIES = 40, LOCK_PAUSE_US = 50000 };

static json_t *read_document(const char *path, bn_error *err) {
    bn_bytes text;
    if (!bn_file_read(path, MAX_DOCUMENT_BYTES, &text, err)) return NULL;
    json_t *document = bn_json_parse_object(text.data, text.size, err);
    free(text.data);
    return document;
}

json_t *bn_document_load(const char *path, bn_document_reader *reader) {
    if (access(path, F_OK) != 0) return NULL;
    bn_error err;
    json_t *stored = read_document(path, &err);
    json_t *document = stored ? reader(stored, &err) : NULL;
    json_decref(stored);
    if (document) return document;
    char *aside = bn_format("%s.damaged", path);
    for (int copy = 2; access(aside, F_OK) == 0; copy++) {
        free(aside);
        aside = bn_format("%s.damaged-%d", path, copy);
    }
    bn_log("%s cannot be used (%s); it is kept as %s", path, err.text, aside);
    rename(path, aside);
    free(aside);
    return NULL;
}

bool bn_document_save(const char *path, const json_t *document, bn_error *err) {
    bn_bytes text = bn_json_print(document);
    char *parent = bn_strdup(path);

    bool ok = text.size <= MAX_DOCUMENT_BYTES ||
              bn_refuse(err, BN_ERR_NOT_STORED, "%s would pass the limit of %d MB", path,
                        MAX_DOCUMENT_BYTES >> 20);
    ok = ok && bn_folder_create(dirname(parent), err) &&
         bn_file_replace(path, text.data, text.size, err);
    free(parent);
    free(text.data);
    return ok;
}

void bn_folder_list(const char *path, void (*visit)(void *context, const char *name),
                    void *context) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

/* Sets folder->id. */
static bool read_label(bn_folder *folder, const char *path, bn_error *err) {
    json_t *label = read_document(path, err);
    json_int_t format = json_integer_value(json_object_get(label, "format"));
    const char *id = bn_json_string_at(label, "id");
    if (format > BN_DATA_FORMAT)
        bn_error_set(err,
                     "the data folder %s has format %lld, and Bounce " BN_VERSION " knows formats "
                     "up to %d: run a newer Bounce, or give --data another folder",
                     folder->path, format, BN_DATA_FORMAT);
    else if (format < 1 || !id)
        bn_error_set(err, "%s cannot be read or is damaged: restore it, or remove it", path);
    else
        folder->id = bn_strdup(id);
    json_decref(label);
    return folder->id;
}

static bool write_label(bn_folder *folder, const char *path, bn_error *err) {
    uint8_t random[ID_BYTES];
    char id[2 * ID_BYTES + 1];
    bn_random_bytes(random, sizeof random);
    folder->id = bn_strdup(sodium_bin2hex(id, sizeof id, random, sizeof random));
    json_t *label = json_pack("{si ss}", "format", BN_DATA_FORMAT, "id", id);
    bool ok = bn_document_save(path, label, err);
    json_decref(label);
    return ok;
}

static bool take_lock(bn_folder *folder, bn_error *err) {
    char *path = bn_format("%s/lock", folder->path);
    /* NFS locks only files that are open for writing; a read-only disk has none. */
    folder->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int cause = errno;
    if (folder->lock_fd < 0) folder->lock_fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (folder->lock_fd < 0)
        return bn_fail(err, "use the data folder %s: %s", folder->path, strerror(cause));
    for (int i = 0; i < LOCK_TRIES; i++) { /* The last gateway may still be stopping. */
        if (flock(folder->lock_fd, LOCK_EX | LOCK_NB) == 0) return true;
        if (errno != EWOULDBLOCK)
            return bn_fail(err, "lock the data folder %s: %s", folder->path, strerror(errno));
        usleep(LOCK_PAUSE_US);
    }
    return bn_fail(err,
                   "another Bounce is using the data folder %s: stop it, or give --data another "
                   "folder",
                   folder->path);
}

bn_folder *bn_folder_open(const char *path, bn_error *err) {
    bn_folder *folder = bn_alloc(1, sizeof *folder);
    *folder = (bn_folder){.path = bn_strdup(path),
                          .cache = bn_format("%s/cache", path),
                          .incoming = bn_format("%s/incoming", path),
                          .lock_fd = -1};
    /* The label is read first, so that a newer folder is left without even a lock file. */
    char *label = bn_format("%s/bounce.json", path);
    bool is_new = access(label, F_OK) != 0;
    bool ok = is_new ? bn_folder_create(path, err) && take_lock(folder, err) &&
                           write_label(folder, label, err)
                     : read_label(folder, label, err) && take_lock(folder, err);
    free(label);
    if (!ok) {
        bn_folder_close(folder);
        return NULL;
    }
    bn_spools_clear(folder->incoming);
    return folder;
}

void bn_folder_close(bn_folder *folder) {
    if (!folder) return;
    if (folder->lock_fd >= 0) close(folder->lock_fd);
    free(folder->path);
    free(folder->cache);
    free(folder->incoming);
    free(folder->id);
    free(folder);
}
