#include "services/importer/input/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

bool bn_zip_recognize(const bn_blob *file) {
    return file->size >= 4 &&
           (memcmp(file->data, "PK\3\4", 4) == 0 || memcmp(file->data, "PK\5\6", 4) == 0);
}

static struct archive *start_reading(const bn_blob *file) {
    struct archive *reader = archive_read_new();
    archive_read_support_format_zip_seekable(reader);
    archive_read_open_memory(reader, file->data, file->size);
    return reader;
}

static bool is_wanted(struct archive_entry *entry) {
    const char *path = archive_entry_pathname(entry);
    return path && archive_entry_filetype(entry) == AE_IFREG && !strstr(path, "__MACOSX/") &&
           strncmp(bn_path_file_name(path), "._", 2) != 0;
}

/* ARCHIVE_OK with the next wanted entry, ARCHIVE_EOF, or a failure. */
static int next_file(struct archive *reader, struct archive_entry **entry) {
    for (;;) {
        int status = archive_read_next_header(reader, entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return status;
        if (is_wanted(*entry)) return ARCHIVE_OK;
    }
}

/* Windows' own zip tool writes names in the code page of DOS. */
static char *path_of(struct archive_entry *entry) {
    char *utf8 = bn_text_utf8(archive_entry_pathname(entry), "CP850");
    char *path = bn_path_resolve("", utf8);
    free(utf8);
    return path;
}

static bool list_files(bn_zip *zip, struct archive *reader, const bn_import_options *options,
                       bn_error *err) {
    struct archive_entry *entry = NULL;
    size_t capacity = 0;
    double unpacked_mb = 0;
    int status = 0;
    while ((status = next_file(reader, &entry)) == ARCHIVE_OK) {
        if (archive_entry_is_encrypted(entry))
            return bn_fail(err, "the zip has a password; pack it again without one");
        unpacked_mb += (double)(uint64_t)archive_entry_size(entry) / BN_MEGABYTE;
        if (!bn_limit_check(options, BN_LIMIT_UNPACKED_MB, unpacked_mb, err)) return false;
        zip->paths = bn_reserve(zip->paths, &capacity, zip->count + 1, sizeof *zip->paths);
        zip->paths[zip->count++] = path_of(entry);
    }
    return status == ARCHIVE_EOF || bn_fail(err, "the zip is truncated or damaged; pack it again");
}

bn_zip *bn_zip_open(bn_blob *archive, const bn_import_options *options, bn_error *err) {
    bn_zip *zip = bn_alloc(1, sizeof *zip);
    zip->archive = bn_blob_retain(archive);
    struct archive *reader = start_reading(archive);
    bool ok = list_files(zip, reader, options, err);
    archive_read_free(reader);
    if (ok) return zip;
    bn_zip_close(zip);
    return NULL;
}

/* Asks for a byte more than was declared, which shows a false size and checks the checksum. */
static bn_blob *read_entry(struct archive *reader, size_t size, bn_error *err) {
    bn_bytes bytes = {.data = bn_resize(NULL, size + 1, 1)};
    la_ssize_t got = 0;
    while ((got = archive_read_data(reader, bytes.data + bytes.size, size + 1 - bytes.size)) > 0)
        bytes.size += (size_t)got;
    if (got == 0 && bytes.size == size) return bn_blob_adopt(bytes);
    bn_error_set(err, "the zip is damaged (%s); pack it again",
                 archive_error_string(reader) ?: "a file has the wrong size");
    free(bytes.data);
    return NULL;
}

bn_blob *bn_zip_unpack(const bn_zip *zip, size_t index, const bn_import_options *options,
                       bn_error *err) {
    struct archive *reader = start_reading(zip->archive);
    struct archive_entry *entry = NULL;
    for (size_t i = 0; i <= index; i++) next_file(reader, &entry);
    size_t size = (size_t)archive_entry_size(entry);
    bool fits = bn_limit_check(options, BN_LIMIT_FILE_MB, (double)size / BN_MEGABYTE, err);
    bn_blob *blob = fits ? read_entry(reader, size, err) : NULL;
    archive_read_free(reader);
    return blob;
}

void bn_zip_close(bn_zip *zip) {
    if (!zip) return;
    for (size_t i = 0; i < zip->count; i++) free(zip->paths[i]);
    free(zip->paths);
    bn_blob_release(zip->archive);
    free(zip);
}

static bool write_entry(struct archive *writer, const bn_named_blob *file) {
    char *path = bn_text_printable(file->path, SIZE_MAX);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)file->content->size);
    bool ok = archive_write_header(writer, entry) >= ARCHIVE_WARN;
    for (size_t done = 0; ok && done < file->content->size;) {
        la_ssize_t wrote =
            archive_write_data(writer, file->content->data + done, file->content->size - done);
        ok = wrote > 0;
        done += (size_t)wrote;
    }
    archive_entry_free(entry);
    free(path);
    return ok;
}

bool bn_zip_write(const char *path, const bn_named_blob *files, size_t count, bn_error *err) {
    struct archive *writer = archive_write_new();
    archive_write_set_format_zip(writer);
    archive_write_zip_set_compression_store(writer); /* The first picture waits for this. */
    bool ok = archive_write_open_filename(writer, path) == ARCHIVE_OK;
    for (size_t i = 0; ok && i < count; i++) ok = write_entry(writer, &files[i]);
    ok = ok && archive_write_close(writer) == ARCHIVE_OK;
    if (!ok) {
        bn_error_set(err, "write %s: %s", path, strerror(archive_errno(writer)));
        unlink(path);
    }
    archive_write_free(writer);
    return ok;
}
