/* views.c: the views that designers save with a scene. */
#include <math.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/project/follow.h"
#include "services/gateway/workspace/framing.h"
#include "services/gateway/workspace/opening.h"
#include "services/gateway/workspace/saving.h"
#include "shared/base/limits.h"

#define NOUN "view"

static bn_tag tag_of(const char *scene_id, const bn_design *design) {
    return bn_design_tag(scene_id, "views", design->views);
}

static bn_reply reply_with_list(const bn_edited_scene *scene) {
    json_t *list = json_array(), *view = NULL;
    const char *name = NULL;
    json_object_foreach (scene->design.views, name, view)
        json_array_append_new(list, bn_view_describe(name, view));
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
    if (!check_tag(self, design, err) || !bn_workspace_has_model(now, err) ||
        !bn_design_has_room(design->views, NOUN, name, err))
        return false;
    json_t *view = bn_view_make(now, self->request->body, err);
    if (!view) return false;
    bn_transform since = bn_transform_between(now->scene->design.frame, design->frame);
    json_object_set_new(view, "camera", bn_follow_camera(json_object_get(view, "camera"), since));
    bn_json_put(&design->views, name, view);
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

static bool end_hold(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                     const void *context, bn_error *err) {
    settings->exposure_hold = NAN;
    return true;
}

/* A view keeps no held exposure, so the picture lets go of it too, and shows what was saved. */
bn_reply bn_put_view(bn_workspace *workspace, const bn_request *request) {
    bn_reply reply = change_views(workspace, request, put_view);
    if (reply.status == MHD_HTTP_OK)
        bn_workspace_steer(workspace, end_hold, NULL, NULL, &(bn_error){0});
    return reply;
}

bn_reply bn_delete_view(bn_workspace *workspace, const bn_request *request) {
    return change_views(workspace, request, delete_view);
}

typedef struct {
    bn_id scene_id;
    bn_framing framing;
} destination;

/* A view that is too large for a live picture keeps its shape. */
static bool go_to(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                  const void *context, bn_error *err) {
    const destination *to = context;
    if (!g_str_equal(now->scene_id.text, to->scene_id.text))
        return bn_refuse(err, BN_ERR_STALE, "somebody has opened another scene in this workspace");
    *camera = to->framing.camera;
    *settings = to->framing.settings;
    double scale = fmin(sqrt((double)BN_MAX_LIVE_PIXELS / settings->width / settings->height), 1);
    settings->width = (uint32_t)fmax(settings->width * scale, 1);
    settings->height = (uint32_t)fmax(settings->height * scale, 1);
    return true;
}

bn_reply bn_post_apply_view(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0}, after = {0};
    destination to;
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err) || !bn_workspace_has_model(&now, &err) ||
        !bn_framing_of(&now, (bn_choice){request->parameters[0]}, &to.framing, &err))
        return bn_reply_error(&err);
    to.scene_id = now.scene_id;
    bn_choice names = to.framing.names;
    bool ok = (!names.setup || bn_api_apply_setup(now.project, names.option, names.setup, &err)) &&
              (g_str_equal(names.option, now.option.text) ||
               bn_workspace_open(workspace, now.scene_id.text, names.option, &err)) &&
              bn_workspace_steer(workspace, go_to, &to, &after, &err);
    if (!ok) return bn_reply_error(&err);
    bn_workspace_save(workspace);
    return bn_api_reply_edits(workspace, &after, NULL);
}

bn_reply bn_get_view_thumbnail(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_bytes jpeg;
    bn_error err;
    bool ok = bn_api_read(workspace, request, &now, &err) && bn_workspace_has_model(&now, &err) &&
              bn_view_thumbnail(request->services->view_thumbnails, &now, request->parameters[0],
                                &jpeg, &err);
    return ok ? bn_reply_bytes(jpeg, "image/jpeg") : bn_reply_error(&err);
}
