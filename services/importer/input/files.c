#include "services/importer/input/files.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/input/folder.h"
#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

struct bn_files {
    const bn_import_options *options;
    bn_zip *zip;
    char *folder; /* Its real path. NULL in a zip, and for a file that stands alone. */

    bn_named_blob *opened;
    size_t opened_count, opened_capacity;
    size_t main;

    /* Everything within reach, listed when a name first fails as it is written. */
    char **paths, **folded_paths;
    size_t path_count;
};

static const bn_blob *remember(bn_files *files, const char *path, bn_blob *content) {
    if (!content) return NULL;
    files->opened = bn_reserve(files->opened, &files->opened_capacity, files->opened_count + 1,
                               sizeof *files->opened);
    files->opened[files->opened_count++] = (bn_named_blob){bn_strdup(path), content};
    return content;
}

bn_files *bn_files_adopt(bn_blob *file, const bn_import_options *options, bn_error *err) {
    bn_files *files = bn_alloc(1, sizeof *files);
    files->options = options;
    remember(files, bn_path_file_name(options->name), file);
    if (!bn_zip_recognize(file)) return files;
    files->zip = bn_zip_open(file, options, err);
    if (files->zip) return files;
    bn_files_close(files);
    return NULL;
}

bn_files *bn_files_open(const bn_import_options *options, bn_error *err) {
    bn_blob *file = bn_folder_map(options->path, options, err);
    bn_files *files = file ? bn_files_adopt(file, options, err) : NULL;
    if (files && !files->zip && !options->isolated) {
        char *copy = bn_strdup(options->path);
        files->folder = realpath(dirname(copy), NULL);
        free(copy);
    }
    return files;
}

void bn_files_close(bn_files *files) {
    if (!files) return;
    for (size_t i = 0; i < files->opened_count; i++) {
        free(files->opened[i].path);
        bn_blob_release(files->opened[i].content);
    }
    for (size_t i = 0; i < files->path_count; i++) {
        if (!files->zip) free(files->paths[i]);
        free(files->folded_paths[i]);
    }
    if (!files->zip) free(files->paths);
    free(files->folded_paths);
    free(files->opened);
    free(files->folder);
    bn_zip_close(files->zip);
    free(files);
}

const bn_blob *bn_files_main(const bn_files *files) { return files->opened[files->main].content; }
const char *bn_files_main_path(const bn_files *files) { return files->opened[files->main].path; }
const bn_zip *bn_files_zip(const bn_files *files) { return files->zip; }

/* False if no file has exactly this path. If one has, *out is NULL when it cannot be read. */
static bool open_exactly(bn_files *files, const char *path, const bn_blob **out, bn_error *err) {
    for (size_t i = 1; i < files->opened_count; i++) {
        if (strcmp(files->opened[i].path, path) != 0) continue;
        *out = files->opened[i].content;
        return true;
    }
    for (size_t i = 0; files->zip && i < files->zip->count; i++) {
        if (strcmp(files->zip->paths[i], path) != 0) continue;
        *out = remember(files, path, bn_zip_unpack(files->zip, i, files->options, err));
        return true;
    }
    char *real = files->folder ? bn_folder_confine(files->folder, path) : NULL;
    if (!real) return false;
    *out = remember(files, path, bn_folder_map(real, files->options, err));
    free(real);
    return true;
}

bool bn_files_enter(bn_files *files, const char *path, bn_error *err) {
    const bn_blob *file = NULL;
    open_exactly(files, path, &file, err);
    if (file) files->main = files->opened_count - 1;
    return file != NULL;
}

static void list_paths(bn_files *files) {
    if (files->folded_paths) return;
    if (files->zip) {
        files->paths = files->zip->paths;
        files->path_count = files->zip->count;
    } else {
        files->paths = bn_folder_files(files->folder, &files->path_count);
    }
    files->folded_paths = bn_alloc(files->path_count, sizeof *files->folded_paths);
    for (size_t i = 0; i < files->path_count; i++)
        files->folded_paths[i] = bn_text_fold(files->paths[i]);
}

static bool open_nearest(bn_files *files, const char *path, const bn_blob **out, bn_error *err) {
    if (open_exactly(files, path, out, err)) return true;
    list_paths(files);
    char *wanted = bn_text_fold(path);
    size_t index = 0;
    bn_path_match match = bn_path_find(wanted, files->folded_paths, files->path_count, &index);
    free(wanted);
    if (match == BN_MATCH_SEVERAL) {
        bn_error_set(err, "several files could be meant; give its exact path");
        return true;
    }
    return match == BN_MATCH_ONE && open_exactly(files, files->paths[index], out, err);
}

const bn_blob *bn_files_find(bn_files *files, const char *name, bn_error *err) {
    if (bn_path_is_url(name)) {
        bn_error_set(err, "it is a URL, and Bounce fetches none");
        return NULL;
    }
    if (!files->zip && !files->folder) {
        bn_error_set(err, "it was not uploaded; put the scene and its files in one zip");
        return NULL;
    }
    const bn_blob *file = NULL;
    char *unescaped = bn_strdup(name);
    bn_path_unescape(unescaped);
    char *plain = bn_path_resolve(bn_files_main_path(files), name);
    char *decoded = bn_path_resolve(bn_files_main_path(files), unescaped);
    if (!open_exactly(files, decoded, &file, err) && !open_nearest(files, plain, &file, err) &&
        !open_nearest(files, decoded, &file, err))
        bn_error_set(err, "it is not in the %s", files->zip ? "zip" : "scene's folder");
    free(decoded);
    free(plain);
    free(unescaped);
    return file;
}

bool bn_files_bundle(const bn_files *files, const char *path, bn_error *err) {
    if (files->zip || files->opened_count == 1) return true;
    return bn_zip_write(path, files->opened, files->opened_count, err);
}
