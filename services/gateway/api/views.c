/* views.c: the cameras that designers save with a scene. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/project/follow.h"

#define NOUN "view"

static bn_tag tag_of(const char *scene_id, const bn_design *design) {
    return bn_design_tag(scene_id, "views", design->views);
}

static bn_reply reply_with_list(const bn_edited_scene *scene) {
    json_t *list = json_array(), *view = NULL;
    const char *name = NULL;
    json_object_foreach (scene->design.views, name, view) {
        json_t *entry = json_pack("{ss}", "name", name);
        json_object_update(entry, view);
        json_array_append_new(list, entry);
    }
    return bn_api_reply_tagged(json_pack("{so}", "views", list),
                               tag_of(scene->scene_id.text, &scene->design));
}

bn_reply bn_get_views(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    return bn_api_read(workspace, request, &now, &err) ? reply_with_list(now.scene)
                                                       : bn_reply_error(&err);
}

typedef struct {
    const bn_request *request;
    const bn_workspace_state *now;
} change;

static bool check_tag(const change *self, const bn_design *design, bn_error *err) {
    const char *if_match = self->request->headers.if_match;
    return !if_match ||
           bn_design_check_tag(tag_of(self->now->scene_id.text, design), if_match, err);
}

static bool put_view(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const bn_workspace_state *now = self->now;
    const char *name = self->request->parameters[0];
    bn_viewpoint camera = now->camera;
    if (!check_tag(self, design, err) || !bn_workspace_has_model(now, err) ||
        !bn_design_has_room(design->views, NOUN, name, err) ||
        !bn_viewpoint_change(&camera, self->request->body, now->scene->model->manifest, err))
        return false;
    json_auto_t *seen = bn_viewpoint_json(&camera);
    bn_transform since = bn_transform_between(now->scene->design.frame, design->frame);
    bn_json_put(&design->views, name, json_pack("{so}", "camera", bn_follow_camera(seen, since)));
    return true;
}

static bool delete_view(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *name = self->request->parameters[0];
    if (!check_tag(self, design, err) || !bn_design_find(design->views, NOUN, name, err))
        return false;
    bn_json_put(&design->views, name, NULL);
    return true;
}

static bn_reply change_views(bn_workspace *workspace, const bn_request *request,
                             bn_design_change *how) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err) ||
        !bn_project_change(now.project, how, &(change){request, &now}, &err))
        return bn_reply_error(&err);
    g_autoptr(bn_edited_scene) after = bn_api_scene_after(workspace, &now, &(uint64_t){0}, &err);
    return after ? reply_with_list(after) : bn_reply_error(&err);
}

bn_reply bn_put_view(bn_workspace *workspace, const bn_request *request) {
    return change_views(workspace, request, put_view);
}

bn_reply bn_delete_view(bn_workspace *workspace, const bn_request *request) {
    return change_views(workspace, request, delete_view);
}
