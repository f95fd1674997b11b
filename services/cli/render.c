/* render.c: `bounce render`, which starts the services and orders a still from them as a browser
 * would. */
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/cli/client.h"
#include "services/cli/commands.h"
#include "services/cli/order.h"
#include "services/cli/ports.h"
#include "services/cli/progress.h"
#include "services/cli/stats.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

static const size_t MAX_EDITS_BYTES = 16u << 20, MAX_MAP_BYTES = 2000u << 20;

typedef struct {
    bn_order order;
    bn_supervisor *supervisor;
    bn_client *client;
    bn_marks marks;
} session;

/* Found out before the render rather than after it. */
static bool check_writable(const char *path, bn_error *err) {
    if (!path) return true;
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return bn_fail(err, "write %s: it is %s", path,
                       S_ISDIR(found.st_mode) ? "a folder" : "no plain file");
    char *copy = bn_strdup(path);
    bool ok = access(dirname(copy), W_OK | X_OK) == 0;
    if (!ok) bn_error_set(err, "write %s: %s", path, strerror(errno));
    free(copy);
    return ok;
}

/* Whether the supervisor is still at work. A failed one has logged its own cause. */
static bool is_working(bn_supervisor_state state, bn_error *err) {
    if (state == BN_SUPERVISOR_READY) return true;
    return bn_fail(err, "%s",
                   state == BN_SUPERVISOR_INTERRUPTED ? "interrupted; nothing was written" : "");
}

static bool put_file(bn_client *client, const char *route, const char *path, size_t limit,
                     bn_error *err) {
    bn_bytes file;
    if (!bn_file_read(path, limit, &file, err)) return false;
    bool ok = bn_client_send(client, "PUT", route, file, err);
    if (!ok) bn_error_prefix(err, "%s", path);
    free(file.data);
    return ok;
}

static bool call(bn_client *client, const char *method, const char *route, json_t *body,
                 bn_error *err) {
    if (!body) return bn_fail(err, "a name on the command line is not valid UTF-8");
    json_auto_t *answer = bn_client_call(client, method, route, body, err);
    json_decref(body);
    return answer != NULL;
}

static const char *environment_kind(const char *environment) {
    static const char *const words[] = {"sky", "studio", "none"};
    for (size_t i = 0; i < BN_COUNT(words); i++)
        if (strcasecmp(environment, words[i]) == 0) return words[i];
    return "map";
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The map goes first, since the edits may name it. */
static bool set_the_scene(const session *run, bn_error *err) {
    const bn_order *order = &run->order;
    const char *kind = order->environment ? environment_kind(order->environment) : "";
    bool has_map = strcmp(kind, "map") == 0;
    if (has_map) {
        char *route = bn_client_route(run->client, "environments", file_name(order->environment));
        bool uploaded = put_file(run->client, route, order->environment, MAX_MAP_BYTES, err);
        free(route);
        if (!uploaded) return false;
    }
    if (order->edits && !put_file(run->client, "edits", order->edits, MAX_EDITS_BYTES, err))
        return false;
    if (order->environment) {
        json_t *patch = json_pack("{s{ss ss?}}", "environment", "kind", kind, "map",
                                  has_map ? file_name(order->environment) : NULL);
        if (!call(run->client, "PATCH", "edits", patch, err)) return false;
    }
    return !order->camera ||
           call(run->client, "PUT", "camera", json_pack("{ss}", "name", order->camera), err);
}

static bool has_state(const json_t *object, const char *state) {
    const char *found = json_string_value(json_object_get(object, "state"));
    return found && strcmp(found, state) == 0;
}

/* Tends the supervisor between two polls: briefly at first, so that a short render ends on time. */
static bool pause_polling(const session *run, bn_error *err) {
    double elapsed_ms = 1e3 * (bn_now_s() - run->marks.started_s);
    return is_working(bn_supervisor_tend(run->supervisor, (int)fmin(5 + elapsed_ms / 30, 200)),
                      err);
}

/* Returns the finished still. */
static json_t *await_still(const session *run, const char *route, bn_error *err) {
    while (pause_polling(run, err)) {
        json_auto_t *still = bn_client_call(run->client, "GET", route, NULL, err);
        if (!still) break;
        if (has_state(still, "failed")) {
            bn_error_set(err, "%s", json_string_value(json_object_get(still, "problem")));
            break;
        }
        bn_progress_show(still);
        if (has_state(still, "done")) return json_incref(still);
    }
    return NULL;
}

static bool await_direct(const session *run, bn_error *err) {
    do {
        json_auto_t *status = bn_client_call(run->client, "GET", "status", NULL, err);
        if (!status) return false;
        if (json_array_size(json_object_get(status, "processes")) > 0) return true;
    } while (pause_polling(run, err));
    return false;
}

static void report_import_notes(const session *run) {
    bn_error ignored;
    json_auto_t *scene = bn_client_call(run->client, "GET", "scene", NULL, &ignored);
    const json_t *notes = json_object_get(scene, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        bn_log("note: %s", json_string_value(json_array_get(notes, i)));
}

static bool render_still(session *run, bn_error *err) {
    const bn_order *order = &run->order;
    run->marks.cpu_at_order_s = bn_supervisor_cpu_s(run->supervisor);
    json_auto_t *ordered = bn_client_call(run->client, "POST", "stills", order->still, err);
    if (!ordered) return false;
    char route[128], image_route[256];
    snprintf(route, sizeof route, "stills/%s", json_string_value(json_object_get(ordered, "id")));
    snprintf(image_route, sizeof image_route, "%s/%s", route, order->image);

    json_auto_t *still = await_still(run, route, err);
    bn_bytes image = {0};
    bool ok =
        still && bn_client_download(run->client, image_route, &image, err) &&
        (!order->stats || bn_stats_write(order->stats, still, run->supervisor, run->marks, err)) &&
        bn_file_replace(order->output, image.data, image.size, err);
    free(image.data);
    return ok;
}

static bool render_in(session *run, const char *folder, bn_error *err) {
    bn_listener listener;
    if (!bn_ports_listen("127.0.0.1", 0, &listener, err)) return false;
    run->order.supervisor.data = folder;
    run->order.supervisor.http_fd = listener.fd;
    const char *token = bn_supervisor_invent_secret(BN_TOKEN_VARIABLE);
    run->supervisor = bn_supervisor_start(&run->order.supervisor, err);
    bool ok = run->supervisor && is_working(bn_supervisor_await_ready(run->supervisor), err);
    close(listener.fd); /* So that a request to a dead gateway fails, and does not wait. */
    run->client = bn_client_create(listener.port, token);
    ok = ok && await_direct(run, err) && set_the_scene(run, err) && render_still(run, err);
    bn_progress_erase();
    if (ok) report_import_notes(run);
    bn_client_destroy(run->client);
    bn_supervisor_stop(run->supervisor);
    return ok;
}

int bn_command_render(int argc, char **argv) {
    session run = {.order = bn_order_parse(argc, argv), .marks.started_s = bn_now_s()};
    const char *temporary = getenv("TMPDIR");
    char *folder = bn_format("%s/bounce-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    bn_error err = {0};
    bool ok = check_writable(run.order.output, &err) && check_writable(run.order.stats, &err) &&
              (mkdtemp(folder) || bn_fail(&err, "create %s: %s", folder, strerror(errno)));
    if (ok) {
        ok = render_in(&run, folder, &err);
        bn_path_remove(folder);
    }
    if (!ok && *err.text) bn_log("%s", err.text);
    free(folder);
    json_decref(run.order.still);
    return ok ? 0 : BN_EXIT_FAILURE;
}
