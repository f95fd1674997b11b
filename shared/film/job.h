/* job.h: a piece of work: a tile, and a range of sample numbers for each of its pixels.
 * Its result is the *sums* over those samples: for each light group, the planes of its halves in
 * order, each of them the tile's pixels row by row. */
#pragma once

#include <stdbool.h>

#include "shared/base/vec.h"
#include "shared/film/channel.h"

typedef struct {
    uint32_t x, y, width, height;
} bn_tile;

typedef struct {
    uint32_t width, height; /* Of the whole picture, which is smaller than the view's in motion. */
    bn_tile tile;
    uint32_t first_sample, samples;
    uint32_t halves;
    bool preview;
    /* Above 1, only one pixel in this many gets the indirect half; the others' sums are zero. */
    uint32_t sparsity;
    uint32_t groups; /* Of lights, up to BN_MAX_GROUPS. 0 counts as 1. */
    bn_vec2 jitter;  /* The picture is shifted by this, at most half a pixel each way. */
} bn_job;

static inline size_t bn_tile_pixels(bn_tile tile) { return (size_t)tile.width * tile.height; }

static inline uint32_t bn_job_groups(const bn_job *job) { return job->groups ?: 1; }

static inline uint32_t bn_job_planes(const bn_job *job) {
    bn_planes first = bn_planes_of(job->halves), others = bn_planes_of_group(job->halves, 1);
    return first.end - first.first + (bn_job_groups(job) - 1) * (others.end - others.first);
}

static inline size_t bn_job_floats(const bn_job *job) {
    return bn_job_planes(job) * bn_tile_pixels(job->tile);
}

/* Whether the picture's pixel gets the indirect half. The pattern moves with `first_sample`.
 * The sparsity is a power of two. */
static inline bool bn_job_covers(const bn_job *job, uint32_t x, uint32_t y) {
    if (job->sparsity <= 1) return true;
    return (x + y * (job->sparsity * 3 / 8 | 1) + 3 * job->first_sample) % job->sparsity == 0;
}
