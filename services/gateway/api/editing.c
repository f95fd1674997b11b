/* editing.c: the edits of the scene on show. Each change runs between bn_studio_begin and either
 * commit_edits or refuse. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/history.h"

static json_t *with_history(json_t *json, const bn_project *project) {
    json_object_set_new(json, "can_undo", json_boolean(bn_history_peek(project->history, BN_UNDO)));
    json_object_set_new(json, "can_redo", json_boolean(bn_history_peek(project->history, BN_REDO)));
    return json;
}

static bn_reply reply_with_edits(bn_snapshot *now) {
    json_t *json =
        json_pack("{sI sO}", "epoch", (json_int_t)now->epoch, "edits", now->project.edits);
    with_history(json, &now->project);
    bn_snapshot_clear(now);
    return bn_reply_json(json);
}

static bn_reply refuse(bn_gateway *gateway, bn_project *project, const bn_fault *fault) {
    bn_studio_abandon(&gateway->studio, project);
    return bn_reply_fault(fault);
}

/* Takes over `edits` and `history`. */
static bn_reply commit_edits(bn_gateway *gateway, bn_project *project, json_t *edits,
                             json_t *history) {
    json_decref(project->edits);
    json_decref(project->history);
    project->edits = edits;
    project->history = history;
    bn_snapshot after;
    bn_fault fault;
    if (!bn_studio_commit(&gateway->studio, project, &after, &fault)) return bn_reply_fault(&fault);
    return reply_with_edits(&after);
}

/* A map that has gone since it was chosen does not stand in the way of other edits. */
static bool check_map(bn_gateway *gateway, const json_t *before, const json_t *edits,
                      bn_fault *fault) {
    const char *old = bn_edits_environment_map(before), *map = bn_edits_environment_map(edits);
    if (!map || (old && strcmp(old, map) == 0)) return true;
    bool found = bn_library_has(&gateway->studio.library, (bn_item){BN_ENVIRONMENTS, map}, fault);
    fault->blame = BN_INVALID;
    return found;
}

/* Makes `edits` a step that can be undone. Takes them over; NULL means that *fault says why not. */
static bn_reply change(bn_gateway *gateway, const bn_request *request, bn_project *project,
                       json_t *edits, bn_fault *fault) {
    if (!edits || !check_map(gateway, project->edits, edits, fault)) {
        json_decref(edits);
        return refuse(gateway, project, fault);
    }
    if (json_equal(edits, project->edits)) {
        json_decref(edits);
        bn_snapshot now = bn_workspace_read(gateway->workspace);
        bn_studio_abandon(&gateway->studio, project);
        return reply_with_edits(&now);
    }
    const char *gesture = bn_json_string_at(request->query, "gesture");
    return commit_edits(gateway, project, edits,
                        bn_history_record(project->history, project->edits, gesture));
}

bn_reply bn_put_edits(bn_gateway *gateway, const bn_request *request) {
    bn_fault fault = {BN_INVALID};
    if (!bn_api_has_body(request, &fault) || !bn_edits_check(request->body, &fault.error))
        return bn_reply_fault(&fault);
    bn_project project = bn_studio_begin(&gateway->studio);
    return change(gateway, request, &project, json_incref(request->body), &fault);
}

bn_reply bn_patch_edits(bn_gateway *gateway, const bn_request *request) {
    bn_fault fault = {BN_INVALID};
    if (!bn_api_has_body(request, &fault)) return bn_reply_fault(&fault);
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *edits = bn_edits_patch(project.edits, request->body, &fault.error);
    return change(gateway, request, &project, edits, &fault);
}

bn_reply bn_delete_edits(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    return change(gateway, request, &project, json_object(), &(bn_fault){0});
}

bn_reply bn_post_apply_setup(bn_gateway *gateway, const bn_request *request) {
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *setup = json_object_get(project.setups, request->parameter);
    bn_fault fault;
    bn_fault_set(&fault, BN_MISSING, "this scene has no set-up called '%s'", request->parameter);
    json_t *edits = setup ? bn_edits_with_setup(project.edits, setup) : NULL;
    if (edits && !bn_edits_check(edits, bn_blamed(&fault, BN_CONFLICT))) {
        json_decref(edits);
        edits = NULL;
    }
    return change(gateway, request, &project, edits, &fault);
}

static bn_reply step(bn_gateway *gateway, bn_direction direction) {
    bn_project project = bn_studio_begin(&gateway->studio);
    json_t *edits = json_incref(bn_history_peek(project.history, direction));
    if (edits)
        return commit_edits(gateway, &project, edits,
                            bn_history_step(project.history, direction, project.edits));
    bn_fault fault;
    bn_fault_set(&fault, BN_CONFLICT, "there is nothing to %s",
                 direction == BN_UNDO ? "undo" : "redo");
    return refuse(gateway, &project, &fault);
}

bn_reply bn_post_undo(bn_gateway *gateway, const bn_request *request) {
    return step(gateway, BN_UNDO);
}

bn_reply bn_post_redo(bn_gateway *gateway, const bn_request *request) {
    return step(gateway, BN_REDO);
}

bn_reply bn_get_edits(bn_gateway *gateway, const bn_request *request) {
    bn_snapshot now = bn_workspace_read(gateway->workspace);
    json_t *edits = json_incref(now.project.edits);
    bn_snapshot_clear(&now);
    return bn_reply_json(edits);
}

bn_reply bn_get_lighting(bn_gateway *gateway, const bn_request *request) {
    bn_snapshot now = bn_workspace_read(gateway->workspace);
    const bn_project *project = &now.project;
    bn_fault fault;
    json_t *lighting = NULL;
    if (bn_api_has_model(project, &fault))
        lighting =
            with_history(bn_edits_describe(project->edits, project->model->manifest), project);
    bn_snapshot_clear(&now);
    return bn_reply_json_or(lighting, &fault);
}
