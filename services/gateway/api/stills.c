/* stills.c: ordering a still, and following it. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "services/gateway/workspace/spec.h"
#include "shared/base/limits.h"
#include "shared/base/message.h"

/* An order's other fields are settings. */
static const bn_field ORDER_FIELDS[] = {
    {"spp", BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true},
    {"seconds", BN_FIELD_NUMBER, 0, 1e7, .nullable = true},
    {"wait_for_workers", BN_FIELD_WHOLE, 0, BN_MAX_WORKERS, .nullable = true},
    {"camera", BN_FIELD_OBJECT, .nullable = true},
    {0},
};

/* Moves the order's own fields out of `body`, and returns them. */
static json_t *split_order(json_t *body, bn_error *err) {
    if (json_object_get(body, "target_spp") || json_object_get(body, "samples_per_worker")) {
        bn_error_set(err, "a still takes spp instead of target_spp or samples_per_worker");
        return NULL;
    }
    json_t *given = json_object();
    for (const bn_field *field = ORDER_FIELDS; field->name; field++) {
        json_t *value = json_object_get(body, field->name);
        if (value) json_object_set(given, field->name, value);
        json_object_del(body, field->name);
    }
    json_t *order = bn_fields_apply(ORDER_FIELDS, NULL, given, err);
    json_decref(given);
    return order;
}

static json_t *settings_for(const bn_workspace_state *now, const json_t *changes, bn_error *err) {
    json_t *base = json_copy(now->settings);
    json_object_set_new(base, "quality", json_string("final"));
    json_object_set_new(base, "noise_target", json_null());
    json_t *settings = bn_settings_change(base, changes, BN_MAX_PICTURE_PIXELS, err);
    json_decref(base);
    return settings;
}

static void apply_order(Bn__RenderSpec *view, const json_t *order, const bn_progress *live) {
    double seconds = bn_json_number_at(order, "seconds"), spp = bn_json_number_at(order, "spp");
    if (spp || seconds) view->goal->samples = spp ? (uint32_t)spp : BN_MAX_SAMPLES;
    view->goal->has_seconds = view->goal->has_wait_for_workers = true;
    view->goal->seconds = seconds;
    view->goal->wait_for_workers = (uint32_t)bn_json_number_at(order, "wait_for_workers");

    /* The live exposure holds still while lights are edited, so metering again would differ. */
    bool as_live = !json_is_object(json_object_get(order, "camera")) &&
                   !bn_json_has_number(live->now.settings, "exposure");
    if (as_live && !view->display->has_exposure_stops && live->shown &&
        live->shown->has_exposure_stops) {
        view->display->has_exposure_stops = true;
        view->display->exposure_stops = live->shown->exposure_stops;
    }
}

/* The view that the request orders, for bn_message_free. */
static Bn__RenderSpec *view_for(bn_gateway *gateway, const bn_request *request,
                                const bn_progress *live, bn_error *err) {
    const bn_workspace_state *now = &live->now;

    json_t *changes = request->body ? json_copy(request->body) : json_object();
    json_t *order = split_order(changes, err);
    json_t *settings = order ? settings_for(now, changes, err) : NULL;
    json_t *camera = settings ? bn_camera_change(now->camera, json_object_get(order, "camera"),
                                                 now->project.model->manifest, err)
                              : NULL;
    Bn__RenderSpec *view = NULL;
    if (camera && bn_api_check_gather(gateway, settings, err)) {
        Bn__Lighting *lighting = bn_project_lighting(&now->project);
        view = bn_spec_make(
            &(bn_spec_parts){"", now->project.model, lighting, camera, settings, now->workers});
        apply_order(view, order, live);
        bn_spec_succeed(view, NULL, bn_workspace_issue_epoch(gateway->workspace));
        bn_message_free(lighting);
    }
    json_decref(camera);
    json_decref(settings);
    json_decref(order);
    json_decref(changes);
    return view;
}

static json_t *describe(bn_gateway *gateway, const bn_still *still) {
    static const Bn__WorkspaceStatus nothing_shown = BN__WORKSPACE_STATUS__INIT;
    Bn__Status *status = bn_renderer_status(gateway->renderer, 0, &(bn_error){0});
    const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, still->id);
    if (!shown) shown = &nothing_shown;
    bool abandoned = *still->abandoned.text;
    bn_phase phase = abandoned ? BN_FAILED : bn_phase_of(shown);

    json_t *json = json_pack(
        "{ss si si ss so si si so so so so so}", "id", still->id, "width", (int)still->width,
        "height", (int)still->height, "state",
        phase == BN_CONVERGED ? "done" : bn_phase_word(phase), "problem",
        bn_json_text(abandoned ? still->abandoned.text : shown->problem), "spp", (int)shown->spp,
        "target_spp", (int)still->target_spp, "progress", bn_json_number(true, shown->progress),
        "seconds_left", bn_json_number(shown->has_seconds_left, shown->seconds_left), "load_s",
        bn_json_number(true, shown->load_s), "render_s", bn_json_number(true, shown->render_s),
        "processes", bn_api_processes(status, true));
    bn_message_free(status);
    return json;
}

bn_reply bn_post_still(bn_gateway *gateway, const bn_request *request) {
    bn_progress live = bn_progress_read(gateway->workspace, gateway->renderer);
    bn_error err;
    bn_still still;
    Bn__RenderSpec *view =
        bn_api_has_model(&live.now.project, &err) ? view_for(gateway, request, &live, &err) : NULL;
    bool ok = view && bn_stills_order(gateway->stills, view, &live.now.project, &still, &err);
    bn_message_free(view);
    bn_progress_clear(&live);
    return bn_reply_json_or(ok ? describe(gateway, &still) : NULL, &err);
}

bn_reply bn_get_stills(bn_gateway *gateway, const bn_request *request) {
    bn_still still;
    bool found = bn_stills_find(gateway->stills, NULL, &still, &(bn_error){0});
    return bn_reply_json(json_pack("{s[o*]}", "stills", found ? describe(gateway, &still) : NULL));
}

bn_reply bn_get_still(bn_gateway *gateway, const bn_request *request) {
    bn_still still;
    bn_error err;
    bool found = bn_stills_find(gateway->stills, request->parameter, &still, &err);
    return bn_reply_json_or(found ? describe(gateway, &still) : NULL, &err);
}

bn_reply bn_get_still_image(bn_gateway *gateway, const bn_request *request) {
    bn_still still;
    bn_error err;
    if (!bn_stills_find(gateway->stills, request->parameter, &still, &err))
        return bn_reply_error(&err);
    if (*still.abandoned.text) return bn_reply_refusal(BN_ERR_CONFLICT, "%s", still.abandoned.text);
    return bn_api_image(gateway, request, still.id, still.pass);
}

bn_reply bn_delete_still(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    bool done = bn_stills_cancel(gateway->stills, request->parameter, &err);
    gateway->studio.sweep_due = true;
    return bn_reply_done_or(done, &err);
}
