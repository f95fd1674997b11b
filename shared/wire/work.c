#include "shared/wire/work.h"

#include <string.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sums travel as they lie in memory");

enum { MAX_SPARSITY = 64 };

bn_key bn_work_proof(const void *challenge, size_t size) {
    bn_key key = bn_secret_key(bn_secret(), "work");
    return bn_key_sign(&key, challenge, size);
}

Bn__Job bn_job_message(const bn_job *job) {
    Bn__Job message = BN__JOB__INIT;
    message.picture_width = job->width;
    message.picture_height = job->height;
    message.x = job->tile.x;
    message.y = job->tile.y;
    message.width = job->tile.width;
    message.height = job->tile.height;
    message.first_sample = job->first_sample;
    message.samples = job->samples;
    message.halves = job->halves;
    message.has_preview = message.preview = job->preview;
    message.has_sparsity = job->sparsity > 1;
    message.sparsity = job->sparsity;
    message.has_groups = job->groups > 1;
    message.groups = job->groups;
    message.has_jitter_x = message.has_jitter_y = job->jitter.x != 0 || job->jitter.y != 0;
    message.jitter_x = job->jitter.x;
    message.jitter_y = job->jitter.y;
    message.planes = bn_job_planes(job);
    return message;
}

static bool is_range_within(uint32_t first, uint32_t count, uint32_t limit) {
    return count > 0 && (uint64_t)first + count <= limit;
}

bool bn_job_from_message(const Bn__Job *message, bn_job *out, bn_error *err) {
    bn_job job = {
        .width = message->picture_width,
        .height = message->picture_height,
        .tile = {message->x, message->y, message->width, message->height},
        .first_sample = message->first_sample,
        .samples = message->samples,
        .halves = message->halves,
        .preview = message->preview,
        .sparsity = message->sparsity,
        .groups = message->groups,
        .jitter = {message->jitter_x, message->jitter_y},
    };
    if (job.width > BN_MAX_PICTURE_SIDE || job.height > BN_MAX_PICTURE_SIDE ||
        !is_range_within(job.tile.x, job.tile.width, job.width) ||
        !is_range_within(job.tile.y, job.tile.height, job.height))
        return bn_fail(err, "a job's tile is not inside a picture");
    if (!(fabsf(job.jitter.x) <= 0.5f && fabsf(job.jitter.y) <= 0.5f))
        return bn_fail(err, "a job's jitter is more than half a pixel");
    if (!is_range_within(job.first_sample, job.samples, BN_MAX_SAMPLES) || job.halves == 0 ||
        job.halves > BN_BOTH_HALVES || job.sparsity > MAX_SPARSITY || job.groups > BN_MAX_GROUPS)
        return bn_fail(err, "a job's samples or channels are out of range");
    if (message->planes != bn_job_planes(&job))
        return bn_fail(err, "a job asks for %u planes, and this worker traces %u", message->planes,
                       bn_job_planes(&job));
    if (bn_job_floats(&job) * sizeof(float) > BN_MAX_SUMS_BYTES)
        return bn_fail(err, "a job's result would be over %d bytes", BN_MAX_SUMS_BYTES);
    *out = job;
    return true;
}

size_t bn_sums_compact(float *sums, size_t count) {
    const uint32_t magnitude = 0x7fffffff, largest = 0x7f7f0000, half_step = 0x8000;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &sums[i], sizeof bits);
        uint16_t upper = (bits + ((bits & magnitude) < largest ? half_step : 0)) >> 16;
        memcpy((uint8_t *)sums + i * sizeof upper, &upper, sizeof upper);
    }
    return count * sizeof(uint16_t);
}

float *bn_sums_expand(const uint8_t *compact, size_t size) {
    size_t count = size / sizeof(uint16_t);
    float *sums = bn_resize(NULL, count, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        uint16_t upper;
        memcpy(&upper, compact + i * sizeof upper, sizeof upper);
        uint32_t bits = (uint32_t)upper << 16;
        memcpy(&sums[i], &bits, sizeof bits);
    }
    return sums;
}
