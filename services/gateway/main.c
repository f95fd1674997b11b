/* bounce-gateway: HTTP, the viewer, access, and everything durable. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/supervisor.pb-c.h"
#include "services/gateway/api/router.h"
#include "services/gateway/api/routes.h"
#include "services/gateway/app/gateway.h"
#include "services/gateway/http/server.h"
#include "services/gateway/store/backup.h"
#include "shared/base/flags.h"
#include "shared/base/limits.h"
#include "shared/base/listener.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/process.h"

#define TOKEN_VARIABLE "BOUNCE_TOKEN"

enum { MAX_FD = 1 << 20, MAX_MB = 1 << 24, MAX_WORKSPACES = 100000 };

typedef struct {
    bn_gateway_config gateway;
    const char *bind, *token_file, *backup, *restore;
    uint32_t port, metrics_port, listen_fd, patience_s, idle_s;
    bool has_metrics_port, has_listen_fd;
} options;

static options parse_options(int argc, char **argv) {
    options o = {.bind = "127.0.0.1", .port = 8080, .patience_s = 20, .idle_s = 620};
    bn_gateway_config *g = &o.gateway;
    *g = (bn_gateway_config){.max_viewers = 256,
                             .max_workspaces = 256,
                             .stills_mb = 8192,
                             .max_visitors = 8,
                             .revisions = 10,
                             .sleep_after_s = 120,
                             .max_upload_mb = 4096,
                             .scaler.max_workers = 64};
    const char *direct = BN_DEFAULT_ADDRESS;
    uint32_t supervisor_fd = 0;
    bool supervised = false;
    double park_minutes = 0;
    const bn_flag flags[] = {
        {"data", "DIR", "The data folder", .text = &g->data},
        {"direct", "HOST:PORT", "The direct process (" BN_DEFAULT_ADDRESS ")", .text = &direct},
        {"scene", "PATH|demo", "Add this to the library and show it", .text = &g->scene},
        {"bind", "ADDRESS", "Listen here (127.0.0.1), or on all: *; those need a token",
         .text = &o.bind},
        {"port", "PORT", "Listen on this port (8080)", .whole = &o.port, .max = UINT16_MAX},
        {"listen-fd", "N", "Use this listening socket instead", .whole = &o.listen_fd,
         .max = MAX_FD, .given = &o.has_listen_fd},
        {"metrics-port", "PORT", "Serve /metrics on this port", .whole = &o.metrics_port,
         .max = UINT16_MAX, .given = &o.has_metrics_port},
        {"token-file", "FILE", "Ask for the token in this file (or in " TOKEN_VARIABLE ")",
         .text = &o.token_file},
        {"supervisor-fd", "N", "Ask `bounce` for workers on this socket", .whole = &supervisor_fd,
         .max = MAX_FD, .given = &supervised},
        {"workers", "K", "The workers that it runs already", .whole = &g->scaler.workers,
         .max = BN_MAX_WORKERS},
        {"deployment", "NAME", "Scale this Kubernetes Deployment", .text = &g->scaler.deployment},
        {"replicas-from", "NAME", "Scale it as this ConfigMap says, whenever that changes",
         .text = &g->scaler.config_map},
        {"park-after-minutes", "M", "Scale it to zero when idle this long", .real = &park_minutes,
         .max = 1e6},
        {"max-workers", "N", "The most that can be requested (64)", .whole = &g->scaler.max_workers,
         .max = BN_MAX_WORKERS},
        {"max-viewers", "N", "The most open streams (256)", .whole = &g->max_viewers, .min = 1,
         .max = 10000},
        {"stills-mb", "MB", "The most room that stills may take (8192)", .whole = &g->stills_mb,
         .min = 1, .max = UINT32_MAX},
        {"max-visitors", "N", "Clients who may walk rooms at once (8)", .whole = &g->max_visitors,
         .min = 1, .max = 64},
        {"max-workspaces", "N", "The most workspaces (256)", .whole = &g->max_workspaces, .min = 1,
         .max = MAX_WORKSPACES},
        {"sleep-after", "SECONDS", "A workspace that nobody uses for this long sleeps (120)",
         .real = &g->sleep_after_s, .min = 0.1, .max = 1e9},
        {"revisions", "N", "Earlier revisions to keep of each file (10)", .whole = &g->revisions,
         .min = 1, .max = 1000},
        {"max-upload-mb", "MB", "The largest upload (4096)", .whole = &g->max_upload_mb, .min = 1,
         .max = MAX_MB},
        {"scene-memory-mb", "MB", "A renderer's memory limit (this machine's)",
         .whole = &g->scene_memory_mb, .min = 1, .max = MAX_MB},
        {"client-timeout", "SECONDS", "Cut off a client that stalls this long (20)",
         .whole = &o.patience_s, .min = 1, .max = 3600},
        {"idle-timeout", "SECONDS", "Close a connection that rests this long (620)",
         .whole = &o.idle_s, .min = 1, .max = 86400},
        {"backup", "FILE|-", "Only write a backup of the data folder", .text = &o.backup},
        {"restore", "FILE|-", "Only fill a new data folder from a backup", .text = &o.restore},
        {"stills-only", NULL, "Render no live view, and copy no scene", .on = &g->stills_only},
    };
    bn_flags_parse(&(bn_command_line){"bounce-gateway --data DIR [OPTION...]",
                                      "Serves Bounce's viewer and HTTP API, and keeps its scenes.",
                                      flags, BN_COUNT(flags)},
                   argc, argv);
    bn_error err;
    if (!g->data) bn_usage_error("--data is needed");
    if (!bn_address_parse(direct, &g->direct, &err)) bn_usage_error("--direct: %s", err.text);
    if (supervised && g->scaler.deployment)
        bn_usage_error("--supervisor-fd and --deployment exclude each other");
    g->scaler.supervisor_fd = supervised ? (int)supervisor_fd : -1;
    g->scaler.park_after_s = 60 * park_minutes;
    if (g->scaler.workers > g->scaler.max_workers) g->scaler.max_workers = g->scaler.workers;
    return o;
}

/* The importer, which reads strangers' files, inherits neither secrets nor sockets. */
static bool take_secrets(options *o, char **token, bn_error *err) {
    const char *variable = getenv(TOKEN_VARIABLE);
    bool wanted = o->token_file || (variable && *variable);
    if (wanted)
        *token =
            o->token_file ? bn_token_read_file(o->token_file, err) : bn_token_clean(variable, err);
    o->gateway.token = *token;
    o->gateway.control_key = bn_secret_key(bn_secret(), "link");
    unsetenv(TOKEN_VARIABLE);
    unsetenv(BN_SECRET_VARIABLE);
    if (o->has_listen_fd) fcntl((int)o->listen_fd, F_SETFD, FD_CLOEXEC);
    fcntl(o->gateway.scaler.supervisor_fd, F_SETFD, FD_CLOEXEC);
    return *token || !wanted;
}

typedef struct {
    int api_fd, metrics_fd; /* The latter is -1 without metrics. */
    bn_endpoint endpoint;
} listeners;

static bool open_listeners(const options *o, listeners *out, bn_error *err) {
    out->api_fd = o->has_listen_fd ? (int)o->listen_fd : bn_listener_open(o->bind, o->port, err);
    if (out->api_fd < 0 || !bn_listener_endpoint(out->api_fd, &out->endpoint, err)) return false;
    if (!out->endpoint.is_loopback && !o->gateway.token)
        return bn_fail(err,
                       "without a token, Bounce serves loopback only: to listen on %s, give "
                       "--token-file FILE",
                       out->endpoint.host);
    out->metrics_fd =
        o->has_metrics_port ? bn_listener_open(out->endpoint.host, o->metrics_port, err) : -1;
    return out->metrics_fd >= 0 || !o->has_metrics_port;
}

static void report_ready(const options *o, const bn_endpoint *endpoint) {
    if (o->gateway.scaler.supervisor_fd < 0) {
        bn_log_info("serving on %s port %u", endpoint->host, endpoint->port);
        return;
    }
    Bn__SupervisorRequest request = BN__SUPERVISOR_REQUEST__INIT;
    request.request_case = BN__SUPERVISOR_REQUEST__REQUEST_READY;
    request.ready = true;
    bn_bytes bytes = bn_message_pack(&request);
    send(o->gateway.scaler.supervisor_fd, bytes.data, bytes.size, MSG_NOSIGNAL);
    free(bytes.data);
}

static bool serve(const options *o, const listeners *sockets, bn_error *err) {
    bn_gateway *gateway = bn_gateway_create(&o->gateway, err);
    if (!gateway) return false;
    const bn_services *services = bn_gateway_services(gateway);
    bn_server_config api_config = {.listen_fd = sockets->api_fd,
                                   .routes = bn_api_routes,
                                   .router = &bn_api_router,
                                   .services = services,
                                   .incoming = services->folder->incoming,
                                   .max_file_mb = o->gateway.max_upload_mb,
                                   .max_streams = o->gateway.max_viewers,
                                   .patience_s = o->patience_s,
                                   .idle_s = o->idle_s};
    bn_server_config metrics_config = {
        sockets->metrics_fd,         bn_metrics_routes,  &bn_open_router, services,
        .patience_s = o->patience_s, .idle_s = o->idle_s};
    bn_server *api = NULL, *metrics = NULL;
    bool ok = (api = bn_server_start(&api_config, err)) &&
              (sockets->metrics_fd < 0 || (metrics = bn_server_start(&metrics_config, err)));
    if (ok) {
        bn_gateway_await_scene(gateway);
        report_ready(o, &sockets->endpoint);
        bn_gateway_run(gateway);
    }
    bn_gateway_stop(gateway);
    bn_server_stop(api);
    bn_server_stop(metrics);
    bn_gateway_destroy(gateway);
    return ok;
}

static int back_up_or_restore(const options *o) {
    if (o->backup && o->restore) bn_usage_error("--backup and --restore exclude each other");
    bn_folder *folder = bn_folder_at(o->gateway.data);
    bn_error err;
    bool ok = o->backup ? bn_backup_write(folder, o->backup, &err)
                        : bn_backup_restore(folder, o->restore, &err);
    if (!ok) bn_log("%s", err.text);
    bn_folder_close(folder);
    return ok ? 0 : BN_EXIT_FAILURE;
}

int main(int argc, char **argv) {
    options o = parse_options(argc, argv);
    if (o.backup || o.restore) return back_up_or_restore(&o);
    o.gateway.stop_fd = bn_process_become_service();
    char *token = NULL;
    listeners sockets;
    bn_error err;
    bool ok = take_secrets(&o, &token, &err) && open_listeners(&o, &sockets, &err) &&
              serve(&o, &sockets, &err);
    free(token);
    bool was_stopped = poll(&(struct pollfd){.fd = o.gateway.stop_fd, .events = POLLIN}, 1, 0) > 0;
    if (ok || was_stopped) return 0;
    bn_log("%s", err.text);
    return BN_EXIT_FAILURE;
}
