/* path_counter.h: the paths that have been pooled from one source, and how fast they come. */
#pragma once

#include <math.h>

#include "shared/film/job.h"

#define BN_PATH_COUNTER_MEMORY_S 1.0

typedef struct {
    uint64_t paths[BN_HALF_COUNT];
    double recent, last_s; /* Paths that fade away with time, and when they were last added to. */
} bn_path_counter;

static inline uint64_t bn_job_paths(const bn_job *job) {
    return (uint64_t)bn_tile_pixels(job->tile) * job->samples;
}

static inline double bn_path_counter_recent(const bn_path_counter *counter, double now_s) {
    return counter->recent * exp((counter->last_s - now_s) / BN_PATH_COUNTER_MEMORY_S);
}

static inline void bn_path_counter_add(bn_path_counter *counter, const bn_job *job, double now_s) {
    uint64_t direct = job->halves & BN_DIRECT_HALF ? bn_job_paths(job) : 0;
    uint64_t indirect =
        job->halves & BN_INDIRECT_HALF ? bn_job_paths(job) / (job->sparsity ?: 1) : 0;
    counter->paths[BN_HALF_DIRECT] += direct;
    counter->paths[BN_HALF_INDIRECT] += indirect;
    counter->recent = bn_path_counter_recent(counter, now_s) + (double)(indirect ?: direct);
    counter->last_s = now_s;
}

/* Paths a second; 0 soon after they stop. */
static inline double bn_path_counter_rate(const bn_path_counter *counter, double now_s) {
    if (now_s > counter->last_s + 2 * BN_PATH_COUNTER_MEMORY_S) return 0;
    return bn_path_counter_recent(counter, now_s) / BN_PATH_COUNTER_MEMORY_S;
}
