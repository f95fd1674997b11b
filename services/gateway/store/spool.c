#include "services/gateway/store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "services/gateway/base/name.h"
#include "shared/base/file.h"
#include "shared/base/memory.h"

#define PREFIX "bounce-spool-"

enum { COPY_STEP = 1 << 26 };

static bool refuse_storing(bn_error *err) {
    return bn_refuse(err, BN_ERR_NOT_STORED, "the file cannot be stored in the data folder: %s",
                     strerror(errno));
}

char *bn_spool_path(const char *folder) {
    return bn_format("%s/" PREFIX "%s", folder, bn_id_random().text);
}

void bn_spools_clear(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = bn_format("%s/%s", folder, name);
        if (g_str_has_prefix(name, PREFIX)) bn_path_remove(path);
    }
}

bn_spool *bn_spool_create(const char *folder, bn_error *err) {
    if (!bn_folder_create(folder, err)) return NULL;
    bn_spool *spool = bn_alloc(1, sizeof *spool);
    spool->path = bn_spool_path(folder);
    spool->fd = open(spool->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (spool->fd >= 0) return spool;
    refuse_storing(err);
    bn_spool_destroy(spool);
    return NULL;
}

bool bn_spool_append(bn_spool *spool, const void *data, size_t size, bn_error *err) {
    if (!bn_write_all(spool->fd, data, size)) return refuse_storing(err);
    spool->size += size;
    return true;
}

bool bn_spool_append_file(bn_spool *spool, const char *path, uint64_t offset, bn_error *err) {
    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) return bn_fail_system(err, "read %s", path);
    off_t position = (off_t)offset;
    ssize_t copied = lseek(spool->fd, (off_t)spool->size, SEEK_SET) < 0 ? -1 : 1;
    while (copied > 0) copied = sendfile(spool->fd, source, &position, COPY_STEP);
    bool ok = copied == 0 || refuse_storing(err);
    if (ok) spool->size += (uint64_t)position - offset;
    close(source);
    return ok;
}

bool bn_spool_sync(bn_spool *spool, bn_error *err) {
    return fsync(spool->fd) == 0 || refuse_storing(err);
}

bool bn_spool_twin(const char *path, const char *twin, bn_error *err) {
    if (linkat(AT_FDCWD, path, AT_FDCWD, twin, AT_SYMLINK_FOLLOW) == 0) return true;
    g_autofree char *folder = g_path_get_dirname(twin);
    bn_spool *copy = bn_spool_create(folder, err);
    bool ok = copy && bn_spool_append_file(copy, path, 0, err) && bn_spool_sync(copy, err) &&
              (rename(copy->path, twin) == 0 || refuse_storing(err));
    bn_spool_destroy(copy);
    return ok;
}

void bn_spool_destroy(bn_spool *spool) {
    if (!spool) return;
    if (spool->fd >= 0) close(spool->fd);
    unlink(spool->path);
    free(spool->path);
    free(spool);
}
