#include "services/gateway/workspace/registry.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/gateway/workspace/opening.h"
#include "services/gateway/workspace/private.h"
#include "services/gateway/workspace/saving.h"
#include "services/gateway/workspace/thumbnail.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

struct bn_workspaces {
    bn_workspace_context context;
    pthread_mutex_t lock;
    GTree *by_name;
    uint32_t listed; /* Those that are not passing. */
};

static void release(void *workspace) { bn_workspace_release(workspace); }
static int compare_names(const void *a, const void *b, void *context) { return strcmp(a, b); }

static void on_audience(void *renderer, const Bn__Audience *audience) {
    bn_renderer_set_audience(renderer, audience);
}

static bool check_name(const char *name, bn_error *err) {
    if (strlen(name) > BN_WORKSPACE_NAME_BYTES)
        return bn_fail(err, "a workspace's name must have at most %d bytes",
                       BN_WORKSPACE_NAME_BYTES);
    return bn_file_name_check(name, err);
}

/* Needs the lock. */
static bool check_room(const bn_workspaces *all, const char *name, bool is_listed, bn_error *err) {
    uint32_t max = all->context.config.max_workspaces;
    if (g_tree_lookup(all->by_name, name))
        return bn_refuse(err, BN_ERR_STALE, "there is a workspace called '%s' already", name);
    return !is_listed || all->listed < max ||
           bn_refuse(err, BN_ERR_CONFLICT,
                     "the limit of %u workspaces is reached: delete one that is not in use, or "
                     "raise --max-workspaces",
                     max);
}

/* Needs the lock, once others can reach the registry. */
static void insert(bn_workspaces *all, bn_workspace *workspace) {
    g_tree_insert(all->by_name, workspace->name.text, bn_workspace_retain(workspace));
    all->listed += workspace->kind != BN_WORKSPACE_PASSING;
    all->context.version += workspace->kind != BN_WORKSPACE_PASSING;
}

static bool load_one(bn_workspaces *all, const char *name, bn_error *err) {
    if (!check_name(name, err) || g_tree_lookup(all->by_name, name)) return true;
    g_autoptr(bn_workspace) workspace =
        bn_workspace_create(&all->context, name, BN_WORKSPACE_STORED);
    if (!bn_workspace_load(workspace, err)) return false;
    insert(all, workspace);
    return true;
}

static bool load_all(bn_workspaces *all, bn_error *err) {
    const bn_workspaces_config *config = &all->context.config;
    g_autoptr(GPtrArray) files = bn_folder_names(config->folder, BN_WORKSPACES_FOLDER, err);
    for (guint i = 0; files && i < files->len; i++) {
        char *name = files->pdata[i];
        if (!g_str_has_suffix(name, ".json")) continue;
        *strrchr(name, '.') = 0;
        if (!load_one(all, name, err)) return false;
    }
    return files && load_one(all, config->permanent, err);
}

bn_workspaces *bn_workspaces_create(const bn_workspaces_config *config, bn_error *err) {
    bn_workspaces *all = bn_alloc(1, sizeof *all);
    bn_streams_config streams = {config->max_viewers, on_audience, config->renderer};
    *all = (bn_workspaces){.context = {.config = *config,
                                       .streams = bn_streams_create(&streams),
                                       .loaders = BN_THREADS_INITIALIZER,
                                       .next_epoch = config->first_epoch,
                                       .version = config->first_epoch,
                                       .unsaved_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                       .requests_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)},
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .by_name = g_tree_new_full(compare_names, NULL, NULL, release)};
    if (load_all(all, err)) return all;
    bn_workspaces_stop(all);
    bn_workspaces_destroy(all);
    return NULL;
}

void bn_workspaces_stop(bn_workspaces *workspaces) { bn_streams_stop(workspaces->context.streams); }

void bn_workspaces_destroy(bn_workspaces *workspaces) {
    if (!workspaces) return;
    bn_threads_wait(&workspaces->context.loaders);
    bn_workspaces_save(workspaces);
    g_tree_destroy(workspaces->by_name);
    bn_streams_destroy(workspaces->context.streams);
    close(workspaces->context.unsaved_fd);
    close(workspaces->context.requests_fd);
    free(workspaces);
}

/* Finding. */

static bn_workspace *find_any(bn_workspaces *all, const char *name) {
    BN_LOCKED(&all->lock);
    bn_workspace *workspace = g_tree_lookup(all->by_name, name);
    return workspace ? bn_workspace_retain(workspace) : NULL;
}

bn_workspace *bn_workspaces_find(bn_workspaces *workspaces, const char *name, bn_error *err) {
    g_autoptr(bn_workspace) workspace = find_any(workspaces, name);
    if (workspace && workspace->kind != BN_WORKSPACE_PASSING) return g_steal_pointer(&workspace);
    bn_error_raise(err, BN_ERR_MISSING, "there is no workspace called '%.100s': create it first",
                   name);
    return NULL;
}

static gboolean add_if_listed(gpointer name, gpointer workspace, gpointer list) {
    if (bn_workspace_kind_of(workspace) != BN_WORKSPACE_PASSING)
        g_ptr_array_add(list, bn_workspace_retain(workspace));
    return false;
}

GPtrArray *bn_workspaces_list(bn_workspaces *workspaces) {
    GPtrArray *list = g_ptr_array_new_with_free_func(release);
    BN_LOCKED(&workspaces->lock);
    g_tree_foreach(workspaces->by_name, add_if_listed, list);
    return list;
}

uint64_t bn_workspaces_version(bn_workspaces *workspaces) { return workspaces->context.version; }

uint32_t bn_workspaces_max(const bn_workspaces *workspaces) {
    return workspaces->context.config.max_workspaces;
}

bn_streams *bn_workspaces_streams(const bn_workspaces *workspaces) {
    return workspaces->context.streams;
}

atomic_uint_fast64_t *bn_workspaces_epochs(bn_workspaces *workspaces) {
    return &workspaces->context.next_epoch;
}

int bn_workspaces_unsaved_fd(const bn_workspaces *workspaces) {
    return workspaces->context.unsaved_fd;
}

int bn_workspaces_requests_fd(const bn_workspaces *workspaces) {
    return workspaces->context.requests_fd;
}

/* Adding and removing. */

static bool has_room(bn_workspaces *all, const char *name, bn_error *err) {
    BN_LOCKED(&all->lock);
    return check_room(all, name, true, err);
}

static bool insert_if_room(bn_workspaces *all, bn_workspace *workspace, bn_error *err) {
    BN_LOCKED(&all->lock);
    if (!check_room(all, workspace->name.text, workspace->kind != BN_WORKSPACE_PASSING, err))
        return false;
    insert(all, workspace);
    return true;
}

static void start_like(bn_workspace *workspace, bn_workspace *other, const char *scene_id) {
    BN_LOCKED(&other->lock);
    workspace->now.settings = other->now.settings;
    if (!other->now.has_camera || strcmp(other->now.scene_id.text, scene_id) != 0) return;
    bn_kept_camera camera = bn_workspace_kept_camera(other);
    camera.is_set = true;
    workspace->now.scene_id = other->now.scene_id;
    bn_workspace_set_kept_camera(workspace, &camera);
}

bn_workspace *bn_workspaces_add(bn_workspaces *workspaces, const bn_workspace_plan *plan,
                                bn_error *err) {
    if (!check_name(plan->name, err) || !has_room(workspaces, plan->name, err)) return NULL;
    /* The scene is made ready first, so that nobody finds a workspace that is not to be. */
    g_autoptr(bn_project) project =
        bn_projects_get(workspaces->context.config.projects, plan->scene_id);
    g_autoptr(bn_edited_scene) scene =
        bn_project_scene(project, plan->option ? plan->option : BN_MAIN_OPTION, NULL, err);
    if (scene && !scene->model) *err = scene->problem;
    if (!scene || !scene->model) return NULL;

    g_autoptr(bn_workspace) workspace =
        bn_workspace_create(&workspaces->context, plan->name,
                            plan->temporary ? BN_WORKSPACE_TEMPORARY : BN_WORKSPACE_STORED);
    if (plan->like) start_like(workspace, plan->like, plan->scene_id);
    if (!insert_if_room(workspaces, workspace, err)) return NULL;
    if (bn_workspace_open(workspace, plan->scene_id, plan->option, err))
        return g_steal_pointer(&workspace);
    bn_workspaces_remove(workspaces, workspace, &(bn_error){0});
    return NULL;
}

bn_workspace *bn_workspaces_add_passing(bn_workspaces *workspaces, const char *name,
                                        bn_edited_scene *scene, const bn_viewpoint *camera,
                                        const bn_settings *settings, float weight, bn_error *err) {
    g_autoptr(bn_workspace) workspace =
        bn_workspace_create(&workspaces->context, name, BN_WORKSPACE_PASSING);
    workspace->weight = weight;
    workspace->now.scene_id = scene->scene_id;
    workspace->now.option = scene->option;
    workspace->now.settings = *settings;
    workspace->now.awake = true;
    bn_workspace_set_kept_camera(workspace, &(bn_kept_camera){true, *camera, BN_IDENTITY});
    bn_workspace_set_scene(workspace, NULL, scene);
    if (!insert_if_room(workspaces, workspace, err)) return NULL;
    BN_LOCKED(&workspace->lock);
    bn_workspace_restart(workspace);
    bn_workspace_publish(workspace);
    return g_steal_pointer(&workspace);
}

static void close_workspace(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);

    workspace->closed = true;
    workspace->choice++;
    bn_workspace_set_awake(workspace, false);
    bn_workspace_set_scene(workspace, NULL, NULL);
    bn_workspace_publish(workspace);
    bn_stream_close(workspace->stream);
    Bn__Audience nobody = BN__AUDIENCE__INIT;
    nobody.workspace = workspace->name.text;
    bn_renderer_set_audience(bn_workspace_renderer(workspace), &nobody);
}

bool bn_workspaces_remove(bn_workspaces *workspaces, bn_workspace *workspace, bn_error *err) {
    const bn_workspaces_config *config = &workspaces->context.config;
    const char *name = workspace->name.text;
    if (strcmp(name, config->permanent) == 0)
        return bn_refuse(err, BN_ERR_CONFLICT, "the workspace '%s' cannot be deleted", name);
    bn_workspace_leave_camera(workspace);
    BN_LOCKED(&workspace->saving);
    g_autoptr(bn_workspace) present = find_any(workspaces, name);
    if (present != workspace) return true;
    g_autofree char *file = bn_workspace_file(name);
    if (workspace->kind == BN_WORKSPACE_STORED && !bn_folder_remove(config->folder, file, err))
        return false;
    close_workspace(workspace);
    pthread_mutex_lock(&workspaces->lock);
    workspaces->listed -= workspace->kind != BN_WORKSPACE_PASSING;
    workspaces->context.version += workspace->kind != BN_WORKSPACE_PASSING;
    g_tree_remove(workspaces->by_name, name);
    pthread_mutex_unlock(&workspaces->lock);
    return true;
}

/* What concerns them all. */

static void release_scene(void *scene) { bn_edited_scene_release(scene); }

void bn_workspaces_follow(bn_workspaces *workspaces, bn_project *project) {
    g_autoptr(GHashTable) scenes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_scene);
    g_autoptr(GPtrArray) list = bn_workspaces_list(workspaces);
    for (guint i = 0; i < list->len; i++) bn_workspace_follow(list->pdata[i], project, scenes);
}

void bn_workspaces_deliver(bn_workspaces *workspaces, const Bn__Frame *frame) {
    g_autoptr(bn_workspace) workspace =
        frame->workspace ? find_any(workspaces, frame->workspace) : NULL;
    if (workspace) bn_stream_publish(workspace->stream, frame);
}

bool bn_workspaces_observe(bn_workspaces *workspaces, const Bn__Status *status) {
    g_autoptr(GPtrArray) list = bn_workspaces_list(workspaces);
    bool busy = false;
    for (guint i = 0; i < list->len; i++) {
        g_auto(bn_progress) progress = bn_progress_by(list->pdata[i], status);
        busy |= progress.phase < BN_CONVERGED;
        if (progress.shown && (progress.phase == BN_FAILED || progress.phase == BN_CONVERGED))
            bn_workspace_note_outcome(list->pdata[i], progress.phase == BN_FAILED);
    }
    return busy && !workspaces->context.config.stills_only;
}

void bn_workspaces_save(bn_workspaces *workspaces) {
    eventfd_read(workspaces->context.unsaved_fd, &(eventfd_t){0});
    g_autoptr(GPtrArray) list = bn_workspaces_list(workspaces);
    for (guint i = 0; i < list->len; i++) bn_workspace_save(list->pdata[i]);
}

void bn_workspaces_tend(bn_workspaces *workspaces) {
    const bn_workspaces_config *config = &workspaces->context.config;
    g_autoptr(GPtrArray) list = bn_workspaces_list(workspaces);
    Bn__Status *status = bn_renderer_status(config->renderer, 0, &(bn_error){0});
    for (guint i = 0; i < list->len; i++) {
        bn_workspace *workspace = list->pdata[i];
        g_auto(bn_progress) progress = bn_progress_by(workspace, status);
        bn_thumbnail_update(workspace, &progress);
        /* A viewer's stream asks too, and so has a load that failed tried again. */
        if (bn_stream_viewers(workspace->stream)) bn_workspace_wake(workspace);
        if (list->len > 1 && bn_workspace_sleep(workspace, config->sleep_after_s) &&
            workspace->kind == BN_WORKSPACE_TEMPORARY)
            bn_workspaces_remove(workspaces, workspace, &(bn_error){0});
    }
    bn_message_free(status);
}

void bn_workspaces_set_usual_request(bn_workspaces *workspaces, uint32_t workers, bool for_all) {
    workspaces->context.requests_are_moot = for_all;
    if (atomic_exchange(&workspaces->context.usual_request, workers) == workers) return;
    g_autoptr(GPtrArray) list = bn_workspaces_list(workspaces);
    for (guint i = 0; i < list->len; i++) {
        bn_workspace *workspace = list->pdata[i];
        BN_LOCKED(&workspace->lock);
        bn_workspace_publish(workspace);
    }
}
