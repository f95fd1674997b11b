/* supervisor.h: the gateway, the direct process and the workers, as children of this process. They
 * are started again when they die, and die with it. Threads: the main thread only. Start the
 * supervisor before any other thread. */
#pragma once

#include <stdint.h>

#include "services/cli/launch.h"
#include "shared/base/limits.h"

#define BN_TOKEN_VARIABLE "BOUNCE_TOKEN"

/* The entries of a bn_flag table that `serve` and `render` have in common. */
// clang-format off
#define BN_SUPERVISOR_FLAGS(config)                                                                      \
    {"threads", "T", "Threads in each process (all the CPUs it may use)",                          \
     .whole = &(config).threads, .min = 1, .max = BN_MAX_THREADS},                                 \
    {"roles", "shared|strict", "strict leaves all indirect light to the workers (shared)",         \
     .choice = &(config).roles},                                                                   \
    {"memory-mb", "MB", "Memory for each renderer's scenes and pictures (all there is)",            \
     .whole = &(config).memory_mb, .min = 1, .max = 1 << 24},                                      \
    {"verbose", NULL, "Log routine events too", .on = &(config).verbose}
// clang-format on

typedef enum {
    BN_SUPERVISOR_STARTING,
    BN_SUPERVISOR_READY, /* The gateway answers, with its scene imported. */
    BN_SUPERVISOR_INTERRUPTED,
    BN_SUPERVISOR_FAILED, /* The cause has been logged. */
} bn_supervisor_state;

typedef struct bn_supervisor bn_supervisor;

bn_supervisor *bn_supervisor_start(const bn_supervisor_config *config, bn_error *err);
/* Handles whatever happens first, waiting at most `timeout_ms` for it. */
bn_supervisor_state bn_supervisor_tend(bn_supervisor *supervisor, int timeout_ms);
/* Tends it until it is no longer starting. */
bn_supervisor_state bn_supervisor_await_ready(bn_supervisor *supervisor);
/* Used so far by this process and all that it started. */
double bn_supervisor_cpu_s(const bn_supervisor *supervisor);
/* Of one process, by the name that it has in the status; 0 when there is none. */
double bn_supervisor_member_cpu_s(const bn_supervisor *supervisor, const char *name);
void bn_supervisor_stop(bn_supervisor *supervisor); /* Accepts NULL. */

/* Sets an environment variable, for the children to inherit, to an unguessable word. Returns it.
 */
const char *bn_supervisor_invent_secret(const char *variable);
