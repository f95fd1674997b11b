#include "services/cli/launch.h"

#include <assert.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/process.h"

enum { MOST_WORDS = 48, HTTP_FD = 3, SUPERVISOR_FD = 4, LOOPBACK_MBIT = 10000 };

/* A browser may ask for this many processes on one machine; --workers may ask for more. */
enum { LOCAL_MAX_WORKERS = 16 };

typedef struct {
    char *words[MOST_WORDS];
    size_t count;
} command;

static void add(command *line, char *word) {
    assert(line->count + 1 < MOST_WORDS);
    line->words[line->count++] = word;
}

/* Leaves the flag out when there is no value. */
static void add_text(command *line, const char *flag, const char *value) {
    if (!value) return;
    add(line, bn_strdup(flag));
    add(line, bn_strdup(value));
}

static void add_number(command *line, const char *flag, uint32_t value) {
    add(line, bn_strdup(flag));
    add(line, bn_format("%u", value));
}

static pid_t start(command *line, const bn_inherited_fd *fds, size_t fd_count, bn_error *err) {
    pid_t pid = bn_process_start((const char *const *)line->words, fds, fd_count, err);
    for (size_t i = 0; i < line->count; i++) free(line->words[i]);
    return pid;
}

pid_t bn_launch_gateway(const bn_launch *launch, bn_error *err) {
    const bn_supervisor_config *config = &launch->config;
    command line = {0};
    add(&line, bn_strdup("bounce-gateway"));
    add_text(&line, "--direct", launch->address);
    add_text(&line, "--data", config->data);
    add_text(&line, "--scene", config->scene);
    add_text(&line, "--bind", config->bind);
    add_text(&line, "--token-file", config->token_file);
    add_number(&line, "--listen-fd", HTTP_FD);
    add_number(&line, "--supervisor-fd", SUPERVISOR_FD);
    add_number(&line, "--workers", config->workers);
    add_number(&line, "--max-workers",
               config->workers > LOCAL_MAX_WORKERS ? config->workers : LOCAL_MAX_WORKERS);
    if (config->metrics_port) add_number(&line, "--metrics-port", config->metrics_port);
    if (config->memory_mb) add_number(&line, "--scene-memory-mb", config->memory_mb);
    if (config->sleep_after_s > 0) add(&line, bn_format("--sleep-after=%g", config->sleep_after_s));
    if (config->max_workspaces) add_number(&line, "--max-workspaces", config->max_workspaces);
    if (config->revisions) add_number(&line, "--revisions", config->revisions);
    if (config->stills_mb) add_number(&line, "--stills-mb", config->stills_mb);
    if (config->max_visitors) add_number(&line, "--max-visitors", config->max_visitors);
    if (config->stills_only) add(&line, bn_strdup("--stills-only"));
    bn_inherited_fd fds[] = {{config->http_fd, HTTP_FD}, {launch->supervisor_fd, SUPERVISOR_FD}};
    return start(&line, fds, BN_COUNT(fds), err);
}

pid_t bn_launch_direct(const bn_launch *launch, bn_error *err) {
    const bn_supervisor_config *config = &launch->config;
    command line = {0};
    add(&line, bn_strdup("bounce-direct"));
    add_text(&line, "--listen", launch->address);
    add(&line, bn_strdup("--store"));
    add(&line, bn_format("%s/cache", config->data));
    add_number(&line, "--link-mbit", config->link_mbit ?: LOOPBACK_MBIT);
    add_text(&line, "--roles", config->roles == BN_ROLES_STRICT ? "strict" : "shared");
    if (config->memory_mb) add_number(&line, "--memory-mb", config->memory_mb);
    if (config->threads) add_number(&line, "--threads", config->threads);
    return start(&line, NULL, 0, err);
}

pid_t bn_launch_worker(const bn_launch *launch, const char *name, bn_error *err) {
    command line = {0};
    add(&line, bn_strdup("bounce-indirect"));
    add_text(&line, "--direct", launch->address);
    add_text(&line, "--name", name);
    if (launch->config.memory_mb) add_number(&line, "--memory-mb", launch->config.memory_mb);
    if (launch->config.threads) add_number(&line, "--threads", launch->config.threads);
    return start(&line, NULL, 0, err);
}
