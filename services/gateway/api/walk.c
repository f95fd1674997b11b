/* walk.c: a visitor's own live picture, under the client's page. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/links/first_picture.h"
#include "services/gateway/links/step.h"

enum { MOST_STEP_M = 1000 };

/* The request has no grant, whoever sent it, so shared code treats it as a guest's. */
typedef bn_reply visitor_handler(bn_visitor visitor, const bn_request *request);

static bn_reply as_visitor(const bn_request *request, visitor_handler *handle) {
    bn_error err;
    json_auto_t *link = bn_api_open_link(request, &err);
    if (!link) return bn_reply_error(&err);
    bn_request guest = *request;
    guest.grant = (bn_grant){BN_ACCESS_NONE};
    bn_visitor visitor = {link, bn_api_visitor_id(request)};
    return bn_api_reply_to_visitor(handle(visitor, &guest), request, visitor.id);
}

static bn_workspace *workspace_of(bn_visitor visitor, const bn_request *request, bn_error *err) {
    return bn_visitors_workspace(request->services->visitors, visitor, err);
}

/* A renderer's own words may name files and machines. */
static bn_reply reply_not_now(void) {
    return bn_reply_refusal(BN_ERR_UNAVAILABLE,
                            "The room is not ready. Please try again in a moment.");
}

static bn_reply enter(bn_visitor visitor, const bn_request *request) {
    static const bn_field fields[] = {
        {"picture", BN_FIELD_TEXT, .required = true}, {"aspect", BN_FIELD_NUMBER, 0.05, 20}, {0}};
    bn_error err;
    json_auto_t *wish = bn_fields_apply(fields, NULL, request->body, &err);
    g_autoptr(bn_workspace) workspace =
        wish ? bn_visitors_enter(request->services->visitors, visitor,
                                 bn_json_string_at(wish, "picture"),
                                 bn_json_number_at(wish, "aspect"), &err)
             : NULL;
    return workspace ? bn_get_camera(workspace, request) : bn_reply_error(&err);
}

static bn_reply leave(bn_visitor visitor, const bn_request *request) {
    bn_visitors_leave(request->services->visitors, visitor);
    return bn_reply_json(json_object());
}

static bn_reply stream(bn_visitor visitor, const bn_request *request) {
    bn_error err;
    g_autoptr(bn_workspace) workspace = workspace_of(visitor, request, &err);
    if (!workspace) return bn_reply_error(&err);
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_viewer_wishes wishes = {.first_epoch = now.epoch};
    if (!bn_query_switch(request, "adaptive", &wishes.adaptive, &err)) return bn_reply_error(&err);
    return bn_stream_join(bn_workspace_stream(workspace), request, wishes);
}

/* With no manifest, since the names of the file's cameras are not a visitor's to know. */
static bool steer(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                  const void *changes, bn_error *err) {
    return bn_viewpoint_change(camera, changes, NULL, err);
}

static bn_reply camera(bn_visitor visitor, const bn_request *request) {
    bn_error err;
    g_autoptr(bn_workspace) workspace = workspace_of(visitor, request, &err);
    bool changes = g_str_equal(request->method, "PUT");
    if (!workspace || (changes && !bn_workspace_steer(workspace, steer, request->body, NULL, &err)))
        return bn_reply_error(&err);
    return bn_get_camera(workspace, request);
}

static bn_reply step(bn_visitor visitor, const bn_request *request) {
    static const bn_field fields[] = {{"x", BN_FIELD_NUMBER, 0, 1},
                                      {"y", BN_FIELD_NUMBER, 0, 1},
                                      {"forward_m", BN_FIELD_NUMBER, -MOST_STEP_M, MOST_STEP_M},
                                      {0}};
    bn_error err;
    json_auto_t *way = bn_fields_apply(fields, NULL, request->body, &err);
    g_autoptr(bn_workspace) workspace = way ? workspace_of(visitor, request, &err) : NULL;
    if (!workspace) return bn_reply_error(&err);
    bool ok = bn_json_has_number(way, "x")
                  ? bn_step_towards(workspace, bn_json_number_at(way, "x"),
                                    bn_json_number_at(way, "y"), &err)
                  : bn_step_forward(workspace, bn_json_number_at(way, "forward_m"), &err);
    return ok ? bn_get_camera(workspace, request) : reply_not_now();
}

static bool offers_walk(bn_visitor visitor) {
    return json_is_true(json_object_get(visitor.link, "walk"));
}

static json_t *describe_state(bn_phase phase) {
    return json_pack("{ss sb}", "state", bn_phase_word(phase), "converged", phase == BN_CONVERGED);
}

static bn_reply status(bn_visitor visitor, const bn_request *request) {
    if (!offers_walk(visitor))
        return bn_reply_json(describe_state(
            bn_link_picture_is_ready(bn_link_first_picture(visitor.link)) ? BN_CONVERGED
                                                                          : BN_RENDERING));
    bn_error err;
    g_autoptr(bn_workspace) workspace = workspace_of(visitor, request, &err);
    if (!workspace) return bn_reply_error(&err);
    g_auto(bn_progress) live = bn_progress_read(workspace);
    const bn_settings *settings = &live.now.settings;
    json_t *described = describe_state(live.phase);
    json_object_update_new(described,
                           json_pack("{sI si si si si}", "epoch", (json_int_t)live.now.epoch,
                                     "width", (int)settings->width, "height", (int)settings->height,
                                     "spp", live.shown ? (int)live.shown->spp : 0, "target_spp",
                                     (int)settings->target_spp));
    return bn_reply_json(described);
}

static bn_reply image(bn_visitor visitor, const bn_request *request) {
    Bn__ImageRequest wanted = BN__IMAGE_REQUEST__INIT;
    bn_error err;
    if (!bn_api_read_image_request(request, BN__PASS__BEAUTY, &wanted, &err))
        return bn_reply_error(&err);
    bn_bytes file;
    if (!offers_walk(visitor)) {
        bool ok = bn_links_first_picture_file(request->services->links, visitor.link,
                                              wanted.format == BN__IMAGE_REQUEST__FORMAT__PNG,
                                              &file, &err);
        return ok ? bn_reply_bytes(file, bn_api_image_type(wanted.format)) : reply_not_now();
    }
    g_autoptr(bn_workspace) workspace = workspace_of(visitor, request, &err);
    if (!workspace) return bn_reply_error(&err);
    return bn_api_live_image(workspace, &wanted, &file, &err)
               ? bn_reply_bytes(file, bn_api_image_type(wanted.format))
               : reply_not_now();
}

bn_reply bn_put_walk(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, enter);
}
bn_reply bn_delete_walk(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, leave);
}
bn_reply bn_get_walk_stream(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, stream);
}
bn_reply bn_walk_camera(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, camera);
}
bn_reply bn_post_walk_step(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, step);
}
bn_reply bn_get_walk_status(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, status);
}
bn_reply bn_get_walk_image(bn_workspace *none, const bn_request *request) {
    return as_visitor(request, image);
}
