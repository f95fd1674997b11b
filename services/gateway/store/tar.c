#include "services/gateway/store/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

enum { BLOCK_BYTES = 1 << 16 };

static bool fail_writing(bn_tar *tar, bn_error *err) {
    errno = archive_errno(tar);
    return bn_fail_system(err, "write the archive");
}

static bool fail_reading(bn_tar *tar, bn_error *err) {
    const char *cause = archive_error_string(tar);
    return bn_fail(err, "it is cut short, damaged or of another kind (%s)", cause ? cause : "?");
}

bn_tar *bn_tar_create(int fd, bn_error *err) {
    bn_tar *tar = archive_write_new();
    archive_write_set_format_gnutar(tar); /* It keeps a name's bytes, whatever the locale. */
    if (archive_write_open_fd(tar, fd) == ARCHIVE_OK) return tar;
    fail_writing(tar, err);
    archive_write_free(tar);
    return NULL;
}

static bool begin_entry(bn_tar *tar, const char *name, uint64_t size, time_t changed,
                        bn_error *err) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, changed, 0);
    bool ok = archive_write_header(tar, entry) >= ARCHIVE_WARN || fail_writing(tar, err);
    archive_entry_free(entry);
    return ok;
}

bool bn_tar_add_bytes(bn_tar *tar, const char *name, bn_bytes bytes, bn_error *err) {
    return begin_entry(tar, name, bytes.size, time(NULL), err) &&
           (archive_write_data(tar, bytes.data, bytes.size) >= 0 || fail_writing(tar, err));
}

bool bn_tar_add_file(bn_tar *tar, const char *name, int fd, bn_error *err) {
    struct stat found;
    if (fstat(fd, &found) != 0) return bn_fail_system(err, "read %s", name);
    if (!begin_entry(tar, name, (uint64_t)found.st_size, found.st_mtime, err)) return false;
    uint8_t block[BLOCK_BYTES];
    ssize_t got = 0;
    while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        if (archive_write_data(tar, block, (size_t)got) < 0) return fail_writing(tar, err);
    return got == 0 || bn_fail_system(err, "read %s", name);
}

bool bn_tar_finish(bn_tar *tar, bool ok, bn_error *err) {
    if (!ok) archive_write_fail(tar);
    ok = ok && (archive_write_close(tar) == ARCHIVE_OK || fail_writing(tar, err));
    archive_write_free(tar);
    return ok;
}

static bool stays_inside(const char *name) {
    return name && *name && *name != '/' && *name != '.' && !strstr(name, "/.");
}

bool bn_tar_read(int fd, bn_tar_visitor *visit, void *context, bn_error *err) {
    bn_tar *tar = archive_read_new();
    archive_read_support_format_tar(tar);
    bool ok = archive_read_open_fd(tar, fd, BLOCK_BYTES) == ARCHIVE_OK || fail_reading(tar, err);
    struct archive_entry *entry = NULL;
    for (int outcome; ok && (outcome = archive_read_next_header(tar, &entry)) != ARCHIVE_EOF;) {
        const char *name = outcome >= ARCHIVE_WARN ? archive_entry_pathname(entry) : NULL;
        if (outcome < ARCHIVE_WARN)
            ok = fail_reading(tar, err);
        else if (archive_entry_filetype(entry) != AE_IFREG || !stays_inside(name))
            ok = bn_fail(err, "it holds '%.200s', which Bounce did not write", name ? name : "?");
        else
            ok = visit(tar, name, (uint64_t)archive_entry_size(entry), context, err);
    }
    archive_read_free(tar);
    return ok;
}

bool bn_tar_copy_entry(bn_tar *tar, int fd, bn_error *err) {
    uint8_t block[BLOCK_BYTES];
    la_ssize_t got = 0;
    while ((got = archive_read_data(tar, block, sizeof block)) > 0)
        if (!bn_write_all(fd, block, (size_t)got))
            return bn_fail_system(err, "write to the data folder");
    return got == 0 || fail_reading(tar, err);
}

bool bn_tar_load_entry(bn_tar *tar, size_t size, bn_bytes *out, bn_error *err) {
    g_autofree uint8_t *data = bn_alloc(size, 1);
    if (archive_read_data(tar, data, size) != (la_ssize_t)size) return fail_reading(tar, err);
    *out = (bn_bytes){g_steal_pointer(&data), size};
    return true;
}
