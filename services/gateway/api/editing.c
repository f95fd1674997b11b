/* editing.c: the edits of the scene on show. Each change runs between bn_studio_begin and either
 * commit_edits or refuse. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/history.h"

static json_t *with_history(json_t *json, const bn_project *project) {
    json_object_set_new(json, "can_undo", json_boolean(bn_history_peek(project->history, BN_UNDO)));
    json_object_set_new(json, "can_redo", json_boolean(bn_history_peek(project->history, BN_REDO)));
    return json;
}

static bn_reply reply_with_edits(bn_workspace_state *now) {
    json_t *json =
        json_pack("{sI sO}", "epoch", (json_int_t)now->epoch, "edits", now->project.edits);
    with_history(json, &now->project);
    bn_workspace_state_clear(now);
    return bn_reply_json(json);
}

static bn_reply refuse(bn_gateway *gateway, bn_project *project, const bn_error *err) {
    bn_studio_abandon(&gateway->studio, project);
    return bn_reply_error(err);
}

/* Takes over `edits` and `history`. */
static bn_reply commit_edits(bn_gateway *gateway, bn_project *project, json_t *edits,
                             json_t *history) {
    json_decref(project->edits);
    json_decref(project->history);
    project->edits = edits;
    project->history = history;
    bn_workspace_state after;
    bn_error err;
    if (!bn_studio_commit(&gateway->studio, project, &after, &err)) return bn_reply_error(&err);
    return reply_with_edits(&after);
}

/* A map that has gone since it was chosen does not stand in the way of other edits. */
static bool check_map(bn_gateway *gateway, const json_t *before, const json_t *edits,
                      bn_error *err) {
    const char *old = bn_edits_environment_map(before), *map = bn_edits_environment_map(edits);
    if (!map || (old && strcmp(old, map) == 0)) return true;
    bool found = bn_library_has(&gateway->studio.library, (bn_item){BN_ENVIRONMENTS, map}, err);
    err->kind = BN_ERR_INVALID;
    return found;
}

/* Makes `edits` a step that can be undone. Takes them over; NULL means that *err says why not. */
static bn_reply change(bn_gateway *gateway, const bn_request *request, bn_project *project,
                       json_t *edits, bn_error *err) {
    if (!edits || !check_map(gateway, project->edits, edits, err)) {
        json_decref(edits);
        return refuse(gateway, project, err);
    }
    if (json_equal(edits, project->edits)) {
        json_decref(edits);
        bn_workspace_state now = bn_workspace_read(gateway->workspace);
        bn_studio_abandon(&gateway->studio, project);
        return reply_with_edits(&now);
    }
    const char *gesture = bn_json_string_at(request->query, "gesture");
    return commit_edits(gateway, project, edits,
                        bn_history_record(project->history, project->edits, gesture));
}

bn_reply bn_put_edits(bn_gateway *gateway, const bn_request *request) {
    bn_error err = {0};
    if (!bn_api_has_body(request, &err) || !bn_edits_check(request->body, &err))
        return bn_reply_error(&err);
    bn_project project = bn_studio_begin(&gateway->studio);
    return change(gateway, request, &project, json_incref(request->body), &err);
}

bn_reply bn_patch_edits(bn_gateway *gateway, const bn_request *request) {
    bn_error err = {0};
    if (!bn_api_has_body(request, &err)) return bn_reply_error(&err);
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *edits = bn_edits_patch(project.edits, request->body, &err);
    return change(gateway, request, &project, edits, &err);
}

bn_reply bn_delete_edits(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    return change(gateway, request, &project, json_object(), &(bn_error){0});
}

bn_reply bn_post_apply_setup(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *setup = json_object_get(project.setups, request->parameter);
    bn_error err;
    bn_error_raise(&err, BN_ERR_MISSING, "this scene has no set-up called '%s'",
                   request->parameter);
    json_t *edits = setup ? bn_edits_with_setup(project.edits, setup) : NULL;
    if (edits && !bn_edits_check(edits, &err)) {
        err.kind = BN_ERR_CONFLICT;
        json_decref(edits);
        edits = NULL;
    }
    return change(gateway, request, &project, edits, &err);
}

static bn_reply step(bn_gateway *gateway, bn_direction direction) {
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *edits = json_incref(bn_history_peek(project.history, direction));
    if (edits)
        return commit_edits(gateway, &project, edits,
                            bn_history_step(project.history, direction, project.edits));
    bn_error err;
    bn_error_raise(&err, BN_ERR_CONFLICT, "there is nothing to %s",
                   direction == BN_UNDO ? "undo" : "redo");
    return refuse(gateway, &project, &err);
}

bn_reply bn_post_undo(bn_gateway *gateway, const bn_request *request) {
    return step(gateway, BN_UNDO);
}

bn_reply bn_post_redo(bn_gateway *gateway, const bn_request *request) {
    return step(gateway, BN_REDO);
}

bn_reply bn_get_edits(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    json_t *edits = json_incref(now.project.edits);
    bn_workspace_state_clear(&now);
    return bn_reply_json(edits);
}

bn_reply bn_get_lighting(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    const bn_project *project = &now.project;
    bn_error err;
    json_t *lighting = NULL;
    if (bn_api_has_model(project, &err))
        lighting = with_history(
            bn_edits_describe(project->edits, project->model->manifest, (bn_edits_files){0}),
            project);
    bn_workspace_state_clear(&now);
    return bn_reply_json_or(lighting, &err);
}
