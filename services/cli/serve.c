/* serve.c: `bounce serve`, which keeps the services running until it is interrupted. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/cli/commands.h"
#include "services/cli/data_folder.h"
#include "services/cli/ports.h"
#include "services/cli/supervisor.h"
#include "shared/base/flags.h"
#include "shared/base/listener.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { DEFAULT_PORT = 8080, MOST_COPIES = 100 };

/* A data folder serves one gateway at a time, so each further copy of `bounce serve` gets its own.
 */
static char *free_data_folder(void) {
    char *first = bn_default_data_folder();
    uint32_t copy = 1;
    while (copy < MOST_COPIES && !bn_claim(first, copy)) copy++;
    if (copy == 1) return first;
    char *folder = bn_format("%s-%u", first, copy);
    bn_log("another copy is using %s, so this one keeps its scenes in %s", first, folder);
    free(first);
    return folder;
}

static void print_url(const char *bind, const bn_endpoint *endpoint, const char *invented_token) {
    bool everywhere = strcmp(endpoint->host, "0.0.0.0") == 0 || strcmp(endpoint->host, "::") == 0;
    const char *host = everywhere ? "127.0.0.1" : bind;
    printf(strchr(host, ':') ? "Bounce is at http://[%s]:%u/" : "Bounce is at http://%s:%u/", host,
           endpoint->port);
    if (invented_token) printf("?token=%s", invented_token);
    printf(" (Ctrl-C stops it)\n");
    fflush(stdout);
}

static bool serve(bn_supervisor_config *config, uint16_t port) {
    bn_error err;
    bn_endpoint endpoint;
    /* The gateway inherits the socket, so that connections wait while a gateway restarts. */
    config->http_fd = bn_listener_open(config->bind, port, &err);
    if (config->http_fd < 0 || !bn_listener_endpoint(config->http_fd, &endpoint, &err)) {
        bn_log("%s", err.text);
        return false;
    }
    const char *token = getenv(BN_TOKEN_VARIABLE), *invented_token = NULL;
    if (!endpoint.is_loopback && !config->token_file && !(token && *token))
        invented_token = bn_supervisor_invent_secret(BN_TOKEN_VARIABLE);

    bn_supervisor *supervisor = bn_supervisor_start(config, &err);
    if (!supervisor) bn_log("%s", err.text);
    bn_supervisor_state state =
        supervisor ? bn_supervisor_await_ready(supervisor) : BN_SUPERVISOR_FAILED;
    if (state == BN_SUPERVISOR_READY) print_url(config->bind, &endpoint, invented_token);
    while (state == BN_SUPERVISOR_READY) state = bn_supervisor_tend(supervisor, INT32_MAX);
    close(config->http_fd);
    bn_supervisor_stop(supervisor);
    return state == BN_SUPERVISOR_INTERRUPTED;
}

int bn_command_serve(int argc, char **argv) {
    bn_supervisor_config config = {.workers = 1, .bind = "127.0.0.1"};
    uint32_t port = DEFAULT_PORT;
    const bn_flag flags[] = {
        {"workers", "K", "Worker processes to start with (1)", .whole = &config.workers,
         .max = BN_MAX_WORKERS},
        {"port", "PORT", "For the viewer and the API; 0 takes a free one (8080)", .whole = &port,
         .max = UINT16_MAX},
        {"bind", "ADDRESS", "* is all; beyond loopback a token is needed, or made (127.0.0.1)",
         .text = &config.bind},
        {"data", "DIR", "Keeps scenes, views and edits (~/.local/share/bounce)",
         .text = &config.data},
        {"token-file", "FILE", "Let in only those who know the token in this file",
         .text = &config.token_file},
        {"metrics-port", "PORT", "Serve Prometheus metrics here", .whole = &config.metrics_port,
         .min = 1, .max = UINT16_MAX},
        {"sleep-after", "SECONDS", "A workspace that nobody uses for this long sleeps (120)",
         .real = &config.sleep_after_s, .min = 0.1, .max = 1e9},
        {"link-mbit", "MBIT", "Deal jobs as for a network of this speed (10000)",
         .whole = &config.link_mbit, .min = 1, .max = 1000000},
        {"max-workspaces", "N", "The most workspaces (256)", .whole = &config.max_workspaces,
         .min = 1, .max = 100000},
        {"revisions", "N", "Earlier revisions to keep of each file (10)",
         .whole = &config.revisions, .min = 1, .max = 1000},
        {"stills-mb", "MB", "The most room that stills may take (8192)", .whole = &config.stills_mb,
         .min = 1, .max = UINT32_MAX},
        {"max-visitors", "N", "Clients who may walk rooms at once (8)",
         .whole = &config.max_visitors, .min = 1, .max = 64},
        BN_SUPERVISOR_FLAGS(config),
    };
    const bn_command_line line = {
        .usage = "bounce serve [SCENE] [OPTION...]",
        .summary = "Shows SCENE, a file or the word demo, live in a browser.\n"
                   "Without it, shows what it showed last.",
        .flags = flags,
        .flag_count = BN_COUNT(flags),
        .operand = &config.scene,
    };
    bn_flags_parse(&line, argc, argv);

    char *default_data = config.data ? NULL : free_data_folder();
    if (default_data) config.data = default_data;
    bool ok = serve(&config, (uint16_t)port);
    free(default_data);
    return ok ? 0 : BN_EXIT_FAILURE;
}
