/* options.c: the scene's edit documents, by name. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/editing.h"

static bn_reply reply_with_list(const bn_design *design, const char *scene_id,
                                const char *current) {
    json_t *list = json_array(), *edits = NULL;
    const char *name = NULL;
    if (!json_object_get(design->options, current)) current = BN_MAIN_OPTION;
    json_object_foreach (design->options, name, edits)
        json_array_append_new(
            list, json_pack("{ss sb}", "name", name, "current", strcmp(name, current) == 0));
    return bn_api_reply_tagged(json_pack("{so}", "options", list),
                               bn_design_options_tag(scene_id, design));
}

static bn_reply reply_after_change(const bn_workspace_state *before) {
    g_auto(bn_design) design = {0};
    bn_error err;
    if (!bn_project_read(before->project, &design, &err)) return bn_reply_error(&err);
    return reply_with_list(&design, before->scene_id.text, before->option.text);
}

bn_reply bn_get_options(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    return reply_with_list(&now.scene->design, now.scene_id.text, now.option.text);
}

bn_reply bn_get_option(bn_workspace *workspace, const bn_request *request) {
    const char *name = request->parameters[0];
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    json_t *edits = bn_design_find(now.scene->design.options, "option", name, &err);
    if (!edits) return bn_reply_error(&err);
    return bn_api_reply_tagged(json_incref(edits),
                               bn_design_edits_tag(now.scene_id.text, name, edits));
}

bn_reply bn_put_option(bn_workspace *workspace, const bn_request *request) {
    bn_edit_terms terms = {request->parameters[0], request->headers.if_match};
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    bool ok = bn_api_read(workspace, request, &now, &err) &&
              (!request->body || bn_edits_check(request->body, &err)) &&
              bn_project_put_option(now.project, &terms, request->body, now.option.text, &err);
    return ok ? reply_after_change(&now) : bn_reply_error(&err);
}

bn_reply bn_delete_option(bn_workspace *workspace, const bn_request *request) {
    bn_edit_terms terms = {request->parameters[0], request->headers.if_match};
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    bool ok = bn_api_read(workspace, request, &now, &err) &&
              bn_project_delete_option(now.project, &terms, &err);
    return ok ? reply_after_change(&now) : bn_reply_error(&err);
}
