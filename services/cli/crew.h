/* crew.h: the gateway, the direct process and the workers, as children of this process. They are
 * started again when they die, and die with it.
 * Threads: the main thread only. Start the crew before any other thread. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"
#include "shared/base/limits.h"

#define BN_TOKEN_VARIABLE "BOUNCE_TOKEN"

typedef enum { BN_ROLES_SHARED, BN_ROLES_STRICT } bn_roles;

/* The crew keeps the strings. */
typedef struct {
    const char *data;
    const char *scene; /* NULL for the one shown last. */
    int http_fd;
    uint32_t workers;
    uint32_t threads;              /* 0 leaves it to each process. */
    uint32_t memory_mb;            /* The same. */
    uint32_t link_mbit;            /* 0 for that of loopback. */
    int roles;                     /* A bn_roles. */
    uint32_t metrics_port;         /* 0 for none. */
    const char *bind, *token_file; /* Either may be NULL. */
    bool verbose;
    /* No live view. The still cannot outlive the gateway or the direct process, so the death of
     * either fails the crew. */
    bool stills_only;
} bn_crew_config;

/* The entries of a bn_flag table that `serve` and `render` have in common. */
// clang-format off
#define BN_CREW_FLAGS(config)                                                                      \
    {"threads", "T", "Threads in each process (all the CPUs it may use)",                          \
     .whole = &(config).threads, .min = 1, .max = BN_MAX_THREADS},                                 \
    {"roles", "shared|strict", "strict leaves all indirect light to the workers (shared)",         \
     .choice = &(config).roles},                                                                   \
    {"memory-mb", "MB", "Fit scenes into this much a renderer (this machine's memory)",            \
     .whole = &(config).memory_mb, .min = 1, .max = 1 << 24},                                      \
    {"verbose", NULL, "Log routine events too", .on = &(config).verbose}
// clang-format on

typedef enum {
    BN_CREW_STARTING,
    BN_CREW_READY, /* The gateway answers, with its scene imported. */
    BN_CREW_INTERRUPTED,
    BN_CREW_FAILED, /* The cause has been logged. */
} bn_crew_state;

typedef struct bn_crew bn_crew;

bn_crew *bn_crew_start(const bn_crew_config *config, bn_error *err);
/* Handles whatever happens first, waiting at most `timeout_ms` for it. */
bn_crew_state bn_crew_tend(bn_crew *crew, int timeout_ms);
/* Tends it until it is no longer starting. */
bn_crew_state bn_crew_await_ready(bn_crew *crew);
/* Used so far by this process and all that it started. */
double bn_crew_cpu_s(const bn_crew *crew);
/* Of one process, by the name that it has in the status; 0 when there is none. */
double bn_crew_member_cpu_s(const bn_crew *crew, const char *name);
void bn_crew_stop(bn_crew *crew); /* Accepts NULL. */

/* Sets an environment variable, for the crew to inherit, to an unguessable word. Returns it. */
const char *bn_crew_invent_secret(const char *variable);
