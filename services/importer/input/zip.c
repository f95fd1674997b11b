#include "services/importer/input/zip.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#include "services/importer/input/list.h"
#include "services/importer/input/name_index.h"
#include "services/importer/input/path.h"
#include "services/importer/input/text.h"

enum { MAX_ZIPS_DEEP = 3 };

typedef struct {
    bn_blob *bytes;
    zip_t *reader;
} archive;

typedef struct {
    zip_t *reader;
    zip_stat_t header;
} entry;

struct bn_zip {
    const bn_import_options *options;
    BN_LIST(archive) archives;
    BN_LIST(entry) entries;
    BN_LIST(char *) paths; /* As the entries. */
    bn_name_index *by_path;
    double unpacked_mb;
};

bool bn_zip_recognize(const bn_blob *file) {
    return file->size >= 4 &&
           (memcmp(file->data, "PK\3\4", 4) == 0 || memcmp(file->data, "PK\5\6", 4) == 0);
}

static bool can_unpack(const zip_stat_t *header, bn_error *err) {
    if (header->encryption_method != ZIP_EM_NONE)
        return bn_fail(err, "the zip has a password; pack it again without one");
    return zip_compression_method_supported(header->comp_method, false) ||
           bn_fail(err,
                   "the zip is packed by a method that Bounce does not read (such as Deflate64); "
                   "unpack it, and open its folder or pack that with plain Deflate");
}

/* Asks for a byte more than was declared, which shows a false size and checks the checksum. */
static bn_blob *unpack(const bn_zip *zip, entry from, bn_error *err) {
    size_t size = from.header.size;
    if (!can_unpack(&from.header, err) ||
        !bn_limit_check(zip->options, BN_LIMIT_FILE_MB, (double)size / BN_MEGABYTE, err))
        return NULL;
    uint8_t *data = bn_resize(NULL, size + 1, 1);
    zip_file_t *file = zip_fopen_index(from.reader, from.header.index, 0);
    bool whole = file && zip_fread(file, data, size + 1) == (zip_int64_t)size;
    if (file && zip_fclose(file) != 0) whole = false;
    if (whole) return bn_blob_adopt((bn_bytes){data, size});
    bn_error_set(err, "the zip is damaged; pack it again");
    free(data);
    return NULL;
}

static bool is_wanted(const entry *found, const char *name) {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(found->reader, found->header.index, 0, &system, &attributes);
    bool is_link = system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
    return *name && !strchr("/\\", name[strlen(name) - 1]) && !is_link &&
           !strstr(name, "__MACOSX/") && strncmp(bn_path_file_name(name), "._", 2) != 0;
}

static bool add_archive(bn_zip *zip, bn_blob *bytes, const char *folder, int depth, bn_error *err);

static bool add_entry(bn_zip *zip, entry found, const char *folder, int depth, bn_error *err) {
    /* Windows' own zip tool writes names in the code page of DOS. */
    g_autofree char *name = bn_text_utf8(found.header.name, "CP850");
    if (!is_wanted(&found, name)) return true;
    if (found.header.encryption_method != ZIP_EM_NONE) return can_unpack(&found.header, err);
    zip->unpacked_mb += (double)found.header.size / BN_MEGABYTE;
    if (!bn_limit_check(zip->options, BN_LIMIT_UNPACKED_MB, zip->unpacked_mb, err)) return false;

    char *path = bn_path_resolve(folder, name);
    if (!bn_zip_has(zip, path)) bn_name_index_set(zip->by_path, path, (uint32_t)zip->paths.count);
    BN_LIST_APPEND(zip->paths, path);
    BN_LIST_APPEND(zip->entries, found);
    if (depth == MAX_ZIPS_DEEP || !bn_path_has_extension(path, "zip zae kmz")) return true;

    /* One that cannot be opened stays a plain file, and is refused only if it is needed. */
    bn_error ignored;
    bn_blob *inner = unpack(zip, found, &ignored);
    g_autofree char *inside = g_strconcat(path, "/", NULL);
    if (inner) add_archive(zip, inner, inside, depth + 1, &ignored);
    bn_blob_release(inner);
    return bn_limit_check(zip->options, BN_LIMIT_UNPACKED_MB, zip->unpacked_mb, err);
}

/* `folder` is empty, or ends in a slash. */
static bool add_archive(bn_zip *zip, bn_blob *bytes, const char *folder, int depth, bn_error *err) {
    zip_source_t *source = zip_source_buffer_create(bytes->data, bytes->size, 0, NULL);
    zip_t *reader = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!reader) {
        zip_source_free(source);
        return bn_fail(err, "the zip is truncated or damaged; pack it again");
    }
    BN_LIST_APPEND(zip->archives, ((archive){bn_blob_retain(bytes), reader}));
    for (zip_int64_t i = 0; i < zip_get_num_entries(reader, 0); i++) {
        entry found = {reader};
        if (zip_stat_index(reader, (zip_uint64_t)i, 0, &found.header) != 0) continue;
        found.header.name = zip_get_name(reader, (zip_uint64_t)i, ZIP_FL_ENC_RAW);
        if (!add_entry(zip, found, folder, depth, err)) return false;
    }
    return true;
}

bn_zip *bn_zip_open(bn_blob *bytes, const bn_import_options *options, bn_error *err) {
    bn_zip *zip = bn_alloc(1, sizeof *zip);
    *zip = (bn_zip){options, .by_path = bn_name_index_create()};
    if (add_archive(zip, bytes, "", 1, err)) return zip;
    bn_zip_close(zip);
    return NULL;
}

void bn_zip_close(bn_zip *zip) {
    if (!zip) return;
    for (size_t i = 0; i < zip->archives.count; i++) {
        zip_discard(zip->archives.items[i].reader);
        bn_blob_release(zip->archives.items[i].bytes);
    }
    for (size_t i = 0; i < zip->paths.count; i++) free(zip->paths.items[i]);
    free(zip->paths.items);
    free(zip->entries.items);
    free(zip->archives.items);
    bn_name_index_destroy(zip->by_path);
    free(zip);
}

char *const *bn_zip_paths(const bn_zip *zip, size_t *count) {
    *count = zip->paths.count;
    return zip->paths.items;
}

bool bn_zip_has(const bn_zip *zip, const char *path) {
    return bn_name_index_find(zip->by_path, path, &(uint32_t){0});
}

bn_blob *bn_zip_unpack(const bn_zip *zip, const char *path, bn_error *err) {
    uint32_t index = 0;
    bn_name_index_find(zip->by_path, path, &index);
    return unpack(zip, zip->entries.items[index], err);
}

/* Uncompressed, since the first picture waits for it; and undated, so that the same files always
 * give the same bytes. */
static bool write_entry(zip_t *writer, const bn_named_blob *file) {
    g_autofree char *path = bn_text_printable(file->path, SIZE_MAX);
    zip_source_t *source = zip_source_buffer(writer, file->content->data, file->content->size, 0);
    zip_int64_t index = zip_file_add(writer, path, source, ZIP_FL_ENC_UTF_8 | ZIP_FL_OVERWRITE);
    if (index < 0) zip_source_free(source);
    const time_t in_1980 = 315619200;
    return index >= 0 &&
           zip_set_file_compression(writer, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_mtime(writer, (zip_uint64_t)index, in_1980, 0) == 0;
}

bool bn_zip_write(const char *path, const bn_named_blob *files, size_t count, bn_error *err) {
    zip_t *writer = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    bool ok = writer != NULL;
    for (size_t i = 0; ok && i < count; i++) ok = write_entry(writer, &files[i]);
    if (ok && zip_close(writer) == 0) return true;
    if (writer) errno = zip_error_code_system(zip_get_error(writer));
    bn_error_set_system(err, "write %s", path);
    zip_discard(writer);
    return false;
}
