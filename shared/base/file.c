#include "shared/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

enum { READ_STEP = 1 << 16, OPEN_FOLDERS = 16 };

bool bn_file_read(const char *path, size_t limit, bn_bytes *out, bn_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "read %s", path);
    bn_bytes bytes = {0};
    size_t capacity = 0;
    ssize_t got = 0;
    do {
        bytes.data = bn_reserve(bytes.data, &capacity, bytes.size + READ_STEP + 1, 1);
        got = TEMP_FAILURE_RETRY(read(fd, bytes.data + bytes.size, READ_STEP));
        if (got > 0) bytes.size += (size_t)got;
    } while (got > 0 && bytes.size <= limit);
    if (got < 0) bn_error_set_system(err, "read %s", path);
    if (got > 0)
        bn_error_raise(err, BN_ERR_TOO_LARGE, "read %s: it is larger than %zu bytes", path, limit);
    close(fd);
    if (got != 0) {
        free(bytes.data);
        return false;
    }
    bytes.data[bytes.size] = 0;
    *out = bytes;
    return true;
}

bool bn_write_all(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, (const uint8_t *)data + done, size - done));
        if (wrote < 0) return false;
        done += (size_t)wrote;
    }
    return true;
}

bool bn_file_replace(const char *path, const void *data, size_t size, bn_error *err) {
    char *draft = bn_format("%s.%d.draft", path, (int)gettid());
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool ok = fd >= 0 && bn_write_all(fd, data, size) && fsync(fd) == 0 && rename(draft, path) == 0;
    if (ok) {
        bn_folder_sync_parent(path);
    } else {
        bn_error_set_system(err, "write %s", path);
        unlink(draft);
    }
    if (fd >= 0) close(fd);
    free(draft);
    return ok;
}

bool bn_folder_create(const char *path, bn_error *err) {
    char *prefix = bn_format("%s/", path);
    bool ok = true;
    for (char *slash = strchr(prefix + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        ok = mkdir(prefix, 0777) == 0 || errno == EEXIST;
        if (!ok) bn_error_set_system(err, "create folder %s", prefix);
        *slash = '/';
    }
    free(prefix);
    struct stat found;
    if (ok && (stat(path, &found) != 0 || !S_ISDIR(found.st_mode)))
        return bn_fail(err, "create folder %s: a file is in the way", path);
    return ok;
}

void bn_folder_sync_parent(const char *path) {
    char *copy = bn_strdup(path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(copy);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    remove(path);
    return 0;
}

void bn_path_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
