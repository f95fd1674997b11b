/* measure.c: `bounce measure`, which orders a measurement of the edits' planes as a browser would.
 */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "services/cli/commands.h"
#include "services/cli/output.h"
#include "services/cli/session.h"
#include "shared/base/flags.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/scene/sensors.h"

typedef struct {
    bn_session_config session;
    const char *output, *format, *camera;
    json_t *body; /* Of POST /api/v1/measurements. */
} measure_order;

static const char *format_of(const char *output) {
    static const char *const FORMATS[] = {"json", "csv", "html"};
    const char *dot = strrchr(output, '.');
    for (size_t i = 0; dot && i < BN_COUNT(FORMATS); i++)
        if (strcasecmp(dot + 1, FORMATS[i]) == 0) return FORMATS[i];
    bn_usage_error("the output '%s' must end in .json, .csv or .html", output);
}

static measure_order parse(int argc, char **argv) {
    measure_order order = {0};
    bn_supervisor_config *services = &order.session.supervisor;
    uint32_t bounces = 0, seed = 0;
    double error = 0, area_m2 = 0;
    bool bounces_given = false, workers_given = false, daylight_factor = false;
    const char *sun_date = NULL;
    const bn_flag flags[] = {
        {"output", "OUT", "A .json, .csv or .html file", 'o', .text = &order.output},
        {"edits", "FILE", "Edits, whose planes are measured", .text = &order.session.edits},
        {"env", "FILE|sky|overcast|studio|none",
         "The light from outside: a .hdr or .exr map, or a word",
         .text = &order.session.environment},
        {"bounces", "B", "Reflections before light reaches a plane (256)", .whole = &bounces,
         .max = BN_MAX_SENSOR_BOUNCES, .given = &bounces_given},
        {"error", "SHARE", "The standard error of each mean (0.005)", .real = &error, .min = 0.0005,
         .max = 0.1},
        {"seed", "S", "Chooses the noise (0)", .whole = &seed, .max = UINT32_MAX},
        {"daylight-factor", NULL, "Also measure it, under the CIE overcast sky",
         .on = &daylight_factor},
        {"sun-hours", "DATE", "Also the hours of direct sun on that day, at the edits' place",
         .text = &sun_date},
        {"area", "M2", "The floor's, for watts per square metre (the level planes')",
         .real = &area_m2, .min = 0.01, .max = 1e9},
        {"camera", "NAME", "For the pictures of an .html report (the first)",
         .text = &order.camera},
        {"server", "URL", "Measure on this running installation", .text = &order.session.server},
        {"token-file", "FILE", "Holds its token (or " BN_TOKEN_VARIABLE ")",
         .text = &services->token_file},
        {"workers", "K", "Worker processes (0, or 1 under strict roles)",
         .whole = &services->workers, .max = BN_MAX_WORKERS, .given = &workers_given},
        BN_SUPERVISOR_FLAGS(*services),
    };
    const bn_command_line line = {
        .usage = "bounce measure SCENE --edits FILE -o OUT [OPTION...]",
        .summary = "Measures the illuminance on the planes of an edits file.",
        .flags = flags,
        .flag_count = BN_COUNT(flags),
        .operand = &services->scene,
    };
    bn_flags_parse(&line, argc, argv);
    if (!services->scene) bn_usage_error("name the scene to measure: a file, or demo");
    if (!order.session.edits) bn_usage_error("name the edits that hold the planes, with --edits");
    if (!order.output) bn_usage_error("name the file to write, with -o");
    if (services->roles == BN_ROLES_STRICT && services->workers == 0) {
        if (workers_given) bn_usage_error("--roles strict needs at least one worker");
        services->workers = 1;
    }
    order.format = format_of(order.output);
    order.body = json_pack(
        "{sI sb ss* so* so* so*}", "seed", (json_int_t)seed, "daylight_factor", daylight_factor,
        "sun_date", sun_date, "bounces", bounces_given ? json_integer(bounces) : NULL, "error",
        error > 0 ? json_real(error) : NULL, "area_m2", area_m2 > 0 ? json_real(area_m2) : NULL);
    if (!order.body) bn_usage_error("--sun-hours takes a date, such as 2030-06-21");
    return order;
}

static bool choose_camera(bn_client *client, const char *name, bn_error *err) {
    json_auto_t *body = json_pack("{ss}", "name", name);
    if (!body) return bn_fail(err, "the camera's name is not valid UTF-8");
    json_auto_t *answer = bn_client_call(client, "PUT", "camera", body, err);
    return answer != NULL;
}

static bool measure(bn_session *session, const measure_order *order, bn_error *err) {
    bn_client *client = bn_session_client(session);
    if (order->camera && !choose_camera(client, order->camera, err)) return false;
    json_auto_t *started = bn_client_call(client, "POST", "measurements", order->body, err);
    if (!started) return false;
    g_autofree char *route =
        bn_client_route(client, "measurements", json_string_value(json_object_get(started, "id")));
    g_autofree char *state_route = g_strconcat(route, "?results=false", NULL);
    g_autofree char *report_route = g_strconcat(route, "/report.", order->format, NULL);
    json_auto_t *done = bn_session_await(session, state_route, err);
    bn_bytes report = {0};
    bool ok = done && bn_client_download(client, report_route, &report, err) &&
              bn_file_replace(order->output, report.data, report.size, err);
    free(report.data);
    if (order->session.server)
        json_decref(bn_client_call(client, "DELETE", route, NULL, &(bn_error){0}));
    return ok;
}

int bn_command_measure(int argc, char **argv) {
    measure_order order = parse(argc, argv);
    bn_error err = {0};
    bn_session *session =
        bn_output_check(order.output, &err) ? bn_session_open(&order.session, &err) : NULL;
    bool ok = session && measure(session, &order, &err);
    bn_session_close(session);
    if (!ok && *err.text) bn_log("%s", err.text);
    json_decref(order.body);
    return ok ? 0 : BN_EXIT_FAILURE;
}
