#include "services/gateway/stills/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

enum { PIECE_BYTES = 64 << 10 };

struct bn_zip {
    struct archive *archive;
    GPtrArray *paths, *names;
    GHashTable *taken; /* Case-folded, as they may be unpacked. */
    guint next;
    int fd;              /* Of the file being added, or -1. */
    GByteArray *pending; /* Written by libarchive, and not read yet. */
    bool closed;
};

static la_ssize_t collect(struct archive *archive, void *zip, const void *bytes, size_t size) {
    g_byte_array_append(((bn_zip *)zip)->pending, bytes, (guint)size);
    return (la_ssize_t)size;
}

bn_zip *bn_zip_create(void) {
    bn_zip *zip = bn_alloc(1, sizeof *zip);
    *zip = (bn_zip){.archive = archive_write_new(),
                    .paths = g_ptr_array_new_with_free_func(g_free),
                    .names = g_ptr_array_new_with_free_func(g_free),
                    .taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .fd = -1,
                    .pending = g_byte_array_new()};
    archive_write_set_format_zip(zip->archive);
    archive_write_set_bytes_in_last_block(zip->archive, 1);
    /* Deflate's framing, with no compression, is what every unzipper can read from a stream. */
    archive_write_set_options(zip->archive, "compression-level=0,compression=deflate");
    archive_write_open(zip->archive, zip, NULL, collect, NULL);
    return zip;
}

void bn_zip_add(bn_zip *zip, const char *path, const char *name) {
    const char *extension = strrchr(name, '.') ?: name + strlen(name);
    char *unique = g_strdup(name);
    for (unsigned copy = 2; !g_hash_table_add(zip->taken, g_utf8_casefold(unique, -1)); copy++) {
        g_free(unique);
        unique = g_strdup_printf("%.*s (%u)%s", (int)(extension - name), name, copy, extension);
    }
    g_ptr_array_add(zip->paths, g_strdup(path));
    g_ptr_array_add(zip->names, unique);
}

/* libarchive marks a name as UTF-8 only if the thread's locale is. */
static bool write_header(bn_zip *zip, const char *name, const struct stat *file) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, file->st_size);
    archive_entry_set_mtime(entry, file->st_mtime, 0);
    bool ok = archive_write_header(zip->archive, entry) >= ARCHIVE_WARN;
    archive_entry_free(entry);
    uselocale(before);
    if (utf8) freelocale(utf8);
    return ok;
}

static bool begin_file(bn_zip *zip) {
    guint index = zip->next++;
    zip->fd = open(zip->paths->pdata[index], O_RDONLY | O_CLOEXEC);
    if (zip->fd < 0) return errno == ENOENT;
    struct stat file;
    return fstat(zip->fd, &file) == 0 && write_header(zip, zip->names->pdata[index], &file);
}

static bool advance(bn_zip *zip) {
    if (zip->fd >= 0) {
        char piece[PIECE_BYTES];
        ssize_t size = read(zip->fd, piece, sizeof piece);
        if (size > 0) return archive_write_data(zip->archive, piece, (size_t)size) == size;
        close(zip->fd);
        zip->fd = -1;
        return size == 0;
    }
    if (zip->next < zip->paths->len) return begin_file(zip);
    zip->closed = true;
    return archive_write_close(zip->archive) == ARCHIVE_OK;
}

ssize_t bn_zip_read(bn_zip *zip, char *buffer, size_t room) {
    while (zip->pending->len == 0 && !zip->closed)
        if (!advance(zip)) return -1;
    guint size = (guint)MIN(room, zip->pending->len);
    if (size > 0) memcpy(buffer, zip->pending->data, size);
    g_byte_array_remove_range(zip->pending, 0, size);
    return size;
}

void bn_zip_destroy(bn_zip *zip) {
    if (zip->fd >= 0) close(zip->fd);
    archive_write_free(zip->archive);
    g_ptr_array_unref(zip->paths);
    g_ptr_array_unref(zip->names);
    g_hash_table_unref(zip->taken);
    g_byte_array_unref(zip->pending);
    free(zip);
}
