/* named.c: the views and lighting set-ups that a designer saves with a scene. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"

enum { MAX_NAMED = 500 };

typedef struct {
    const char *noun;
    json_t **(*in)(bn_project *project);
    json_t *(*describe)(const bn_project *project);
} collection;

static json_t **views_in(bn_project *project) { return &project->views; }
static json_t **setups_in(bn_project *project) { return &project->setups; }

static json_t *describe_views(const bn_project *project) {
    json_t *list = json_array(), *camera = NULL;
    const char *name = NULL;
    json_object_foreach (project->views, name, camera)
        json_array_append_new(list, json_pack("{ss sO}", "name", name, "camera", camera));
    return json_pack("{so}", "views", list);
}

static json_t *describe_setups(const bn_project *project) {
    json_t *list = json_array(), *present = bn_edits_setup(project->edits), *setup = NULL;
    const char *name = NULL;
    json_object_foreach (project->setups, name, setup)
        json_array_append_new(
            list, json_pack("{ss sb}", "name", name, "current", json_equal(setup, present)));
    json_decref(present);
    return json_pack("{so}", "setups", list);
}

static const collection VIEWS = {"view", views_in, describe_views};
static const collection SETUPS = {"set-up", setups_in, describe_setups};

static bn_reply reply_with_list(const collection *kind, bn_workspace_state now) {
    json_t *list = kind->describe(&now.project);
    bn_workspace_state_clear(&now);
    return bn_reply_json(list);
}

static bool check_change(const collection *kind, const json_t *named, const char *name, bool adding,
                         bn_error *err) {
    if (json_object_get(named, name)) return true;
    if (!adding)
        return bn_refuse(err, BN_ERR_MISSING, "this scene has no %s called '%s'", kind->noun, name);
    if (json_object_size(named) >= MAX_NAMED)
        return bn_refuse(err, BN_ERR_CONFLICT, "the limit of %d %ss a scene is reached: delete one",
                         MAX_NAMED, kind->noun);
    return bn_name_check(name, err);
}

/* Ends the change that `project` began. Takes over `value`; NULL deletes. */
static bn_reply store(bn_gateway *gateway, bn_project *project, const collection *kind,
                      const char *name, json_t *value) {
    json_t **named = kind->in(project);
    bn_error err;
    bn_workspace_state after;
    bool ok = check_change(kind, *named, name, value, &err);
    if (ok) {
        json_t *changed = bn_json_with(*named, name, value);
        json_decref(*named);
        *named = changed;
        ok = bn_studio_commit(&gateway->studio, project, &after, &err);
    } else {
        bn_studio_abandon(&gateway->studio, project);
    }
    json_decref(value);
    return ok ? reply_with_list(kind, after) : bn_reply_error(&err);
}

bn_reply bn_get_views(bn_gateway *gateway, const bn_request *request) {
    return reply_with_list(&VIEWS, bn_workspace_read(gateway->workspace));
}

bn_reply bn_put_view(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_error err = {0};
    json_t *camera = NULL;
    if (bn_api_has_model(&project, &err))
        camera = bn_camera_change(now.camera, request->body, project.model->manifest, &err);
    bn_workspace_state_clear(&now);
    if (camera) return store(gateway, &project, &VIEWS, request->parameter, camera);
    bn_studio_abandon(&gateway->studio, &project);
    return bn_reply_error(&err);
}

bn_reply bn_delete_view(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    return store(gateway, &project, &VIEWS, request->parameter, NULL);
}

bn_reply bn_get_setups(bn_gateway *gateway, const bn_request *request) {
    return reply_with_list(&SETUPS, bn_workspace_read(gateway->workspace));
}

bn_reply bn_put_setup(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    return store(gateway, &project, &SETUPS, request->parameter, bn_edits_setup(project.edits));
}

bn_reply bn_delete_setup(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    return store(gateway, &project, &SETUPS, request->parameter, NULL);
}
