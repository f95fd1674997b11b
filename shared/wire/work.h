/* work.h: what both ends of work.proto agree on: its limits, and jobs and sums as messages. */
#pragma once

#include "proto/work.pb-c.h"
#include "shared/base/file.h"
#include "shared/film/job.h"
#include "shared/wire/secret.h"

enum {
    BN_MAX_WORKSPACES = 512,
    BN_MAX_PREPARED_SCENES = 4 * BN_MAX_WORKSPACES, /* In one list. */
    /* A worker traces one job while the last result, and then the next job, travel. A lease lasts
     * until its result arrives, even a void one, so no more results than this are ever in flight.
     */
    BN_LEASES_PER_WORKER = 2,
    BN_CHUNK_BYTES = 256 << 10, /* At most. */
    BN_MAX_SUMS_BYTES = 2 << 20,
    BN_MAX_REQUEST_BYTES = 4 << 10,
    BN_MAX_DELIVERY_BYTES = BN_MAX_SUMS_BYTES + BN_MAX_REQUEST_BYTES,
    BN_MAX_SPEC_BYTES = 4 << 20,
    BN_MAX_REPLY_BYTES =
        4 * BN_MAX_SPEC_BYTES, /* Scene orders, of which the last may overshoot, and a job. */
    BN_HEARTBEAT_S = 1,
    BN_SILENCE_S = 5, /* After this, the other end is taken for dead. */
};

/* What a worker that knows the secret answers to a challenge. */
bn_key bn_work_proof(const void *challenge, size_t size);

/* The caller adds the lease, the scene, the camera and the sampling. */
Bn__Job bn_job_message(const bn_job *job);
/* False for a job that is empty, too large, or outside its picture. */
bool bn_job_from_message(const Bn__Job *message, bn_job *out, bn_error *err);

/* Rounds each sum to its upper 16 bits, in place, and returns their size in bytes. */
size_t bn_sums_compact(float *sums, size_t count);
/* The reverse: size / 2 floats, which the caller frees. */
float *bn_sums_expand(const uint8_t *compact, size_t size);
