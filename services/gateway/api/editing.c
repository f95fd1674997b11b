/* editing.c: the edits of the option on show. */
#include "services/gateway/project/editing.h"
#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"

static bn_edit_terms terms_of(const bn_request *request, const bn_workspace_state *now) {
    return (bn_edit_terms){now->option.text, request->headers.if_match,
                           bn_json_string_at(request->query, "gesture")};
}

static bn_reply edit(bn_workspace *workspace, const bn_request *request, bn_edits_maker *make) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    bn_edit_terms terms = terms_of(request, &now);
    if (!bn_project_edit(now.project, &terms, make, (void *)request, &err))
        return bn_reply_error(&err);
    return bn_api_reply_edits(workspace, &now, NULL);
}

static json_t *replace(const json_t *before, const bn_design *design, void *context,
                       bn_error *err) {
    const bn_request *request = context;
    bool ok = bn_api_has_body(request, "edits", err) && bn_edits_check(request->body, err);
    return ok ? json_incref(request->body) : NULL;
}

static json_t *patch(const json_t *before, const bn_design *design, void *context, bn_error *err) {
    const bn_request *request = context;
    return bn_api_has_body(request, "edits", err) ? bn_edits_patch(before, request->body, err)
                                                  : NULL;
}

/* How the file is to be read is no part of a design that starts afresh. */
static json_t *reset(const json_t *before, const bn_design *design, void *context, bn_error *err) {
    return json_pack("{sO*}", "model", json_object_get(before, "model"));
}

bn_reply bn_put_edits(bn_workspace *workspace, const bn_request *request) {
    return edit(workspace, request, replace);
}

bn_reply bn_patch_edits(bn_workspace *workspace, const bn_request *request) {
    return edit(workspace, request, patch);
}

bn_reply bn_delete_edits(bn_workspace *workspace, const bn_request *request) {
    return edit(workspace, request, reset);
}

static bn_reply step(bn_workspace *workspace, const bn_request *request, bn_direction direction) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    bn_edit_terms terms = terms_of(request, &now);
    if (!bn_project_step(now.project, &terms, direction, &err)) return bn_reply_error(&err);
    return bn_api_reply_edits(workspace, &now, NULL);
}

bn_reply bn_post_undo(bn_workspace *workspace, const bn_request *request) {
    return step(workspace, request, BN_UNDO);
}

bn_reply bn_post_redo(bn_workspace *workspace, const bn_request *request) {
    return step(workspace, request, BN_REDO);
}

bn_reply bn_get_edits(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    json_t *edits = now.scene->edits;
    return bn_api_reply_tagged(json_incref(edits),
                               bn_design_edits_tag(now.scene_id.text, now.option.text, edits));
}

bn_reply bn_get_lighting(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err) || !bn_workspace_has_model(&now, &err))
        return bn_reply_error(&err);
    const json_t *history = json_object_get(now.scene->design.histories, now.option.text);
    json_t *json = bn_edited_scene_describe(now.scene);
    json_object_set_new(json, "can_undo", json_boolean(bn_history_peek(history, BN_UNDO).edits));
    json_object_set_new(json, "can_redo", json_boolean(bn_history_peek(history, BN_REDO).edits));
    return bn_reply_json(json);
}
