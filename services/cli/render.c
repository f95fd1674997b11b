/* render.c: `bounce render`, which orders a still as a browser would. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "services/cli/commands.h"
#include "services/cli/order.h"
#include "services/cli/output.h"
#include "services/cli/stats.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

static void report_import_notes(const json_t *scene) {
    const json_t *notes = json_object_get(scene, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        bn_log("note: %s", json_string_value(json_array_get(notes, i)));
}

static bool fetch_still(bn_session *session, const bn_order *order, const char *route,
                        bn_marks marks, bn_error *err) {
    json_auto_t *still = bn_session_await(session, route, err);
    g_autofree char *image_route = g_strconcat(route, "/", order->image, NULL);
    bn_bytes image = {0};
    bool ok = still && bn_client_download(bn_session_client(session), image_route, &image, err) &&
              (!order->stats ||
               bn_stats_write(order->stats, still, bn_session_supervisor(session), marks, err)) &&
              bn_file_replace(order->output, image.data, image.size, err);
    free(image.data);
    return ok;
}

static bool render(bn_session *session, const bn_order *order, bn_marks marks, bn_error *err) {
    bn_client *client = bn_session_client(session);
    const bn_supervisor *supervisor = bn_session_supervisor(session);
    json_auto_t *scene = bn_client_call(client, "GET", "scene", NULL, err);
    if (supervisor) marks.cpu_at_order_s = bn_supervisor_cpu_s(supervisor);
    json_auto_t *still = scene ? bn_client_call(client, "POST", "stills", order->still, err) : NULL;
    if (!still) return false;
    bn_session_leave_scene(session);

    const char *id = json_string_value(json_object_get(still, "id"));
    g_autofree char *route = bn_client_route(client, "stills", id);
    bool ok = fetch_still(session, order, route, marks, err);
    if (order->session.server || order->session.stored)
        json_decref(bn_client_call(client, "DELETE", route, NULL, &(bn_error){0}));
    if (ok) report_import_notes(scene);
    return ok;
}

int bn_command_render(int argc, char **argv) {
    bn_marks marks = {.started_s = bn_now_s()};
    bn_order order = bn_order_parse(argc, argv);
    bn_error err = {0};
    bool ok = bn_output_check(order.output, &err) && bn_output_check(order.stats, &err);
    bn_session *session = ok ? bn_session_open(&order.session, &err) : NULL;
    ok = session && render(session, &order, marks, &err);
    bn_session_close(session);
    if (!ok && *err.text) bn_log("%s", err.text);
    json_decref(order.still);
    return ok ? 0 : BN_EXIT_FAILURE;
}
