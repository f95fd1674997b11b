#include "services/direct/accumulate/film_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { MAX_CHECKPOINT_BYTES = 1 << 24 };

/* Starts each file. The planes follow, and then the packed checkpoint. */
typedef struct {
    uint64_t picture;
    uint32_t band_rows, width, rows, planes;
    uint64_t checkpoint_bytes;
} header;

static char *path_of(const bn_film_files *files, uint32_t band, const char *suffix) {
    return g_strdup_printf("%s/band-%u%s", files->folder, band, suffix);
}

static size_t plane_bytes(const header *head) { return sizeof(float) * head->width * head->rows; }

static bool read_at(int fd, void *data, size_t size, uint64_t offset) {
    errno = EIO; /* If it is cut short. */
    return pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

static int open_with_header(const char *path, uint64_t picture, header *head) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || (read_at(fd, head, sizeof *head, 0) && head->picture == picture)) return fd;
    close(fd);
    errno = EIO;
    return -1;
}

uint32_t bn_film_files_band_rows(const char *folder, uint64_t picture) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        header head;
        int fd = open_with_header(path, picture, &head);
        if (fd < 0) continue;
        close(fd);
        return head.band_rows;
    }
    return 0;
}

int bn_film_files_write(const bn_film_files *files, uint32_t band, const Bn__Checkpoint *checkpoint,
                        const bn_film *film, bn_error *err) {
    if (!bn_folder_create(files->folder, err)) return -1;
    g_autofree char *path = path_of(files, band, ".part");
    bn_bytes packed = bn_message_pack(checkpoint);
    header head = {files->picture, files->band_rows,          film->width,
                   film->height,   bn_film_plane_count(film), packed.size};
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = fd >= 0 && bn_write_all(fd, &head, sizeof head);
    for (uint32_t plane = 0; ok && plane < head.planes; plane++)
        ok = bn_write_all(fd, bn_film_plane(film, plane), plane_bytes(&head));
    ok =
        (ok && bn_write_all(fd, packed.data, packed.size)) || bn_fail_system(err, "write %s", path);
    free(packed.data);
    if (ok) return fd;
    if (fd >= 0) close(fd);
    unlink(path);
    return -1;
}

bool bn_film_files_commit(const bn_film_files *files, uint32_t band, int fd, bn_error *err) {
    g_autofree char *part = path_of(files, band, ".part"), *path = path_of(files, band, "");
    bool ok =
        (fdatasync(fd) == 0 && rename(part, path) == 0) || bn_fail_system(err, "write %s", path);
    posix_fadvise(fd, 0, 0,
                  POSIX_FADV_DONTNEED); /* The page cache counts towards a pod's memory. */
    close(fd);
    return ok;
}

static int open_band(const bn_film_files *files, uint32_t band, const bn_film *film, header *head) {
    g_autofree char *path = path_of(files, band, "");
    int fd = open_with_header(path, files->picture, head);
    if (fd < 0 || (head->band_rows == files->band_rows && head->width == film->width &&
                   head->planes == bn_film_plane_count(film)))
        return fd;
    close(fd);
    errno = EIO;
    return -1;
}

Bn__Checkpoint *bn_film_files_checkpoint(const bn_film_files *files, uint32_t band,
                                         const bn_film *film) {
    header head;
    int fd = open_band(files, band, film, &head);
    if (fd < 0) return NULL;
    Bn__Checkpoint *checkpoint = NULL;
    if (head.rows == film->height && head.checkpoint_bytes <= MAX_CHECKPOINT_BYTES) {
        g_autofree void *packed = bn_alloc(head.checkpoint_bytes, 1);
        if (read_at(fd, packed, head.checkpoint_bytes,
                    sizeof head + head.planes * plane_bytes(&head)))
            checkpoint =
                bn_message_unpack(&bn__checkpoint__descriptor, packed, head.checkpoint_bytes);
    }
    close(fd);
    return checkpoint;
}

/* `rows` lies inside the band, `skipped` rows from its top. */
static bool read_from_band(const bn_film_files *files, uint32_t band, uint32_t skipped,
                           const bn_film *rows, bn_error *err) {
    header head;
    int fd = open_band(files, band, rows, &head);
    size_t row_bytes = sizeof(float) * rows->width;
    bool ok = fd >= 0;
    for (uint32_t plane = 0; ok && plane < head.planes; plane++)
        ok = read_at(fd, bn_film_plane(rows, plane), rows->height * row_bytes,
                     sizeof head + plane * plane_bytes(&head) + skipped * row_bytes);
    if (!ok) bn_error_set_system(err, "read band %u of the picture from %s", band, files->folder);
    if (fd >= 0) close(fd);
    return ok;
}

bool bn_film_files_read(const bn_film_files *files, uint32_t top, const bn_film *film,
                        bn_error *err) {
    for (uint32_t y = top, end; y < top + film->height; y = end) {
        uint32_t band = y / files->band_rows;
        end = MIN((band + 1) * files->band_rows, top + film->height);
        bn_film rows = bn_film_rows(film, y - top, end - top);
        if (!read_from_band(files, band, y % files->band_rows, &rows, err)) return false;
    }
    return true;
}
