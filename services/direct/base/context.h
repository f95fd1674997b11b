/* context.h: what every part of the direct process works with.
 * Threads: the poll loop's, which hands anything slow to one of the runners. */
#pragma once

#include <nng/nng.h>

#include "services/direct/schedule/scheduler.h"
#include "shared/base/runner.h"
#include "shared/gather/gather.h"
#include "shared/wire/address.h"

typedef struct {
    bn_address listen;
    const char *store, *scratch;
    uint32_t threads, max_workers;
    bool strict;
    double link_bytes_per_s;
    uint64_t budget_bytes; /* For all scenes and pictures together. */
} bn_direct_config;

/* Work that somebody is waiting for never queues behind work of a slower kind. */
typedef enum {
    BN_RUN_TRACING,
    BN_RUN_DRAFT_FRAMES,
    BN_RUN_RESTING_FRAMES,
    BN_RUN_IMAGES, /* And frames by Open Image Denoise. */
    BN_RUN_DISK,
    BN_RUN_QUICK_LOADS, /* Manifests, and another lighting for a scene that is loaded. */
    BN_RUN_SLOW_LOADS,
    BN_RUNNER_COUNT,
} bn_runner_role;

typedef struct {
    bn_direct_config config;
    int wake_fd;
    bn_runner *runners[BN_RUNNER_COUNT];
    bn_filter_scratch *scratch[BN_RUNNER_COUNT]; /* For frames. Each is its runner's, or NULL. */
    bn_scheduler scheduler;
    nng_socket updates;      /* To the gateway. */
    uint32_t resting_frames; /* Calls on their runner. */
    uint32_t clearing;       /* Watched workspaces whose pictures are still changing. */
    uint64_t used_bytes;     /* Of the budget, when it was last counted. */
    uint64_t image_bytes;    /* Of those, for images that are being made. */
    bool freed_memory;       /* Much of it, which the kernel should get back. */
    bool stopping;           /* Nothing more may be submitted. */
} bn_direct_context;

static inline void bn_direct_submit(bn_direct_context *context, bn_runner_role role,
                                    bn_async_call *async) {
    bn_runner_submit(context->runners[role], async);
}
