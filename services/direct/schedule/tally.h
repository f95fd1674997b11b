/* tally.h: the paths that have been pooled from one source, and how fast they come. */
#pragma once

#include <math.h>

#include "services/direct/schedule/ledger.h"

#define BN_TALLY_MEMORY_S 1.0

typedef struct {
    uint64_t paths[BN_HALF_COUNT];
    double recent, last_s; /* Paths that fade away with time, and when they were last added to. */
} bn_tally;

static inline double bn_tally_recent(const bn_tally *tally, double now_s) {
    return tally->recent * exp((tally->last_s - now_s) / BN_TALLY_MEMORY_S);
}

static inline void bn_tally_add(bn_tally *tally, const bn_job *job, double now_s) {
    uint64_t direct = job->halves & BN_DIRECT_HALF ? bn_job_paths(job) : 0;
    uint64_t indirect =
        job->halves & BN_INDIRECT_HALF ? bn_job_paths(job) / (job->sparsity ?: 1) : 0;
    tally->paths[BN_HALF_DIRECT] += direct;
    tally->paths[BN_HALF_INDIRECT] += indirect;
    tally->recent = bn_tally_recent(tally, now_s) + (double)(indirect ?: direct);
    tally->last_s = now_s;
}

/* Paths a second; 0 soon after they stop. */
static inline double bn_tally_rate(const bn_tally *tally, double now_s) {
    if (now_s > tally->last_s + 2 * BN_TALLY_MEMORY_S) return 0;
    return bn_tally_recent(tally, now_s) / BN_TALLY_MEMORY_S;
}
