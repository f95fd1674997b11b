/* measurements.c: measuring the edits' planes, the reports, and the cities that a sun can be set
 * by. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/zones.h"
#include "services/gateway/measure/csv.h"
#include "services/gateway/measure/pictures.h"
#include "shared/base/message.h"

bn_reply bn_get_cities(bn_workspace *none, const bn_request *request) {
    return bn_reply_json(json_pack("{sO}", "cities", bn_zone_cities()));
}

/* The scene through the workspace's camera and settings. */
static Bn__RenderSpec *spec_of(const bn_edited_scene *scene, const bn_workspace_state *now) {
    return bn_spec_make(&(bn_spec_parts){"", scene, &now->camera, &now->settings, now->workers});
}

bn_reply bn_post_measurement(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err) || !bn_workspace_has_model(&now, &err))
        return bn_reply_error(&err);
    if (*now.scene->problem.text)
        return bn_reply_refusal(BN_ERR_CONFLICT, "%s", now.scene->problem.text);
    Bn__RenderSpec *spec = spec_of(now.scene, &now);
    json_t *state = bn_measurements_start(request->services->measurements, now.scene, spec,
                                          request->body, &err);
    bn_message_free(spec);
    return bn_reply_json_or(state, &err);
}

bn_reply bn_get_measurements(bn_workspace *none, const bn_request *request) {
    return bn_reply_json(
        json_pack("{so}", "measurements", bn_measurements_list(request->services->measurements)));
}

/* Asking keeps the workspace awake, and with it the workers that it has requested. */
bn_reply bn_get_measurement(bn_workspace *workspace, const bn_request *request) {
    bool with_results = true;
    bn_error err;
    if (json_object_get(request->query, "results") &&
        !bn_query_switch(request, "results", &with_results, &err))
        return bn_reply_error(&err);
    return bn_reply_json_or(bn_measurements_read(request->services->measurements,
                                                 request->parameters[0], with_results, &err),
                            &err);
}

bn_reply bn_delete_measurement(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(
        bn_measurements_remove(request->services->measurements, request->parameters[0], &err),
        &err);
}

/* The designer may have looked for a better view since the measurement began. */
static bn_reply reply_html(bn_workspace *workspace, bn_measured *measured) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    if (now.has_camera && now.scene &&
        strcmp(now.scene->revision.text, measured->scene->revision.text) == 0 &&
        strcmp(now.scene_id.text, measured->scene->scene_id.text) == 0) {
        bn_message_free(measured->spec);
        measured->spec = spec_of(measured->scene, &now);
    }
    bn_report_pictures pictures = {0};
    bn_error err;
    bn_reply reply = bn_report_pictures_render(measured->render, measured->spec, &pictures, &err)
                         ? bn_reply_bytes(bn_measurement_report(measured->results, &pictures),
                                          "text/html; charset=utf-8")
                         : bn_reply_error(&err);
    free(pictures.beauty.data);
    free(pictures.false_color.data);
    return reply;
}

bn_reply bn_get_report(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_measured) measured = {0};
    bn_error err;
    if (!bn_measurements_finished(request->services->measurements, request->parameters[0],
                                  &measured, &err))
        return bn_reply_error(&err);
    if (g_str_has_suffix(request->path, ".json"))
        return bn_reply_json(json_incref(measured.results));
    bn_reply reply =
        g_str_has_suffix(request->path, ".csv")
            ? bn_reply_bytes(bn_measurement_csv(measured.results), "text/csv; charset=utf-8")
            : reply_html(workspace, &measured);
    return reply.status == MHD_HTTP_OK ? bn_reply_with(reply, "Content-Disposition", "attachment")
                                       : reply;
}
