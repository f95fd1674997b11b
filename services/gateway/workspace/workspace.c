#include "services/gateway/workspace/workspace.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "services/gateway/edits/premix.h"
#include "services/gateway/workspace/look.h"
#include "services/gateway/workspace/private.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

bn_workspace *bn_workspace_create(bn_workspace_context *context, const char *name,
                                  bn_workspace_kind kind) {
    /* Revisions start at an epoch too, so that no run repeats one. */
    uint64_t first = atomic_fetch_add(&context->next_epoch, 1);
    bn_workspace *workspace = bn_alloc(1, sizeof *workspace);
    *workspace = (bn_workspace){
        .context = context,
        .name = bn_name_of(name),
        .kind = kind,
        .stream = bn_stream_create(context->streams, name),
        .references = 1,
        .saving = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .loaded = PTHREAD_COND_INITIALIZER,
        .now = {.scene_id = {BN_DEMO},
                .option = {BN_MAIN_OPTION},
                .settings = bn_settings_default(),
                .epoch = first,
                .scene_epoch = first,
                .revisions = {first, first, first, first, first, first, first}},
        .camera_frame = BN_IDENTITY,
        .own_request = kind == BN_WORKSPACE_PASSING ? 0 : BN_USUAL_REQUEST,
        .asked_s = bn_now_s(),
    };
    return workspace;
}

bn_workspace *bn_workspace_retain(bn_workspace *workspace) {
    atomic_fetch_add(&workspace->references, 1);
    return workspace;
}

void bn_workspace_release(bn_workspace *workspace) {
    if (!workspace || atomic_fetch_sub(&workspace->references, 1) > 1) return;
    bn_workspace_state_clear(&workspace->now);
    bn_message_free(workspace->spec);
    bn_stream_destroy(workspace->stream);
    json_decref(workspace->saved);
    free(workspace);
}

const char *bn_workspace_name(const bn_workspace *workspace) { return workspace->name.text; }
bn_workspace_kind bn_workspace_kind_of(const bn_workspace *workspace) { return workspace->kind; }
bn_stream *bn_workspace_stream(const bn_workspace *workspace) { return workspace->stream; }

bn_renderer *bn_workspace_renderer(const bn_workspace *workspace) {
    return workspace->context->config.renderer;
}

void bn_workspace_state_clear(bn_workspace_state *state) {
    bn_project_release(g_steal_pointer(&state->project));
    bn_edited_scene_release(g_steal_pointer(&state->scene));
}

bool bn_workspace_has_scene(const bn_workspace_state *state, bn_error *err) {
    return state->scene ||
           bn_refuse(err, BN_ERR_UNAVAILABLE, "%s",
                     *state->problem.text ? state->problem.text
                                          : "the scene is being imported: try again shortly");
}

bool bn_workspace_has_model(const bn_workspace_state *state, bn_error *err) {
    return bn_workspace_has_scene(state, err) &&
           (state->scene->model ||
            bn_refuse(err, BN_ERR_CONFLICT, "%s", state->scene->problem.text));
}

/* Takes over both. NaN equals nothing, so cameras and settings are compared as JSON. */
static bool differ(json_t *a, json_t *b) {
    bool same = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return !same;
}

/* The functions up to the next comment need the lock. */

static uint32_t request_of(const bn_workspace *workspace) {
    const bn_workspace_context *context = workspace->context;
    bool moot = context->requests_are_moot && workspace->kind != BN_WORKSPACE_PASSING;
    return moot || workspace->own_request == BN_USUAL_REQUEST ? context->usual_request
                                                              : (uint32_t)workspace->own_request;
}

static bn_workspace_state copy_state(const bn_workspace *workspace) {
    bn_workspace_state state = workspace->now;
    bn_project_retain(state.project);
    bn_edited_scene_retain(state.scene);
    if (!workspace->spec) state.workers = request_of(workspace);
    return state;
}

static void drop_spec(bn_workspace *workspace) {
    if (workspace->spec) bn_renderer_drop(bn_workspace_renderer(workspace), workspace->name.text);
    bn_message_free(g_steal_pointer(&workspace->spec));
}

static void show_spec(bn_workspace *workspace) {
    bn_workspace_state *now = &workspace->now;
    Bn__Share share = BN__SHARE__INIT;
    BN_SET(&share, streamed, true);
    BN_SET(&share, weight, workspace->weight ? workspace->weight : MAX(now->workers, 1));
    Bn__RenderSpec *spec = bn_spec_make(&(bn_spec_parts){
        workspace->name.text, now->scene, &now->camera, &now->settings, now->workers, &share});
    if (workspace->kind == BN_WORKSPACE_PASSING) bn_spec_premix(spec, now->scene->model->manifest);
    const Bn__RenderSpec *before = workspace->spec;
    if (before && before->epoch < now->scene_epoch) before = NULL;
    if (bn_spec_succeed(spec, before, &workspace->context->next_epoch))
        bn_renderer_show(bn_workspace_renderer(workspace), spec);
    bn_message_free(workspace->spec);
    workspace->spec = spec;
    now->epoch = spec->epoch;
    now->display_revision = spec->revisions->display;
}

void bn_workspace_publish(bn_workspace *workspace) {
    bn_workspace_state *now = &workspace->now;
    now->workers = request_of(workspace);
    if (now->scene && now->scene->model && !workspace->context->config.stills_only)
        show_spec(workspace);
    else
        drop_spec(workspace);
    if (workspace->kind != BN_WORKSPACE_STORED || workspace->unsaved) return;
    workspace->unsaved = true;
    eventfd_write(workspace->context->unsaved_fd, 1);
}

void bn_workspace_restart(bn_workspace *workspace) {
    bn_workspace_state *now = &workspace->now;
    now->epoch = now->scene_epoch = atomic_fetch_add(&workspace->context->next_epoch, 1);
    bn_stream_restart(workspace->stream, now->scene_id.text, now->scene_epoch);
}

void bn_workspace_set_awake(bn_workspace *workspace, bool awake) {
    if (awake == workspace->now.awake) return;
    workspace->now.awake = awake;
    workspace->context->version++;
    eventfd_write(workspace->context->requests_fd, 1);
}

static void count_revisions(bn_workspace_state *now, const bn_edited_scene *next) {
    const bn_edited_scene *last = now->scene;
    bool other = !last || !g_str_equal(last->scene_id.text, next->scene_id.text);
    bool option = other || !g_str_equal(last->option.text, next->option.text);
    bool model = option || last->model != next->model ||
                 !g_str_equal(last->revision.text, next->revision.text);
    bool edits = model || last->edits != next->edits ||
                 last->design.histories != next->design.histories ||
                 (last->lighting && !bn_message_equal(last->lighting, next->lighting));
    now->revisions.scene += model;
    now->revisions.edits += edits;
    now->revisions.options += option || last->design.options != next->design.options;
    now->revisions.views += other || !bn_json_same(last->design.views, next->design.views);
    /* Which set-up is the current one depends on the edits. */
    now->revisions.setups += edits || !bn_json_same(last->design.setups, next->design.setups);
}

/* The automatic exposure of the picture as it is now, or NaN if that has had no frame. */
static double metered_stops(const bn_workspace *workspace) {
    Bn__Status *status = bn_renderer_status(bn_workspace_renderer(workspace), 0, &(bn_error){0});
    const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, workspace->name.text);
    bool is_current = shown && shown->epoch == workspace->now.epoch && shown->has_exposure_stops &&
                      workspace->now.settings.pass == BN__PASS__BEAUTY;
    bool has_frame = is_current && (shown->state == BN__WORKSPACE_STATUS__STATE__CONVERGED ||
                                    (shown->audience && shown->audience->viewers && shown->spp));
    double stops = has_frame ? shown->exposure_stops : NAN;
    bn_message_free(status);
    return stops;
}

static void follow_with_look(bn_workspace *workspace, const bn_edited_scene *next) {
    bn_workspace_state *now = &workspace->now;
    json_t *before = bn_settings_json(&now->settings);
    if (workspace->is_new_scene)
        bn_look_enter_scene(&now->settings, next);
    else if (now->scene)
        bn_look_follow_scene(&now->settings, now->scene, next, metered_stops(workspace));
    workspace->is_new_scene = false;
    now->revisions.settings += differ(before, bn_settings_json(&now->settings));
}

void bn_workspace_set_scene(bn_workspace *workspace, bn_project *project, bn_edited_scene *scene) {
    bn_workspace_state *now = &workspace->now;
    if (scene) count_revisions(now, scene);
    if (scene) follow_with_look(workspace, scene);
    bn_project_retain(project);
    bn_edited_scene_retain(scene);
    bn_workspace_state_clear(now);
    now->project = project;
    now->scene = scene;
    now->problem = (bn_error){0};
}

bn_kept_camera bn_workspace_kept_camera(const bn_workspace *workspace) {
    return (bn_kept_camera){workspace->camera_is_own, workspace->now.camera,
                            workspace->camera_frame};
}

void bn_workspace_set_kept_camera(bn_workspace *workspace, const bn_kept_camera *camera) {
    workspace->now.has_camera = workspace->camera_is_own = camera->is_set;
    workspace->now.camera = camera->viewpoint;
    workspace->camera_frame = camera->frame;
    workspace->now.revisions.camera++;
}

/* These take the lock. */

bn_workspace_state bn_workspace_read(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    return copy_state(workspace);
}

double bn_workspace_idle_s(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    if (workspace->requests || bn_stream_viewers(workspace->stream))
        workspace->asked_s = bn_now_s();
    return bn_now_s() - workspace->asked_s;
}

bool bn_workspace_steer(bn_workspace *workspace, bn_steering *steer, const void *context,
                        bn_workspace_state *after, bn_error *err) {
    BN_LOCKED(&workspace->lock);
    bn_workspace_state *now = &workspace->now;
    bn_viewpoint camera = now->camera;
    bn_settings settings = now->settings;
    if (!steer(now, &camera, &settings, context, err)) return false;
    bool moved = differ(bn_viewpoint_json(&camera), bn_viewpoint_json(&now->camera));
    workspace->camera_is_own |= moved;
    if (moved) settings.exposure_hold = NAN;
    now->revisions.camera += moved;
    now->revisions.settings +=
        differ(bn_settings_json(&settings), bn_settings_json(&now->settings));
    now->camera = camera;
    now->settings = settings;
    bn_workspace_publish(workspace);
    if (after) *after = copy_state(workspace);
    return true;
}

int bn_workspace_set_request(bn_workspace *workspace, int workers) {
    BN_LOCKED(&workspace->lock);
    int before = workspace->own_request;
    workspace->own_request = workers;
    workspace->context->version++;
    bn_workspace_publish(workspace);
    return before;
}
