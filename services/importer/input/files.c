#include "services/importer/input/files.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/folder.h"
#include "services/importer/input/list.h"
#include "services/importer/input/name_index.h"
#include "services/importer/input/path.h"
#include "services/importer/input/path_index.h"

/* Somewhere to look: a zip, a folder, or neither. */
typedef struct {
    bn_zip *zip;
    char *folder;          /* Its real path. */
    bn_name_index *opened; /* Indices into bn_files.opened, by path. */
    /* Made when a name first fails as it is written. */
    bn_path_index *index;
    char **listed;
    size_t listed_count;
} place;

struct bn_files {
    const bn_import_options *options;
    place beside, added;
    BN_LIST(bn_named_blob) opened;
    size_t main;
};

bn_files *bn_files_adopt(bn_blob *file, const bn_import_options *options, bn_error *err) {
    bn_files *files = bn_alloc(1, sizeof *files);
    *files =
        (bn_files){options, {.opened = bn_name_index_create()}, {.opened = bn_name_index_create()}};
    BN_LIST_APPEND(files->opened,
                   ((bn_named_blob){bn_strdup(bn_path_file_name(options->name)), file}));
    if (options->added_files) files->added.folder = realpath(options->added_files, NULL);
    if (!bn_zip_recognize(file)) return files;
    files->beside.zip = bn_zip_open(file, options, err);
    if (files->beside.zip) return files;
    bn_files_close(files);
    return NULL;
}

bn_files *bn_files_open(const bn_import_options *options, bn_error *err) {
    bn_blob *file = bn_folder_map(options->path, options, err);
    bn_files *files = file ? bn_files_adopt(file, options, err) : NULL;
    if (files && !files->beside.zip && !options->isolated) {
        g_autofree char *folder = g_path_get_dirname(options->path);
        files->beside.folder = realpath(folder, NULL);
    }
    return files;
}

static void leave(place *where) {
    bn_path_index_destroy(where->index);
    for (size_t i = 0; i < where->listed_count; i++) free(where->listed[i]);
    free(where->listed);
    bn_name_index_destroy(where->opened);
    free(where->folder);
    bn_zip_close(where->zip);
}

void bn_files_close(bn_files *files) {
    if (!files) return;
    for (size_t i = 0; i < files->opened.count; i++) {
        free(files->opened.items[i].path);
        bn_blob_release(files->opened.items[i].content);
    }
    free(files->opened.items);
    leave(&files->beside);
    leave(&files->added);
    free(files);
}

const bn_blob *bn_files_main(const bn_files *files) {
    return files->opened.items[files->main].content;
}
const char *bn_files_main_path(const bn_files *files) {
    return files->opened.items[files->main].path;
}
const bn_zip *bn_files_zip(const bn_files *files) { return files->beside.zip; }

static bool holds(const place *where, const char *path) {
    if (where->zip) return bn_zip_has(where->zip, path);
    g_autofree char *real = where->folder ? bn_folder_confine(where->folder, path) : NULL;
    return real != NULL;
}

static const bn_blob *open_in(bn_files *files, place *where, const char *path, bn_error *err) {
    uint32_t index = 0;
    if (bn_name_index_find(where->opened, path, &index)) return files->opened.items[index].content;
    g_autofree char *real = where->zip ? NULL : bn_folder_confine(where->folder, path);
    bn_blob *content = where->zip ? bn_zip_unpack(where->zip, path, err)
                                  : bn_folder_map(real ?: "", files->options, err);
    if (!content) return NULL;
    bn_name_index_set(where->opened, path, (uint32_t)files->opened.count);
    BN_LIST_APPEND(files->opened, ((bn_named_blob){bn_strdup(path), content}));
    return content;
}

bool bn_files_enter(bn_files *files, const char *path, bn_error *err) {
    if (!open_in(files, &files->beside, path, err)) return false;
    files->main = files->opened.count - 1;
    return true;
}

static const bn_path_index *index_of(place *where) {
    if (where->index) return where->index;
    if (where->folder) where->listed = bn_folder_files(where->folder, &where->listed_count);
    size_t count = where->listed_count;
    char *const *paths = where->zip ? bn_zip_paths(where->zip, &count) : where->listed;
    return where->index = bn_path_index_create(paths, count);
}

/* A name may or may not have escapes such as %20, so it has two spellings. */
static bn_path_match search(place *where, const char *const spellings[2]) {
    bn_path_match match = {0};
    for (int i = 0; i < 2 && !match.path; i++)
        if (holds(where, spellings[i])) match.path = spellings[i];
    for (int i = 0; i < 2 && !match.path; i++)
        match = bn_path_index_find(index_of(where), spellings[i]);
    for (int i = 0; i < 2 && !match.path; i++)
        match = bn_path_index_find_converted(index_of(where), spellings[i]);
    return match.path && holds(where, match.path) ? match : (bn_path_match){0};
}

/* Returns, for free(), its path in *where; or NULL, and why not. */
static char *locate(bn_files *files, const char *name, place **where, bn_error *err) {
    g_autofree char *unescaped = bn_strdup(name);
    bn_path_unescape(unescaped);
    g_autofree char *decoded = bn_path_resolve(bn_files_main_path(files), unescaped);
    g_autofree char *plain = bn_path_resolve(bn_files_main_path(files), name);
    const char *const spellings[2] = {decoded, plain};
    bn_path_match own =
        bn_path_is_url(name) ? (bn_path_match){0} : search(&files->beside, spellings);
    *where = own.path && !own.has_rival ? &files->beside : &files->added;
    bn_path_match match = *where == &files->beside ? own : search(*where, spellings);
    if (match.path) return bn_strdup(match.path);

    if (own.has_rival)
        bn_error_set(err, "several files could be meant; give its exact path");
    else if (bn_path_is_url(name))
        bn_error_set(err, "it is a URL, and Bounce fetches none");
    else if (!files->beside.zip && !files->beside.folder)
        bn_error_set(err, "it was not uploaded; put the scene and its files in one zip");
    else
        bn_error_set(err, "it is not in the %s", files->beside.zip ? "zip" : "scene's folder");
    err->kind = BN_ERR_MISSING;
    return NULL;
}

bool bn_files_has(bn_files *files, const char *name) {
    g_autofree char *path = locate(files, name, &(place *){NULL}, &(bn_error){0});
    return path != NULL;
}

const bn_blob *bn_files_find(bn_files *files, const char *name, bn_error *err) {
    place *where = NULL;
    g_autofree char *path = locate(files, name, &where, err);
    return path ? open_in(files, where, path, err) : NULL;
}

bool bn_files_bundle(const bn_files *files, const char *path, bn_error *err) {
    if (files->beside.zip || files->opened.count == 1) return true;
    return bn_zip_write(path, files->opened.items, files->opened.count, err);
}
