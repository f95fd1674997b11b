#include "services/gateway/store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/file.h"
#include "shared/base/memory.h"

enum { LOCK_TRIES = 40, LOCK_PAUSE_US = 50000 };

bn_folder *bn_folder_at(const char *path) {
    bn_folder *folder = bn_alloc(1, sizeof *folder);
    *folder = (bn_folder){.path = bn_strdup(path),
                          .cache = bn_format("%s/" BN_CACHE, path),
                          .incoming = bn_format("%s/" BN_INCOMING, path),
                          .holds = bn_holds_create(),
                          .lock_fd = -1};
    return folder;
}

/* NFS locks only files that are open for writing; a read-only disk has none. */
static int open_lock(const bn_folder *folder, const char *name) {
    g_autofree char *path = bn_folder_path(folder, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), cause = errno;
    if (fd < 0) fd = open(path, O_RDONLY | O_CLOEXEC);
    errno = cause;
    return fd;
}

bool bn_folder_lock(bn_folder *folder, bn_error *err) {
    if (!bn_folder_create(folder->path, err)) return false;
    folder->lock_fd = open_lock(folder, BN_LOCK);
    if (folder->lock_fd < 0) return bn_fail_system(err, "use the data folder %s", folder->path);
    for (int i = 0; i < LOCK_TRIES; i++) { /* The last gateway may still be stopping. */
        if (flock(folder->lock_fd, LOCK_EX | LOCK_NB) == 0) return true;
        if (errno != EWOULDBLOCK)
            return bn_fail_system(err, "lock the data folder %s", folder->path);
        usleep(LOCK_PAUSE_US);
    }
    return bn_refuse(err, BN_ERR_CONFLICT,
                     "another Bounce is using the data folder %s: stop it, or give --data another "
                     "folder",
                     folder->path);
}

int bn_folder_lock_changes(const bn_folder *folder, bool exclusive) {
    int fd = open_lock(folder, BN_CHANGES_LOCK);
    if (fd >= 0) TEMP_FAILURE_RETRY(flock(fd, exclusive ? LOCK_EX : LOCK_SH));
    return fd;
}

void bn_folder_close(bn_folder *folder) {
    if (!folder) return;
    if (folder->lock_fd >= 0) close(folder->lock_fd);
    bn_holds_destroy(folder->holds);
    free(folder->path);
    free(folder->cache);
    free(folder->incoming);
    free(folder);
}

char *bn_folder_path(const bn_folder *folder, const char *name) {
    return bn_format("%s/%s", folder->path, name);
}

GPtrArray *bn_folder_names(const bn_folder *folder, const char *name, bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, name);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT) {
        bn_error_set_system(err, "list %s", path);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(free);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') g_ptr_array_add(names, bn_strdup(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool add_durable_files(const bn_folder *folder, const char *prefix, GPtrArray *files,
                              bn_error *err) {
    static const char *const others[] = {BN_CACHE,        BN_IMPORTS,   BN_INCOMING,
                                         BN_SCRATCH,      BN_ORIGINALS, BN_LOCK,
                                         BN_CHANGES_LOCK, "lost+found", NULL};
    g_autoptr(GPtrArray) names = bn_folder_names(folder, prefix, err);
    for (guint i = 0; names && i < names->len; i++) {
        const char *entry = names->pdata[i];
        g_autofree char *name = bn_format("%s%s%s", prefix, *prefix ? "/" : "", entry);
        g_autofree char *path = bn_folder_path(folder, name);
        struct stat found = {0};
        if (g_strv_contains(others, name)) continue;
        if (stat(path, &found) != 0 && errno != ENOENT) return bn_fail_system(err, "read %s", path);
        if (S_ISDIR(found.st_mode) && !add_durable_files(folder, name, files, err)) return false;
        if (S_ISREG(found.st_mode)) g_ptr_array_add(files, g_steal_pointer(&name));
    }
    return names;
}

GPtrArray *bn_folder_durable_files(const bn_folder *folder, bn_error *err) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free);
    return add_durable_files(folder, "", files, err) ? g_steal_pointer(&files) : NULL;
}

/* Creates the folder that is to hold `path`, so that it survives a power cut. */
static bool create_parent(const char *path, bn_error *err) {
    g_autofree char *parent = g_path_get_dirname(path);
    if (access(parent, F_OK) == 0) return true;
    if (errno == ENOENT && !create_parent(parent, err)) return false;
    if (!bn_folder_create(parent, err)) return false;
    bn_folder_sync_parent(parent);
    return true;
}

/* Returns 0, or the cause of the failure. */
static int rename_between_backups(const bn_folder *folder, const char *from, const char *to) {
    int changes = bn_folder_lock_changes(folder, false);
    int cause = rename(from, to) == 0 ? 0 : errno;
    if (changes >= 0) close(changes);
    return cause;
}

bool bn_folder_move_in(const bn_folder *folder, const char *path, const char *name, bn_error *err) {
    g_autofree char *target = bn_folder_path(folder, name);
    if (!create_parent(target, err)) return false;
    errno = rename_between_backups(folder, path, target);
    if (errno) return bn_fail_system(err, "write %s", target);
    bn_folder_sync_parent(target);
    return true;
}

bool bn_folder_write(const bn_folder *folder, const char *name, const void *data, size_t size,
                     bn_error *err) {
    bn_spool *spool = bn_spool_create(folder->incoming, err);
    bool ok = spool && bn_spool_append(spool, data, size, err) && bn_spool_sync(spool, err) &&
              bn_folder_move_in(folder, spool->path, name, err);
    bn_spool_destroy(spool);
    return ok;
}

bool bn_folder_remove(const bn_folder *folder, const char *name, bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, name), *trash = bn_spool_path(folder->incoming);
    if (access(path, F_OK) != 0 && errno == ENOENT) return true;
    if (!bn_folder_create(folder->incoming, err)) return false;
    errno = rename_between_backups(folder, path, trash);
    if (errno && errno != ENOENT) return bn_fail_system(err, "delete %s", path);
    bn_folder_sync_parent(path);
    bn_path_remove(trash);
    bn_holds_note_garbage(folder->holds);
    return true;
}
