#include "services/gateway/library/library.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/library/importer.h"
#include "shared/base/memory.h"
#include "shared/base/version.h"
#include "shared/scene/scene.h"

#define ORIGINAL "original"
#define RECORD "compiled.json"

static const char *const KIND_FOLDERS[] = {"scenes", "environments"};
static const char *const KIND_NOUNS[] = {"scene", "environment map"};

static bool is_scene_called(bn_item item, const char *name) {
    return item.kind == BN_SCENES && name && strcmp(item.name, name) == 0;
}

char *bn_library_path(const bn_library *library, bn_item item, const char *file) {
    return bn_format("%s/%s/%s%s%s", library->folder->path, KIND_FOLDERS[item.kind], item.name,
                     file ? "/" : "", file ? file : "");
}

static char *original_path(const bn_library *library, bn_item item) {
    if (is_scene_called(item, library->borrowed_name)) return bn_strdup(library->borrowed_path);
    return bn_library_path(library, item, ORIGINAL);
}

/* The demo has no original, and leaves *info zeroed. */
static bool stat_original(const bn_library *library, bn_item item, struct stat *info) {
    *info = (struct stat){0};
    if (is_scene_called(item, BN_DEMO)) return true;
    char *path = original_path(library, item);
    /* If a borrowed file is absent, the importer says so better. */
    bool found = stat(path, info) == 0 || is_scene_called(item, library->borrowed_name);
    free(path);
    return found;
}

bool bn_library_has(const bn_library *library, bn_item item, bn_error *err) {
    struct stat info;
    if (!bn_file_name_check(item.name, err)) return false;
    return stat_original(library, item, &info) ||
           bn_refuse(err, BN_ERR_MISSING, "the library has no %s called '%s': upload it first",
                     KIND_NOUNS[item.kind], item.name);
}

int bn_library_open_original(const bn_library *library, bn_item item, bn_error *err) {
    if (!bn_library_has(library, item, err)) return -1;
    char *path = original_path(library, item);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && is_scene_called(item, BN_DEMO))
        bn_error_raise(err, BN_ERR_MISSING, "the demo is built in, and has no file to download");
    else if (fd < 0)
        bn_error_raise(err, BN_ERR_UNAVAILABLE, "read %s: %s", path, strerror(errno));
    free(path);
    return fd;
}

bool bn_library_remove(const bn_library *library, bn_item item, bn_error *err) {
    if (!bn_library_has(library, item, err)) return false;
    if (is_scene_called(item, BN_DEMO))
        return bn_refuse(err, BN_ERR_CONFLICT, "the demo is built in, and cannot be deleted");
    /* A rename first, so that a crash leaves all of the item or none. */
    char *path = bn_library_path(library, item, NULL);
    char *trash = bn_spool_path(library->folder->incoming);
    bool ok = bn_folder_create(library->folder->incoming, err) &&
              (rename(path, trash) == 0 || bn_fail_system(err, "delete '%s'", item.name));
    if (ok) bn_folder_sync_parent(path);
    bn_path_remove(trash);
    free(trash);
    free(path);
    return ok;
}

/* Records: which import of which original lies in the cache. */

/* The importer's flags that decide its output. */
static json_t *recipe_of(const bn_library *library, bn_item item, const json_t *edits) {
    json_t *recipe = json_array();
    const char *flags[BN_MAX_IMPORT_FLAGS] = {"--environment"};
    if (item.kind == BN_SCENES) bn_edits_import_flags(edits, flags);
    for (const char **flag = flags; *flag; flag++)
        json_array_append_new(recipe, json_string(*flag));
    if (library->memory_mb)
        json_array_append_new(recipe, json_sprintf("--memory-mb=%u", library->memory_mb));
    return recipe;
}

/* Differs whenever the compiled item could. */
static json_t *source_of(const bn_library *library, bn_item item, json_t *recipe) {
    struct stat info;
    stat_original(library, item, &info);
    return json_pack("[si III O]", BN_VERSION, BN_SCENE_FORMAT, (json_int_t)info.st_size,
                     (json_int_t)info.st_mtim.tv_sec, (json_int_t)info.st_mtim.tv_nsec, recipe);
}

static json_t *load_record(const bn_library *library, bn_item item) {
    char *path = bn_library_path(library, item, RECORD);
    json_t *record = json_load_file(path, 0, NULL);
    free(path);
    return record;
}

/* A failure costs only another import. */
static void save_record(const bn_library *library, bn_item item, json_t *recipe, json_t *report) {
    json_t *source = source_of(library, item, recipe);
    json_t *record = json_pack("{so sO}", "source", source, "report", report);
    char *path = bn_library_path(library, item, RECORD);
    if (!bn_document_save(path, record, &(bn_error){0})) unlink(path);
    free(path);
    json_decref(record);
}

bn_compiled *bn_library_cached(const bn_library *library, bn_item item, const json_t *edits) {
    json_t *record = load_record(library, item), *recipe = recipe_of(library, item, edits);
    json_t *source = source_of(library, item, recipe);
    bn_compiled *compiled = NULL;
    if (json_equal(json_object_get(record, "source"), source))
        compiled =
            bn_compiled_open_verified(library->folder->cache, json_object_get(record, "report"),
                                      item.kind == BN_SCENES, &(bn_error){0});
    json_decref(source);
    json_decref(recipe);
    json_decref(record);
    return compiled;
}

/* Importing. */

/* Paths need not be UTF-8. */
static void add_argument(json_t *arguments, const char *flag, const char *value) {
    char *text = bn_format("%s%s", flag, value);
    json_array_append_new(arguments, json_string_nocheck(text));
    free(text);
}

typedef struct {
    const char *path;
    bool is_ours;       /* In the data folder, where its neighbours are none of its business. */
    const char *bundle; /* Optional. */
} import_file;

static json_t *import(const bn_library *library, bn_item item, json_t *recipe, import_file file,
                      bn_error *err) {
    if (!bn_folder_create(library->folder->cache, err)) return NULL;
    json_t *arguments = json_copy(recipe);
    add_argument(arguments, "--store=", library->folder->cache);
    if (library->temporary) add_argument(arguments, "--temporary", "");
    if (file.is_ours) add_argument(arguments, "--name=", item.name);
    if (file.is_ours) add_argument(arguments, "--isolated", "");
    if (file.bundle) add_argument(arguments, "--bundle=", file.bundle);
    add_argument(arguments, "--", "");
    add_argument(arguments, "", file.path);
    json_t *report = bn_importer_run(arguments, library->stop_fd, err);
    json_decref(arguments);
    return report;
}

bn_compiled *bn_library_rebuild(const bn_library *library, bn_item item, const json_t *edits,
                                bn_error *err) {
    if (!bn_library_has(library, item, err)) return NULL;
    char *path = original_path(library, item);
    import_file file = {path, .is_ours = !is_scene_called(item, library->borrowed_name)};
    if (is_scene_called(item, BN_DEMO)) file = (import_file){BN_DEMO};
    json_t *recipe = recipe_of(library, item, edits);
    bn_compiled *compiled = NULL;
    /* The importer trusts blobs that it finds; verifying removes any that were damaged. */
    for (int attempt = 0; attempt < 3 && !compiled; attempt++) {
        json_t *report = import(library, item, recipe, file, err);
        if (!report) break;
        compiled =
            bn_compiled_open_verified(library->folder->cache, report, item.kind == BN_SCENES, err);
        if (!compiled) err->kind = BN_ERR_NOT_IMPORTED;
        json_decref(report);
    }
    if (compiled) save_record(library, item, recipe, compiled->report);
    json_decref(recipe);
    free(path);
    return compiled;
}

static bool try_candidate(const bn_library *library, import_file file, const json_t *edits,
                          bn_candidate *candidate, bn_error *err) {
    bn_item item = candidate->item;
    candidate->recipe = recipe_of(library, item, edits);
    candidate->report = import(library, item, candidate->recipe, file, err);
    return candidate->report;
}

bool bn_library_try_upload(const bn_library *library, const json_t *edits, bn_candidate *candidate,
                           bn_error *err) {
    import_file file = {candidate->original->path, .is_ours = true};
    return try_candidate(library, file, edits, candidate, err) &&
           bn_spool_sync(candidate->original, err);
}

bool bn_library_try_file(const bn_library *library, const char *path, const json_t *edits,
                         bn_candidate *candidate, bn_error *err) {
    char *bundle = bn_spool_path(library->folder->incoming);
    bool ok = try_candidate(library, (import_file){path, .bundle = bundle}, edits, candidate, err);
    const char *whole = access(bundle, F_OK) == 0 ? bundle : path;
    ok = ok && bn_spool_append_file(candidate->original, whole, 0, err) &&
         bn_spool_sync(candidate->original, err);
    unlink(bundle);
    free(bundle);
    return ok;
}

bool bn_library_enter(const bn_library *library, bn_candidate *candidate, bn_error *err) {
    char *folder = bn_library_path(library, candidate->item, NULL);
    char *path = bn_library_path(library, candidate->item, ORIGINAL);
    bool ok = bn_folder_create(folder, err) && bn_spool_publish(candidate->original, path, err);
    if (ok) {
        bn_folder_sync_parent(folder);
        save_record(library, candidate->item, candidate->recipe, candidate->report);
    }
    free(path);
    free(folder);
    return ok;
}

void bn_candidate_clear(bn_candidate *candidate) {
    json_decref(candidate->recipe);
    json_decref(candidate->report);
}

/* Walking over the items. */

typedef struct {
    const bn_library *library;
    bn_item_kind kind;
    void (*visit)(const bn_library *library, bn_item item, json_t *report, json_t *out);
    json_t *out;
} walk;

static void visit_item(const walk *self, const char *name) {
    bn_item item = {self->kind, name};
    if (!bn_library_has(self->library, item, &(bn_error){0})) return;
    json_t *record = load_record(self->library, item);
    self->visit(self->library, item, json_object_get(record, "report"), self->out);
    json_decref(record);
}

static void visit_entry(void *context, const char *name) {
    if (strcmp(name, BN_DEMO) != 0) visit_item(context, name);
}

static void walk_kind(walk *self) {
    char *path = bn_format("%s/%s", self->library->folder->path, KIND_FOLDERS[self->kind]);
    visit_item(self, BN_DEMO);
    bn_folder_list(path, visit_entry, self);
    free(path);
}

static void list_item(const bn_library *library, bn_item item, json_t *report, json_t *list) {
    struct stat info;
    stat_original(library, item, &info);
    json_t *entry = json_pack("{ss sI}", "name", item.name, "bytes", (json_int_t)info.st_size);
    json_t *triangles = json_object_get(report, "triangles");
    if (item.kind == BN_SCENES)
        json_object_set(entry, "triangles", triangles ? triangles : json_null());
    json_array_append_new(list, entry);
}

json_t *bn_library_list(const bn_library *library, bn_item_kind kind) {
    json_t *list = json_array();
    walk_kind(&(walk){library, kind, list_item, list});
    return list;
}

static void mark_item(const bn_library *library, bn_item item, json_t *report, json_t *used) {
    bn_compiled *compiled =
        bn_compiled_open(library->folder->cache, report, item.kind == BN_SCENES, &(bn_error){0});
    bn_compiled_mark(compiled, used);
    bn_compiled_release(compiled);
}

void bn_library_mark(const bn_library *library, json_t *used) {
    walk_kind(&(walk){library, BN_SCENES, mark_item, used});
    walk_kind(&(walk){library, BN_ENVIRONMENTS, mark_item, used});
}
