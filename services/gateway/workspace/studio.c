#include "services/gateway/workspace/studio.h"

#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"
#include "shared/base/log.h"
#include "shared/base/message.h"

static bool same_text(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

static bool same_import(const json_t *a, const json_t *b) {
    const char *first[BN_MAX_IMPORT_FLAGS], *second[BN_MAX_IMPORT_FLAGS];
    bn_edits_import_flags(a, first);
    bn_edits_import_flags(b, second);
    size_t i = 0;
    while (first[i] && same_text(first[i], second[i])) i++;
    return !first[i] && !second[i];
}

static bool same_bounds(const bn_compiled *a, const bn_compiled *b) {
    return bn_message_equal(a->manifest->bounds_min, b->manifest->bounds_min) &&
           bn_message_equal(a->manifest->bounds_max, b->manifest->bounds_max);
}

/* Replaces *part. Sets *imported if the cache did not have it. */
static bool compile(bn_studio *studio, bn_item item, const json_t *edits, bn_compiled **part,
                    bool *imported, bn_error *err) {
    bn_compiled_release(*part);
    *part = bn_library_cached(&studio->library, item, edits);
    if (*part) return true;
    *part = bn_library_rebuild(&studio->library, item, edits, err);
    *imported |= *part != NULL;
    studio->sweep_due = true;
    studio->library_revision++;
    return *part;
}

static bool compile_model(bn_studio *studio, bn_project *project, bool *imported, bn_error *err) {
    bn_item item = {BN_SCENES, project->name};
    return compile(studio, item, project->edits, &project->model, imported, err);
}

/* A map that is gone is no reason not to show the scene. */
static void compile_map(bn_studio *studio, bn_project *project, bool *imported) {
    bn_item item = {BN_ENVIRONMENTS, bn_edits_environment_map(project->edits)};
    bn_compiled_release(project->map);
    project->map = NULL;
    project->problem.text[0] = 0;
    bn_error err;
    if (item.name && !(bn_library_has(&studio->library, item, &err) &&
                       compile(studio, item, NULL, &project->map, imported, &err)))
        bn_error_set(&project->problem, "the environment map is left out: %s", err.text);
}

static json_t *first_camera(const bn_project *project) {
    return project->model ? bn_camera_json(project->model->manifest->cameras[0]) : NULL;
}

/* Shows the project through the camera that was saved with it. */
static void present(bn_studio *studio, const bn_project *project) {
    json_t *saved = bn_project_load_camera(&studio->library, project->name);
    json_t *camera = saved ? saved : first_camera(project);
    bn_workspace_set_project(studio->workspace,
                             &(bn_project_change){project, camera, .camera_is_own = saved});
    json_decref(camera);
    studio->library_revision++;
}

/* Brings the project on show up to date with its files, keeping the camera. */
static bool refresh(bn_studio *studio, bn_error *err) {
    bn_workspace_state now = bn_workspace_read(studio->workspace);
    bn_project project = bn_project_copy(&now.project);
    bn_project_change change = {&project};
    bool ok = compile_model(studio, &project, &change.reload, err);
    if (ok) {
        compile_map(studio, &project, &change.reload);
        bool replaced =
            now.project.model && !bn_message_equal(&now.project.model->ref, &project.model->ref);
        change.camera_is_own = replaced;
        if (!now.camera) change.camera = first_camera(&project);
    } else {
        bn_error_set(&project.problem, "'%s' can no longer be imported: %s", project.name,
                     err->text);
        bn_log("%s", project.problem.text);
    }
    bn_workspace_set_project(studio->workspace, &change);
    json_decref(change.camera);
    bn_project_clear(&project);
    bn_workspace_state_clear(&now);
    return ok;
}

static bool is_on_show(bn_studio *studio, bn_item item) {
    bn_workspace_state now = bn_workspace_read(studio->workspace);
    const char *map = now.project.edits ? bn_edits_environment_map(now.project.edits) : NULL;
    bool shown = same_text(item.name, item.kind == BN_SCENES ? now.project.name : map);
    bn_workspace_state_clear(&now);
    return shown;
}

static bool switch_to(bn_studio *studio, const char *name, bn_error *err) {
    bn_project project = bn_project_load(&studio->library, name);
    bool imported = false;
    bool ok = compile_model(studio, &project, &imported, err);
    if (ok) {
        compile_map(studio, &project, &imported);
        bn_saver_save(studio->saver, studio->workspace); /* The camera that is being left. */
        present(studio, &project);
        bn_log_info("showing '%s'", name);
    }
    bn_project_clear(&project);
    return ok;
}

bool bn_studio_show(bn_studio *studio, const char *name, bn_error *err) {
    bn_item item = {BN_SCENES, name};
    pthread_mutex_lock(&studio->changing);
    bool ok = bn_library_has(&studio->library, item, err) &&
              (is_on_show(studio, item) ? refresh(studio, err) : switch_to(studio, name, err));
    if (ok) bn_saver_save(studio->saver, studio->workspace);
    pthread_mutex_unlock(&studio->changing);
    return ok;
}

bool bn_studio_restore(bn_studio *studio, const char *name) {
    const bn_library *library = &studio->library;
    bn_error err;
    if (!bn_library_has(library, (bn_item){BN_SCENES, name}, &err)) {
        bn_log("showing the demo, since %s", err.text);
        name = BN_DEMO;
    }
    bn_project project = bn_project_load(library, name);
    bn_item map = {BN_ENVIRONMENTS, bn_edits_environment_map(project.edits)};
    if (map.name && bn_library_has(library, map, &err))
        project.map = bn_library_cached(library, map, NULL);
    if (!map.name || project.map)
        project.model = bn_library_cached(library, (bn_item){BN_SCENES, name}, project.edits);
    present(studio, &project);
    bool complete = project.model;
    bn_project_clear(&project);
    return complete;
}

void bn_studio_repair(bn_studio *studio) {
    pthread_mutex_lock(&studio->changing);
    refresh(studio, &(bn_error){0});
    pthread_mutex_unlock(&studio->changing);
}

bool bn_studio_check_name(const char *name, bn_error *err) {
    return bn_file_name_check(name, err) &&
           (strchr(name, '.') ||
            bn_fail(err, "the name '%s' must end in the file's extension, such as .glb", name));
}

/* `path` is NULL for an upload. */
static bool add(bn_studio *studio, bn_candidate *candidate, const char *path, bn_error *err) {
    const bn_library *library = &studio->library;
    bn_item item = candidate->item;
    bn_project stored = {0};
    if (item.kind == BN_SCENES) stored = bn_project_load(library, item.name);
    pthread_rwlock_rdlock(&studio->adding);
    bool ok = path ? bn_library_try_file(library, path, stored.edits, candidate, err)
                   : bn_library_try_upload(library, stored.edits, candidate, err);
    if (ok) {
        pthread_mutex_lock(&studio->changing);
        ok = bn_library_enter(library, candidate, err) &&
             (!is_on_show(studio, item) || refresh(studio, err));
        studio->library_revision++;
        pthread_mutex_unlock(&studio->changing);
    }
    pthread_rwlock_unlock(&studio->adding);
    studio->sweep_due = true;
    bn_project_clear(&stored);
    return ok;
}

json_t *bn_studio_add_upload(bn_studio *studio, bn_item item, bn_spool *file, bn_error *err) {
    if (!bn_studio_check_name(item.name, err)) return NULL;
    bn_candidate candidate = {item, file};
    json_t *report = add(studio, &candidate, NULL, err) ? json_incref(candidate.report) : NULL;
    if (report)
        bn_log_info("'%s' entered the library", item.name);
    else
        bn_log_info("'%s' was refused: %s", item.name, err->text);
    bn_candidate_clear(&candidate);
    return report;
}

bool bn_studio_add_file(bn_studio *studio, const char *name, const char *path, bn_error *err) {
    bn_spool *copy = bn_spool_create(studio->library.folder->incoming, err);
    bn_candidate candidate = {{BN_SCENES, name}, copy};
    bool ok = copy && add(studio, &candidate, path, err);
    bn_candidate_clear(&candidate);
    bn_spool_destroy(copy);
    return ok;
}

bool bn_studio_remove(bn_studio *studio, bn_item item, bn_error *err) {
    pthread_mutex_lock(&studio->changing);
    bool ok = bn_library_has(&studio->library, item, err) &&
              (!is_on_show(studio, item) ||
               bn_refuse(err, BN_ERR_CONFLICT, "'%s' is on show: choose another before deleting it",
                         item.name)) &&
              bn_library_remove(&studio->library, item, err);
    studio->library_revision += ok;
    studio->sweep_due = true;
    pthread_mutex_unlock(&studio->changing);
    return ok;
}

bn_project bn_studio_begin(bn_studio *studio) {
    pthread_mutex_lock(&studio->changing);
    bn_workspace_state now = bn_workspace_read(studio->workspace);
    bn_project project = bn_project_copy(&now.project);
    bn_workspace_state_clear(&now);
    return project;
}

void bn_studio_abandon(bn_studio *studio, bn_project *project) {
    bn_project_clear(project);
    pthread_mutex_unlock(&studio->changing);
}

bool bn_studio_commit(bn_studio *studio, bn_project *project, bn_workspace_state *after,
                      bn_error *err) {
    bn_workspace_state before = bn_workspace_read(studio->workspace);
    const bn_project *old = &before.project;
    bool imported = false;
    bool remodel = !same_import(old->edits, project->edits);
    bool remap =
        !same_text(bn_edits_environment_map(old->edits), bn_edits_environment_map(project->edits));
    bool ok = !remodel || compile_model(studio, project, &imported, err);
    if (ok && project->model && (remodel || remap)) compile_map(studio, project, &imported);
    ok = ok && bn_project_save(&studio->library, project, err);
    if (ok) {
        /* In another unit, or with another axis up, the old camera looks at nothing. */
        bool moved = remodel && (!old->model || !same_bounds(old->model, project->model));
        json_t *camera = moved ? first_camera(project) : NULL;
        bn_workspace_set_project(studio->workspace,
                                 &(bn_project_change){project, camera, .camera_is_own = moved});
        json_decref(camera);
        *after = bn_workspace_read(studio->workspace);
    }
    bn_workspace_state_clear(&before);
    bn_studio_abandon(studio, project);
    return ok;
}

void bn_studio_sweep(bn_studio *studio, void (*mark_others)(void *context, json_t *used),
                     void *context) {
    if (!studio->sweep_due || pthread_rwlock_trywrlock(&studio->adding) != 0) return;
    if (pthread_mutex_trylock(&studio->changing) == 0) {
        studio->sweep_due = false;
        json_t *used = json_object();
        bn_workspace_state now = bn_workspace_read(studio->workspace);
        bn_compiled_mark(now.project.model, used);
        bn_compiled_mark(now.project.map, used);
        bn_workspace_state_clear(&now);
        bn_library_mark(&studio->library, used);
        mark_others(context, used);
        bn_cache_sweep(studio->library.folder->cache, used);
        json_decref(used);
        pthread_mutex_unlock(&studio->changing);
    }
    pthread_rwlock_unlock(&studio->adding);
}
