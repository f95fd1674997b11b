#include "services/gateway/store/backup.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/store/document.h"
#include "services/gateway/store/label.h"
#include "services/gateway/store/originals.h"
#include "services/gateway/store/tar.h"
#include "shared/base/memory.h"

enum { SPARE_FDS = 64, MAX_LABEL_BYTES = 1 << 16 };

/* The durable files, the originals, and last the label if there is one. */
static GPtrArray *list_everything(const bn_folder *folder, bn_error *err) {
    g_autoptr(GPtrArray) files = bn_folder_durable_files(folder, err);
    g_autoptr(GPtrArray) originals = files ? bn_folder_names(folder, BN_ORIGINALS, err) : NULL;
    if (!originals) return NULL;
    for (guint i = 0; i < originals->len; i++)
        g_ptr_array_add(files, bn_format(BN_ORIGINALS "/%s", (const char *)originals->pdata[i]));
    guint label = 0;
    if (g_ptr_array_find_with_equal_func(files, BN_LABEL, g_str_equal, &label))
        g_ptr_array_add(files, g_ptr_array_steal_index(files, label));
    return g_steal_pointer(&files);
}

static bool open_file(const bn_folder *folder, const char *name, int *fd, bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, name);
    if (*fd < 0) *fd = open(path, O_RDONLY | O_CLOEXEC);
    return *fd >= 0 || bn_fail_system(err, "read %s", path);
}

static void close_file(int *fd) {
    if (*fd >= 0) close(*fd);
    *fd = -1;
}

/* An open file stays as it is whatever replaces it, so changes wait only until all are open; or,
 * if they are too many for that, until all are copied. */
static bool add_files(const bn_folder *folder, bn_tar *tar, int *changes, bn_error *err) {
    g_autoptr(GPtrArray) files = list_everything(folder, err);
    if (!files) return false;
    g_autofree int *fds = bn_alloc(files->len, sizeof *fds);
    for (guint i = 0; i < files->len; i++) fds[i] = -1;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    bool ok = true;
    if (files->len + SPARE_FDS <= limit.rlim_cur) {
        for (guint i = 0; ok && i < files->len; i++)
            ok = open_file(folder, files->pdata[i], &fds[i], err);
        close_file(changes);
    }
    for (guint i = 0; i < files->len; i++) {
        ok = ok && open_file(folder, files->pdata[i], &fds[i], err) &&
             bn_tar_add_file(tar, files->pdata[i], fds[i], err);
        close_file(&fds[i]);
    }
    return ok;
}

static bool write_to(const bn_folder *folder, int fd, bn_error *err) {
    bn_tar *tar = bn_tar_create(fd, err);
    if (!tar) return false;
    int changes = bn_folder_lock_changes(folder, true);
    bool ok = add_files(folder, tar, &changes, err);
    close_file(&changes);
    return bn_tar_finish(tar, ok, err);
}

/* It would be part of itself, and of every later one. */
static bool check_outside(const bn_folder *folder, const char *file, bn_error *err) {
    g_autofree char *parent = g_path_get_dirname(file), *real_parent = realpath(parent, NULL);
    g_autofree char *real_folder = realpath(folder->path, NULL);
    if (!real_parent || !real_folder) return true;
    g_autofree char *place = bn_format("%s/", real_parent), *data = bn_format("%s/", real_folder);
    return !g_str_has_prefix(place, data) ||
           bn_fail(err, "put the backup outside the data folder %s", folder->path);
}

bool bn_backup_write(const bn_folder *folder, const char *file, bn_error *err) {
    if (!bn_label_read(folder, &(bn_label){0}, err))
        return err->kind == BN_ERR_MISSING &&
               bn_fail(err, "%s is no data folder of Bounce: name one with --data", folder->path);
    if (strcmp(file, "-") == 0) return write_to(folder, STDOUT_FILENO, err);
    struct stat found;
    if (stat(file, &found) == 0 && !S_ISREG(found.st_mode))
        return bn_fail(err, "write %s: it is no plain file; - is standard output", file);
    if (!check_outside(folder, file, err)) return false;
    g_autofree char *partial = bn_format("%s.partial", file);
    int fd = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0) return bn_fail_system(err, "write %s", file);
    bool ok = write_to(folder, fd, err) && ((fsync(fd) == 0 && rename(partial, file) == 0) ||
                                            bn_fail_system(err, "write %s", file));
    close(fd);
    if (ok) bn_folder_sync_parent(file);
    if (!ok) unlink(partial);
    return ok;
}

/* Restoring. */

typedef struct {
    const bn_folder *folder;
    bn_bytes label;
} restoring;

static bool restore_entry(bn_tar *tar, const char *name, uint64_t size, void *context,
                          bn_error *err) {
    restoring *self = context;
    if (self->label.data) return bn_fail(err, "it is no backup of Bounce");
    if (strcmp(name, BN_LABEL) == 0)
        return bn_tar_load_entry(tar, MIN(size, MAX_LABEL_BYTES), &self->label, err);
    g_autofree char *path = bn_folder_path(self->folder, name), *parent = g_path_get_dirname(path);
    if (!bn_folder_create(parent, err)) return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) return bn_fail_system(err, "write %s", path);
    bool ok = bn_tar_copy_entry(tar, fd, err);
    close(fd);
    if (!ok || !g_str_has_prefix(name, BN_ORIGINALS "/")) return ok;
    bn_hash_text hash;
    return bn_hash_text_of_file(path, &hash, err) &&
           (strcmp(hash.text, basename(name)) == 0 || bn_fail(err, "its %s is damaged", name));
}

/* All but the label. */
static void remove_restored(const bn_folder *folder) {
    g_autoptr(GPtrArray) names = bn_folder_names(folder, "", &(bn_error){0});
    for (guint i = 0; names && i < names->len; i++) {
        const char *const kept[] = {BN_LABEL, BN_LOCK, "lost+found", NULL};
        g_autofree char *path = bn_folder_path(folder, names->pdata[i]);
        if (!g_strv_contains(kept, names->pdata[i])) bn_path_remove(path);
    }
}

static bool check_empty(const bn_folder *folder, bn_error *err) {
    json_auto_t *label = bn_document_read(folder, BN_LABEL, NULL, err);
    if (json_object_get(label, BN_LABEL_RESTORING)) return true;
    g_autoptr(GPtrArray) files = list_everything(folder, err);
    return files && (!files->len || bn_refuse(err, BN_ERR_CONFLICT,
                                              "%s is not empty, and a restore overwrites nothing: "
                                              "move it away, or give --data a new folder",
                                              folder->path));
}

static bool restore_from(const bn_folder *folder, int fd, bn_error *err) {
    json_auto_t *marker = json_pack("{sb}", BN_LABEL_RESTORING, true);
    if (!bn_document_save(folder, BN_LABEL, marker, err)) return false;
    remove_restored(folder);
    restoring self = {folder};
    bool ok = bn_tar_read(fd, restore_entry, &self, err) &&
              (self.label.data || bn_fail(err, "it is cut short, or is no backup of Bounce")) &&
              (syncfs(folder->lock_fd) == 0 || bn_fail_system(err, "write %s", folder->path)) &&
              bn_folder_write(folder, BN_LABEL, self.label.data, self.label.size, err);
    free(self.label.data);
    if (ok) return true;
    remove_restored(folder);
    bn_folder_remove(folder, BN_LABEL, &(bn_error){0});
    return false;
}

bool bn_backup_restore(bn_folder *folder, const char *file, bn_error *err) {
    int fd = strcmp(file, "-") == 0 ? dup(STDIN_FILENO) : open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "read %s", file);
    bool ok = check_empty(folder, err) && bn_folder_lock(folder, err) && check_empty(folder, err);
    if (ok && !(ok = restore_from(folder, fd, err)))
        bn_error_prefix(err, "nothing was restored from %s", file);
    close(fd);
    return ok;
}
