/* controls.c: the camera, the settings and the request for workers. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/limits.h"
#include "shared/base/message.h"

enum { DIRECT_START_S = 10 };

static bn_reply reply_with_epoch(json_t *state, uint64_t epoch) {
    json_t *copy = json_copy(state);
    json_object_set_new(copy, "epoch", json_integer((json_int_t)epoch));
    return bn_reply_json(copy);
}

bn_reply bn_get_camera(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_error err;
    bool known = now.camera || bn_api_has_model(&now.project, &err);
    bn_reply reply = known ? reply_with_epoch(now.camera, now.epoch) : bn_reply_error(&err);
    bn_workspace_state_clear(&now);
    return reply;
}

bn_reply bn_put_camera(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_error err = {0};
    json_t *camera = NULL;
    if (bn_api_has_body(request, &err) && bn_api_has_model(&now.project, &err))
        camera = bn_camera_change(now.camera, request->body, now.project.model->manifest, &err);
    bn_workspace_state_clear(&now);
    if (!camera) return bn_reply_error(&err);
    bn_reply reply = reply_with_epoch(camera, bn_workspace_set_camera(gateway->workspace, camera));
    json_decref(camera);
    return reply;
}

bn_reply bn_get_settings(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_reply reply = reply_with_epoch(now.settings, now.epoch);
    bn_workspace_state_clear(&now);
    return reply;
}

bool bn_api_check_gather(bn_gateway *gateway, const json_t *settings, bn_error *err) {
    if (!bn_settings_use_oidn(settings)) return true;
    Bn__Status *status = bn_renderer_status(gateway->renderer, DIRECT_START_S, err);
    bool ok = status && (!status->oidn_problem || bn_fail(err, "%s", status->oidn_problem));
    bn_message_free(status);
    return ok;
}

/* NULL if the settings cannot be used. */
static json_t *change_settings(bn_gateway *gateway, const json_t *changes, uint64_t *epoch,
                               bn_error *err) {
    static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&changing);
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    json_t *settings = bn_settings_change(now.settings, changes, BN_MAX_LIVE_PIXELS, err);
    if (settings) *epoch = bn_workspace_set_settings(gateway->workspace, settings);
    bn_workspace_state_clear(&now);
    pthread_mutex_unlock(&changing);
    return settings;
}

bn_reply bn_patch_settings(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    if (!bn_api_has_body(request, &err) || !bn_api_check_gather(gateway, request->body, &err))
        return bn_reply_error(&err);
    uint64_t epoch = 0;
    json_t *settings = change_settings(gateway, request->body, &epoch, &err);
    if (!settings) return bn_reply_error(&err);
    bn_saver_save(gateway->studio.saver, gateway->workspace);
    bn_reply reply = reply_with_epoch(settings, epoch);
    json_decref(settings);
    return reply;
}

bn_reply bn_get_workers(bn_gateway *gateway, const bn_request *request) {
    bn_workers workers = bn_demand_read(gateway->demand);
    const bn_scaling *scale = &workers.scale;
    return bn_reply_json(json_pack(
        "{si si si sb sb so}", "requested", (int)scale->requested, "connected",
        (int)workers.connected, "max", (int)scale->max, "adjustable", scale->adjustable, "parked",
        scale->parked, "problem", bn_json_text(*scale->problem.text ? scale->problem.text : NULL)));
}

bn_reply bn_put_workers(bn_gateway *gateway, const bn_request *request) {
    static const bn_field fields[] = {
        {"requested", BN_FIELD_WHOLE, 0, UINT32_MAX, .required = true},
        {"connected", BN_FIELD_READ_ONLY},
        {"max", BN_FIELD_READ_ONLY},
        {"adjustable", BN_FIELD_READ_ONLY},
        {"parked", BN_FIELD_READ_ONLY},
        {"problem", BN_FIELD_READ_ONLY},
        {0},
    };
    bn_error err = {0};
    json_t *order = bn_fields_apply(fields, NULL, request->body, &err);
    if (!order) return bn_reply_error(&err);
    uint32_t requested = (uint32_t)bn_json_number_at(order, "requested");
    uint32_t max = bn_demand_read(gateway->demand).scale.max;
    json_decref(order);
    if (requested > max)
        return bn_reply_refusal(BN_ERR_INVALID,
                                "requested passes the maximum of %u workers: ask for fewer, or "
                                "raise --max-workers",
                                max);
    if (!bn_demand_request(gateway->demand, requested, &err)) return bn_reply_error(&err);
    return bn_get_workers(gateway, request);
}
