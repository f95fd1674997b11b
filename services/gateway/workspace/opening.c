#include "services/gateway/workspace/opening.h"

#include "services/gateway/base/deadline.h"
#include "services/gateway/workspace/kept_camera.h"
#include "services/gateway/workspace/saving.h"
#include "shared/base/log.h"
#include "shared/base/message.h"

static const double RETRY_S = 2; /* After a load has failed for a cause that may pass. */

/* The functions up to the next comment need the lock. */

static bool is_other_model(const bn_edited_scene *a, const bn_edited_scene *b) {
    return g_str_equal(a->revision.text, b->revision.text) &&
           !bn_json_same(json_object_get(a->design.placement, "model"),
                         json_object_get(b->design.placement, "model"));
}

/* The designer's camera follows the model, and the file's is taken from the file. */
static void aim_at(bn_workspace *workspace, const bn_edited_scene *scene) {
    bn_workspace_state *now = &workspace->now;
    const bn_edited_scene *last = now->scene && now->scene->model ? now->scene : NULL;
    if (last && last->model == scene->model) return;
    bn_kept_camera camera = bn_workspace_kept_camera(workspace);
    if (last) { /* A new export keeps even the file's camera. */
        camera.is_set |= !g_str_equal(last->revision.text, scene->revision.text) &&
                         !bn_message_equal(&last->model->ref, &scene->model->ref);
        camera.is_set &= !is_other_model(last, scene);
    }
    bn_kept_camera_follow(&camera, scene->design.frame);
    if (!camera.is_set) camera.viewpoint = bn_viewpoint_of(scene->model->manifest->cameras[0]);
    bn_workspace_set_kept_camera(workspace, &camera);
    now->has_camera = true;
}

static void show(bn_workspace *workspace, bn_project *project, bn_edited_scene *scene) {
    if (!workspace->now.scene) bn_workspace_restart(workspace);
    if (!g_str_equal(workspace->now.option.text, scene->option.text)) workspace->context->version++;
    workspace->now.option = scene->option;
    if (scene->model) aim_at(workspace, scene);
    bn_workspace_set_scene(workspace, project, scene);
    bn_workspace_publish(workspace);
}

/* Leaves it with no scene loaded. */
static void choose_scene(bn_workspace *workspace, const char *scene_id,
                         const bn_kept_camera *camera) {
    workspace->now.scene_id = bn_id_of(scene_id);
    workspace->now.option = bn_name_of(BN_MAIN_OPTION);
    workspace->choice++;
    workspace->repaired = false;
    workspace->is_new_scene = true;
    workspace->context->version++;
    bn_workspace_set_kept_camera(workspace, camera);
    bn_workspace_set_scene(workspace, NULL, NULL);
    bn_workspace_restart(workspace);
}

/* These take the lock. */

/* What a workspace was to show when a load began. */
typedef struct {
    bn_id scene_id;
    bn_name option;
    uint64_t number;
    bool awake;
} choice;

static choice read_choice(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    const bn_workspace_state *now = &workspace->now;
    return (choice){now->scene_id, now->option, workspace->choice, now->awake};
}

/* `scene` is NULL after a failure. Of loads that overlap, the one of the latest version wins. */
static void end_load(bn_workspace *workspace, choice chosen, bn_project *project,
                     bn_edited_scene *scene, const bn_error *failure) {
    BN_LOCKED(&workspace->lock);
    bn_workspace_state *now = &workspace->now;
    if (chosen.number != workspace->choice || !now->awake) return;
    workspace->retry_s = bn_now_s() + RETRY_S;
    if (!scene)
        now->problem = *failure;
    else if (!now->scene || now->scene->version <= scene->version)
        show(workspace, project, scene);
}

static void leave_deleted_scene(bn_workspace *workspace, choice chosen) {
    BN_LOCKED(&workspace->lock);
    if (chosen.number != workspace->choice) return;
    choose_scene(workspace, BN_DEMO, &(bn_kept_camera){.frame = BN_IDENTITY});
    bn_workspace_publish(workspace);
}

static bn_edited_scene *scene_for(bn_project *project, const char *option, bn_error *err) {
    bn_edited_scene *scene = bn_project_scene(project, option, NULL, err);
    bool option_is_gone = !scene && err->kind == BN_ERR_MISSING;
    return option_is_gone ? bn_project_scene(project, BN_MAIN_OPTION, NULL, err) : scene;
}

/* Loads what the workspace is to show. `scenes` is optional: see bn_workspace_follow. */
static void load(bn_workspace *workspace, choice chosen, GHashTable *scenes) {
    const bn_workspaces_config *config = &workspace->context->config;
    g_autoptr(bn_project) project = bn_projects_get(config->projects, chosen.scene_id.text);
    g_autoptr(bn_edited_scene) scene =
        bn_edited_scene_retain(scenes ? g_hash_table_lookup(scenes, chosen.option.text) : NULL);
    bn_error err = {0};
    if (!scene) scene = scene_for(project, chosen.option.text, &err);
    if (scene && scenes)
        g_hash_table_replace(scenes, scene->option.text, bn_edited_scene_retain(scene));
    if (scene || err.kind != BN_ERR_GONE) {
        end_load(workspace, chosen, project, scene, &err);
        return;
    }
    leave_deleted_scene(workspace, chosen);
    chosen = read_choice(workspace);
    if (chosen.awake) load(workspace, chosen, NULL);
}

void bn_workspace_follow(bn_workspace *workspace, bn_project *project, GHashTable *scenes) {
    choice chosen = read_choice(workspace);
    if (!g_str_equal(chosen.scene_id.text, bn_project_id(project))) return;
    g_auto(bn_item) item = {0};
    bn_error err;
    if (chosen.awake)
        load(workspace, chosen, scenes);
    else if (!bn_library_find_id(workspace->context->config.library, BN_ITEM_SCENE,
                                 chosen.scene_id.text, &item, &err) &&
             err.kind == BN_ERR_MISSING)
        leave_deleted_scene(workspace, chosen);
}

static bool show_chosen(bn_workspace *workspace, bn_project *project, bn_edited_scene *scene,
                        const bn_kept_camera *camera, bn_error *err) {
    BN_LOCKED(&workspace->lock);
    if (workspace->closed) return bn_refuse(err, BN_ERR_MISSING, "this workspace was deleted");
    if (!g_str_equal(workspace->now.scene_id.text, scene->scene_id.text))
        choose_scene(workspace, scene->scene_id.text, camera);
    workspace->choice++;
    workspace->asked_s = bn_now_s();
    bn_workspace_set_awake(workspace, true);
    show(workspace, project, scene);
    return true;
}

bool bn_workspace_open(bn_workspace *workspace, const char *scene_id, const char *option,
                       bn_error *err) {
    const bn_workspaces_config *config = &workspace->context->config;
    choice before = read_choice(workspace);
    bool stays = g_str_equal(before.scene_id.text, scene_id);
    g_autoptr(bn_project) project = bn_projects_get(config->projects, scene_id);
    g_autoptr(bn_edited_scene) scene =
        option ? bn_project_scene(project, option, NULL, err)
               : scene_for(project, stays ? before.option.text : BN_MAIN_OPTION, err);
    if (!scene) return false;
    if (!scene->model) return bn_refuse(err, scene->problem.kind, "%s", scene->problem.text);
    bn_kept_camera camera;
    if (!bn_kept_camera_load(config->folder, scene_id, &camera, err)) return false;
    if (!stays) bn_workspace_leave_camera(workspace);
    if (!show_chosen(workspace, project, scene, &camera, err)) return false;
    /* A change that was announced before the workspace showed the project has passed it by. */
    if (scene->version != bn_project_version(project))
        bn_workspace_follow(workspace, project, NULL);
    if (!stays) bn_log_info("'%s' shows '%s'", workspace->name.text, scene->name.text);
    bn_workspace_save(workspace);
    return true;
}

/* Loading in the background. */

static void end_loading(bn_workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    workspace->loading = false;
    pthread_cond_broadcast(&workspace->loaded);
    pthread_mutex_unlock(&workspace->lock);
    bn_workspace_release(workspace);
}

static void load_after_waking(void *workspace) {
    load(workspace, read_choice(workspace), NULL);
    end_loading(workspace);
}

static void load_after_failure(void *context) {
    bn_workspace *workspace = context;
    bn_imports *imports = workspace->context->config.imports;
    choice chosen = read_choice(workspace);
    g_auto(bn_workspace_state) failed = bn_workspace_read(workspace);
    if (failed.scene) {
        bn_imports_distrust(imports, failed.scene->model);
        for (guint i = 0; i < failed.scene->assets->len; i++)
            bn_imports_distrust(imports, g_array_index(failed.scene->assets, bn_asset, i).compiled);
    }
    load(workspace, chosen, NULL);
    pthread_mutex_lock(&workspace->lock);
    bn_workspace_restart(workspace); /* The spec may be the same, and must still be tried again. */
    bn_workspace_publish(workspace);
    pthread_mutex_unlock(&workspace->lock);
    end_loading(workspace);
}

/* Needs the lock. */
static void start_loading(bn_workspace *workspace, void (*run)(void *workspace)) {
    if (workspace->loading || workspace->kind == BN_WORKSPACE_PASSING) return;
    workspace->loading = bn_threads_start(&workspace->context->loaders, run,
                                          bn_workspace_retain(workspace), &workspace->now.problem);
    if (!workspace->loading) atomic_fetch_sub(&workspace->references, 1);
}

static bool may_yet_load(const bn_workspace_state *now) {
    if (!now->scene) return true;
    bn_error_kind kind = now->scene->problem.kind;
    return kind == BN_ERR_UNAVAILABLE || kind == BN_ERR_NOT_STORED;
}

bool bn_workspace_wake(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    if (workspace->closed) return false;
    workspace->asked_s = bn_now_s();
    if (!workspace->now.awake) {
        workspace->retry_s = 0;
        bn_workspace_restart(workspace);
    }
    bn_workspace_set_awake(workspace, true);
    if (may_yet_load(&workspace->now) && workspace->asked_s >= workspace->retry_s)
        start_loading(workspace, load_after_waking);
    bn_renderer_wake(bn_workspace_renderer(workspace), workspace->name.text);
    return workspace->loading && !workspace->now.scene;
}

void bn_workspace_begin_request(bn_workspace *workspace) { workspace->requests++; }

void bn_workspace_end_request(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    workspace->requests--;
    workspace->asked_s = bn_now_s();
}

void bn_workspace_await(bn_workspace *workspace, double timeout_s) {
    double deadline_s = bn_now_s() + timeout_s;
    BN_LOCKED(&workspace->lock);
    while (workspace->loading && !workspace->now.scene && bn_now_s() < deadline_s)
        bn_wait_at_most(&workspace->loaded, &workspace->lock, deadline_s - bn_now_s());
}

bool bn_workspace_sleep(bn_workspace *workspace, double idle_s) {
    if (bn_workspace_idle_s(workspace) < idle_s) return false;
    BN_LOCKED(&workspace->lock);
    if (!workspace->now.awake || workspace->loading || bn_now_s() - workspace->asked_s < idle_s)
        return false;
    workspace->choice++;
    bn_workspace_set_awake(workspace, false);
    bn_workspace_set_scene(workspace, NULL, NULL);
    bn_workspace_restart(workspace);
    bn_workspace_publish(workspace);
    return true;
}

void bn_workspace_note_outcome(bn_workspace *workspace, bool failed) {
    BN_LOCKED(&workspace->lock);
    if (failed && !workspace->repaired) start_loading(workspace, load_after_failure);
    workspace->repaired = failed;
}
