#include "services/gateway/workspace/saving.h"

#include "services/gateway/base/fields.h"
#include "services/gateway/store/document.h"
#include "services/gateway/workspace/kept_camera.h"
#include "shared/base/limits.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

char *bn_workspace_file(const char *name) {
    return bn_format(BN_WORKSPACES_FOLDER "/%s.json", name);
}

static bool read_settings(const json_t *document, bn_settings *out, bn_error *err) {
    *out = bn_settings_default();
    return bn_settings_change(out, json_object_get(document, "settings"), BN_MAX_LIVE_PIXELS, err);
}

static bool check(const json_t *document, bn_error *err) {
    static const bn_field fields[] = {{"scene", BN_FIELD_TEXT, .required = true},
                                      {"option", BN_FIELD_TEXT, .required = true},
                                      {"settings", BN_FIELD_OBJECT},
                                      {"camera", BN_FIELD_OBJECT},
                                      {"frame", BN_FIELD_VECTOR, .length = 12},
                                      {"requested", BN_FIELD_WHOLE, 0, BN_MAX_WORKERS},
                                      {0}};
    return bn_fields_check(fields, document, err) &&
           read_settings(document, &(bn_settings){0}, err) &&
           bn_kept_camera_read(document, &(bn_kept_camera){0}, err);
}

bool bn_workspace_load(bn_workspace *workspace, bn_error *err) {
    g_autofree char *file = bn_workspace_file(workspace->name.text);
    if (!bn_document_load(workspace->context->config.folder, file, check, &workspace->saved, err))
        return false;
    const json_t *document = workspace->saved;
    if (!document) return true;
    bn_workspace_state *now = &workspace->now;
    now->scene_id = bn_id_of(bn_json_string_at(document, "scene"));
    now->option = bn_name_of(bn_json_string_at(document, "option"));
    if (bn_json_has_number(document, "requested"))
        workspace->own_request = (int)bn_json_number_at(document, "requested");
    bn_kept_camera camera;
    if (!read_settings(document, &now->settings, err) ||
        !bn_kept_camera_read(document, &camera, err))
        return false;
    bn_workspace_set_kept_camera(workspace, &camera);
    return true;
}

/* NULL if there is nothing to save. */
static json_t *take_unsaved(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    if (!workspace->unsaved || workspace->closed) return NULL;
    workspace->unsaved = false;
    const bn_workspace_state *now = &workspace->now;
    json_t *document = json_pack("{ss ss so}", "scene", now->scene_id.text, "option",
                                 now->option.text, "settings", bn_settings_json(&now->settings));
    bn_kept_camera camera = bn_workspace_kept_camera(workspace);
    bn_kept_camera_write(&camera, document);
    if (workspace->own_request != BN_USUAL_REQUEST)
        json_object_set_new(document, "requested", json_integer(workspace->own_request));
    return document;
}

/* `failure` is NULL after a success. */
static void report(bn_workspace *workspace, const bn_error *failure) {
    BN_LOCKED(&workspace->lock);
    bool is_news = failure && !*workspace->save_problem.text;
    workspace->save_problem = (bn_error){0};
    if (!failure) return;
    bn_error_set(&workspace->save_problem, "the camera and settings are not saved: %s",
                 failure->text);
    workspace->unsaved = true;
    if (is_news) bn_log("%s", workspace->save_problem.text);
}

void bn_workspace_save(bn_workspace *workspace) {
    if (workspace->context->config.stills_only) return;
    BN_LOCKED(&workspace->saving);
    json_auto_t *document = take_unsaved(workspace);
    if (!document) return;
    g_autofree char *file = bn_workspace_file(workspace->name.text);
    bn_error err;
    bool ok = json_equal(document, workspace->saved) ||
              bn_document_save(workspace->context->config.folder, file, document, &err);
    if (ok) bn_json_replace(&workspace->saved, json_incref(document));
    report(workspace, ok ? NULL : &err);
}

void bn_workspace_leave_camera(bn_workspace *workspace) {
    const bn_workspaces_config *config = &workspace->context->config;
    pthread_mutex_lock(&workspace->lock);
    bn_kept_camera camera = bn_workspace_kept_camera(workspace);
    bn_id scene_id = workspace->now.scene_id;
    pthread_mutex_unlock(&workspace->lock);
    g_auto(bn_item) scene = {0};
    if (camera.is_set && workspace->kind == BN_WORKSPACE_STORED &&
        bn_library_find_id(config->library, BN_ITEM_SCENE, scene_id.text, &scene, &(bn_error){0}))
        bn_kept_camera_save(config->folder, scene_id.text, &camera);
}

bn_error bn_workspace_save_problem(bn_workspace *workspace) {
    BN_LOCKED(&workspace->lock);
    return workspace->save_problem;
}
