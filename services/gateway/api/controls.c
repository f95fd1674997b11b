/* controls.c: the camera, the settings and the request for workers. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/saving.h"
#include "shared/base/limits.h"

/* Takes over `json`. */
static bn_reply reply_with_epoch(json_t *json, uint64_t epoch) {
    json_object_set_new(json, "epoch", json_integer((json_int_t)epoch));
    return bn_reply_json(json);
}

bn_reply bn_get_camera(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_error err;
    if (!now.has_camera && !bn_workspace_has_model(&now, &err)) return bn_reply_error(&err);
    return reply_with_epoch(bn_viewpoint_json(&now.camera), now.epoch);
}

static bool steer_camera(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                         const void *context, bn_error *err) {
    const bn_request *request = context;
    return bn_router_check_meant(request, now, err) && bn_workspace_has_model(now, err) &&
           bn_viewpoint_change(camera, request->body, now->scene->model->manifest, err);
}

bn_reply bn_put_camera(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) after = {0};
    bn_error err;
    if (!bn_api_has_body(request, "a camera", &err) ||
        !bn_workspace_steer(workspace, steer_camera, request, &after, &err))
        return bn_reply_error(&err);
    return reply_with_epoch(bn_viewpoint_json(&after.camera), after.epoch);
}

bn_reply bn_get_settings(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    return reply_with_epoch(bn_settings_json(&now.settings), now.epoch);
}

static bool steer_settings(const bn_workspace_state *now, bn_viewpoint *camera,
                           bn_settings *settings, const void *context, bn_error *err) {
    const bn_request *request = context;
    return bn_router_check_meant(request, now, err) &&
           bn_settings_change(settings, request->body, BN_MAX_LIVE_PIXELS, err);
}

/* Checks a gather that the request names, which takes too long for the workspace's lock. */
static bool check_gather(bn_workspace *workspace, const bn_request *request, bn_error *err) {
    json_auto_t *changes = json_pack("{sO*}", "gather", json_object_get(request->body, "gather"));
    bn_settings settings = bn_settings_default();
    return bn_settings_change(&settings, changes, BN_MAX_LIVE_PIXELS, err) &&
           bn_api_check_gather(bn_workspace_renderer(workspace), &settings, err);
}

bn_reply bn_patch_settings(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) after = {0};
    bn_error err;
    if (!bn_api_has_body(request, "settings", &err) || !check_gather(workspace, request, &err) ||
        !bn_workspace_steer(workspace, steer_settings, request, &after, &err))
        return bn_reply_error(&err);
    bn_workspace_save(workspace);
    return reply_with_epoch(bn_settings_json(&after.settings), after.epoch);
}

bn_reply bn_get_workers(bn_workspace *workspace, const bn_request *request) {
    bn_workers workers = bn_demand_read(request->services->demand);
    const bn_scaling *scale = &workers.scale;
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    return bn_reply_json(
        json_pack("{si si si si sb sb so}", "requested", (int)now.workers, "pool",
                  (int)scale->requested, "connected", (int)workers.connected, "max",
                  (int)scale->max, "adjustable", scale->adjustable, "parked", scale->parked,
                  "problem", bn_json_text(*scale->problem.text ? scale->problem.text : NULL)));
}

bn_reply bn_put_workers(bn_workspace *workspace, const bn_request *request) {
    static const bn_field fields[] = {
        {"requested", BN_FIELD_WHOLE, 0, UINT32_MAX, .required = true,
         .expected = "a whole number of workers"},
        {"pool", BN_FIELD_READ_ONLY},
        {"connected", BN_FIELD_READ_ONLY},
        {"max", BN_FIELD_READ_ONLY},
        {"adjustable", BN_FIELD_READ_ONLY},
        {"parked", BN_FIELD_READ_ONLY},
        {"problem", BN_FIELD_READ_ONLY},
        {0},
    };
    bn_demand *demand = request->services->demand;
    bn_error err;
    json_auto_t *order = bn_fields_apply(fields, NULL, request->body, &err);
    if (!order) return bn_reply_error(&err);
    uint32_t requested = (uint32_t)bn_json_number_at(order, "requested");
    uint32_t max = bn_demand_read(demand).scale.max;
    if (requested > max)
        return bn_reply_refusal(BN_ERR_INVALID,
                                "requested passes the maximum of %u workers: ask for fewer, or "
                                "raise --max-workers",
                                max);
    if (!bn_demand_request(demand, workspace, requested, &err)) return bn_reply_error(&err);
    return bn_get_workers(workspace, request);
}
