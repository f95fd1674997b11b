/* common.c: what several files of handlers need. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/project/history.h"
#include "shared/base/message.h"

enum { DIRECT_START_S = 10 };

bool bn_api_has_body(const bn_request *request, const char *what, bn_error *err) {
    return request->body ||
           bn_fail(err, "it is empty, and should hold %s as a JSON object, in { and }", what);
}

bool bn_api_read(bn_workspace *workspace, const bn_request *request, bn_workspace_state *now,
                 bn_error *err) {
    *now = bn_workspace_read(workspace);
    return bn_router_check_meant(request, now, err) && bn_workspace_has_scene(now, err);
}

bn_edited_scene *bn_api_scene_after(bn_workspace *workspace, const bn_workspace_state *before,
                                    uint64_t *epoch, bn_error *err) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    *epoch = now.epoch;
    if (now.project == before->project && strcmp(now.option.text, before->option.text) == 0)
        return bn_edited_scene_retain(now.scene);
    return bn_project_scene(before->project, before->option.text, NULL, err);
}

bn_reply bn_api_reply_tagged(json_t *json, bn_tag tag) {
    return bn_reply_with(bn_reply_json(json), MHD_HTTP_HEADER_ETAG, tag.text);
}

bn_reply bn_api_reply_edits(bn_workspace *workspace, const bn_workspace_state *before,
                            json_t *more) {
    json_auto_t *rest = more;
    bn_error err;
    uint64_t epoch = 0;
    g_autoptr(bn_edited_scene) scene = bn_api_scene_after(workspace, before, &epoch, &err);
    if (!scene) return bn_reply_error(&err);
    const json_t *history = json_object_get(scene->design.histories, scene->option.text);
    json_t *json = json_pack("{sI sO sb sb}", "epoch", (json_int_t)epoch, "edits", scene->edits,
                             "can_undo", bn_history_peek(history, BN_UNDO).edits != NULL,
                             "can_redo", bn_history_peek(history, BN_REDO).edits != NULL);
    json_object_update(json, rest);
    return bn_api_reply_tagged(
        json, bn_design_edits_tag(scene->scene_id.text, scene->option.text, scene->edits));
}

json_t *bn_api_describe_import(const char *name, const char *id, const char *revision,
                               const bn_compiled *compiled, const bn_edited_scene *scene) {
    json_t *json = json_pack("{ss ss ss}", "name", name, "id", id, "revision", revision);
    json_object_update_missing(json, compiled->report);
    for (const char *const *key =
             (const char *[]){"hash", "size", "parts", "to_world_format_1", NULL};
         *key; key++)
        json_object_del(json, *key);
    if (scene && *scene->notice.text) {
        json_t *notes = json_pack("[s]", scene->notice.text);
        json_array_extend(notes, json_object_get(json, "notes"));
        json_object_set_new(json, "notes", notes);
    }
    return json;
}

bn_item_kind bn_api_item_kind(const bn_request *request) {
    const char *route = request->path + strlen("/api/v1/");
    bn_item_kind kind = BN_ITEM_KINDS - 1;
    while (kind > 0 && !g_str_has_prefix(route, bn_item_kinds[kind].plural)) kind--;
    return kind;
}

bool bn_api_find_item(const bn_request *request, bn_item *out, bn_error *err) {
    return bn_library_find(request->services->library, bn_api_item_kind(request),
                           request->parameters[0], out, err);
}

bool bn_api_check_gather(bn_renderer *renderer, const bn_settings *settings, bn_error *err) {
    if (settings->gather != BN__GATHER__MODE__OIDN) return true;
    Bn__Status *status = bn_renderer_status(renderer, DIRECT_START_S, err);
    bool ok = status && (!status->oidn_problem || bn_fail(err, "%s", status->oidn_problem));
    bn_message_free(status);
    return ok;
}

bn_reply bn_api_reply_unchanging(bn_reply reply) {
    return bn_reply_with(reply, MHD_HTTP_HEADER_CACHE_CONTROL, "private, max-age=86400, immutable");
}
