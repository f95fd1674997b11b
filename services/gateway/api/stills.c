/* stills.c: ordering a still, and following it. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "shared/base/limits.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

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
    json_auto_t *given = json_object();
    for (const bn_field *field = ORDER_FIELDS; field->name; field++) {
        json_t *value = json_object_get(body, field->name);
        if (value) json_object_set(given, field->name, value);
        json_object_del(body, field->name);
    }
    return bn_fields_apply(ORDER_FIELDS, NULL, given, err);
}

static void apply_order(Bn__RenderSpec *spec, const json_t *order, const bn_progress *live) {
    double seconds = bn_json_number_at(order, "seconds"), spp = bn_json_number_at(order, "spp");
    if (spp || seconds) spec->goal->samples = spp ? (uint32_t)spp : BN_MAX_SAMPLES;
    BN_SET(spec->goal, seconds, seconds);
    BN_SET(spec->goal, wait_for_workers, (uint32_t)bn_json_number_at(order, "wait_for_workers"));
    BN_SET(spec->share, queued, true);

    /* The live exposure holds still while lights are edited, so metering again would differ. */
    bool as_live =
        !json_is_object(json_object_get(order, "camera")) && isnan(live->now.settings.exposure);
    if (as_live && !spec->display->has_exposure_stops && live->shown &&
        live->shown->has_exposure_stops)
        BN_SET(spec->display, exposure_stops, live->shown->exposure_stops);
}

/* The spec that the request orders, for bn_message_free. */
static Bn__RenderSpec *spec_for(const bn_request *request, const bn_progress *live, bn_error *err) {
    const bn_workspace_state *now = &live->now;
    json_auto_t *changes = request->body ? json_copy(request->body) : json_object();
    json_auto_t *order = split_order(changes, err);
    const json_t *aim = json_object_get(order, "camera");
    bn_viewpoint camera = now->camera;
    bn_settings settings = now->settings;
    settings.quality = BN__GOAL__QUALITY__FINAL;
    settings.noise_target = NAN;
    if (!order || !bn_settings_change(&settings, changes, BN_MAX_PICTURE_PIXELS, err) ||
        !bn_viewpoint_change(&camera, json_is_object(aim) ? aim : NULL, now->scene->model->manifest,
                             err) ||
        !bn_api_check_gather(request->services->renderer, &settings, err))
        return NULL;
    Bn__RenderSpec *spec =
        bn_spec_make(&(bn_spec_parts){"", now->scene, &camera, &settings, now->workers});
    apply_order(spec, order, live);
    bn_spec_succeed(spec, NULL, bn_workspaces_epochs(request->services->workspaces));
    return spec;
}

static json_t *describe(const bn_services *services, const bn_still *still) {
    static const Bn__WorkspaceStatus nothing_shown = BN__WORKSPACE_STATUS__INIT;
    Bn__Status *status = bn_renderer_status(services->renderer, 0, &(bn_error){0});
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

bn_reply bn_post_still(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_progress) live = bn_progress_read(workspace);
    bn_error err;
    bn_still still;
    Bn__RenderSpec *spec =
        bn_workspace_has_model(&live.now, &err) ? spec_for(request, &live, &err) : NULL;
    bool ok = spec && bn_stills_order(services->stills, spec, live.now.scene, &still, &err);
    bn_message_free(spec);
    return bn_reply_json_or(ok ? describe(services, &still) : NULL, &err);
}

bn_reply bn_get_stills(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    bn_still still;
    bool found = bn_stills_find(services->stills, NULL, &still, &(bn_error){0});
    return bn_reply_json(json_pack("{s[o*]}", "stills", found ? describe(services, &still) : NULL));
}

bn_reply bn_get_still(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    bn_still still;
    bn_error err;
    bool found = bn_stills_find(services->stills, request->parameters[0], &still, &err);
    return bn_reply_json_or(found ? describe(services, &still) : NULL, &err);
}

bn_reply bn_get_still_image(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    bn_still still;
    bn_error err;
    if (!bn_stills_find(services->stills, request->parameters[0], &still, &err))
        return bn_reply_error(&err);
    if (*still.abandoned.text) return bn_reply_refusal(BN_ERR_CONFLICT, "%s", still.abandoned.text);
    return bn_api_image(services->renderer, request, still.id, still.pass);
}

bn_reply bn_delete_still(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(
        bn_stills_cancel(request->services->stills, request->parameters[0], &err), &err);
}
