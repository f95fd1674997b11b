/* context.h: what every part of the direct process works with.
 * Threads: the poll loop's, which hands anything slow to one of the runners. */
#pragma once

#include "services/direct/schedule/scheduler.h"
#include "shared/base/runner.h"
#include "shared/wire/address.h"

typedef struct {
    bn_address listen;
    const char *store;
    uint32_t threads, max_workers;
    bool strict;
    double link_bytes_per_s;
    uint64_t memory_bytes;
} bn_direct_config;

typedef struct {
    bn_direct_config config;
    int wake_fd;
    bn_scheduler scheduler;
    bool recall_wanted; /* Every job that is out should stop now. */
    double load_cpu_s;

    bn_runner *loader;
    bn_runner *tracer;
    bn_runner *frame_maker; /* Frames, which a moving camera waits for. */
    bn_runner *file_maker;  /* Files, and Open Image Denoise. */
} bn_direct_context;
