#include "services/gateway/store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "services/gateway/store/folder.h"
#include "shared/base/memory.h"
#include "shared/wire/secret.h"

#define PREFIX "bounce-spool-"

enum { COPY_STEP = 1 << 26 };

static bool refuse_storing(bn_error *err) {
    return bn_refuse(err, BN_ERR_NOT_STORED, "the file cannot be stored in the data folder: %s",
                     strerror(errno));
}

char *bn_spool_path(const char *folder) {
    uint64_t number = 0;
    bn_random_bytes(&number, sizeof number);
    return bn_format("%s/" PREFIX "%016" PRIx64, folder, number);
}

static void remove_if_spool(void *folder, const char *name) {
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) return;
    char *path = bn_format("%s/%s", (const char *)folder, name);
    bn_path_remove(path);
    free(path);
}

void bn_spools_clear(const char *folder) {
    bn_folder_list(folder, remove_if_spool, (void *)folder);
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
    if (source < 0) return bn_refuse(err, BN_ERR_NOT_STORED, "read %s: %s", path, strerror(errno));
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

bool bn_spool_publish(bn_spool *spool, const char *path, bn_error *err) {
    if (rename(spool->path, path) != 0) return refuse_storing(err);
    bn_folder_sync_parent(path);
    free(spool->path);
    spool->path = NULL;
    return true;
}

void bn_spool_destroy(bn_spool *spool) {
    if (!spool) return;
    if (spool->fd >= 0) close(spool->fd);
    if (spool->path) unlink(spool->path);
    free(spool->path);
    free(spool);
}
