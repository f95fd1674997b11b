/* A job is a list of packets, block after block and sample after sample. Each task takes the next
 * few, so a small deep tile and a wide shallow one both spread over all threads. */
#include "shared/render/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/render/path/integrator.h"
#include "shared/render/path/training.h"
#include "shared/render/prepared_parts.h"

typedef struct {
    bn_trace_params params;
    const atomic_bool *cancel;
    uint32_t left, top, columns; /* Of the blocks that the tile touches. */
    size_t packet_count;
    pthread_mutex_t sums_lock;
    float *sums;
} job_work;

static bn_packet packet_at(const job_work *work, size_t index) {
    const bn_job *job = work->params.job;
    uint32_t block = (uint32_t)(index / job->samples);
    return (bn_packet){(work->left + block % work->columns) * BN_BLOCK_SIDE,
                       (work->top + block / work->columns) * BN_BLOCK_SIDE,
                       job->first_sample + (uint32_t)(index % job->samples)};
}

/* `from` is the block's samples in one of the batch's planes. */
static void add_to_plane(float *sums, bn_tile tile, const bn_packet *block, const float *from) {
    uint32_t left = block->x - tile.x;
    bool whole_rows = left < tile.width && left + BN_BLOCK_SIDE <= tile.width;
    for (uint32_t row = 0, y = block->y - tile.y; row < BN_BLOCK_SIDE; row++, y++) {
        if (y >= tile.height) continue;
        float *line = &sums[(size_t)y * tile.width], added[BN_BLOCK_SIDE];
        memcpy(added, &from[row * BN_BLOCK_SIDE], sizeof added);
        if (whole_rows)
            for (size_t i = 0; i < BN_BLOCK_SIDE; i++) line[left + i] += added[i];
        else
            for (uint32_t i = 0; i < BN_BLOCK_SIDE; i++)
                if (left + i < tile.width) line[left + i] += added[i];
    }
}

static void add_block(job_work *work, const bn_batch *batch, const bn_packet *block,
                      uint32_t slot) {
    const bn_job *job = work->params.job;
    float *sums = work->sums;
    for (uint32_t group = 0; group < bn_job_groups(job); group++) {
        bn_planes planes = bn_planes_of_group(job->halves, group);
        for (uint32_t plane = planes.first; plane < planes.end; plane++) {
            add_to_plane(sums, job->tile, block,
                         &batch->planes[bn_batch_plane(plane, group)][slot]);
            sums += bn_tile_pixels(job->tile);
        }
    }
}

static void merge_packets(bn_batch *batch, uint32_t into, uint32_t from) {
    for (uint32_t plane = 0, end = bn_batch_plane_count(batch); plane < end; plane++) {
        float added[BN_PACKET];
        memcpy(added, &batch->planes[plane][from * BN_PACKET], sizeof added);
        float *sums = &batch->planes[plane][into * BN_PACKET];
        for (uint32_t i = 0; i < BN_PACKET; i++) sums[i] += added[i];
    }
}

static void add_batch(job_work *work, bn_batch *batch, const bn_packet *packets, uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        for (end = first + 1; end < count && packets[end].sample != work->params.job->first_sample;
             end++)
            merge_packets(batch, first, end);
        bool shared = end - first < work->params.job->samples; /* Other tasks have the rest. */
        if (shared) pthread_mutex_lock(&work->sums_lock);
        add_block(work, batch, &packets[first], first * BN_PACKET);
        if (shared) pthread_mutex_unlock(&work->sums_lock);
    }
}

static void trace_batch(void *context, size_t index, uint32_t thread) {
    job_work *work = context;
    if (bn_cancelled(work->cancel)) return;
    bn_packet packets[BN_BATCH_PACKETS];
    uint32_t count = 0;
    for (size_t at = index * BN_BATCH_PACKETS; count < BN_BATCH_PACKETS && at < work->packet_count;
         at++)
        packets[count++] = packet_at(work, at);
    bn_batch *batch = bn_thread_batch();
    bn_integrate(batch, &work->params, packets, count);
    add_batch(work, batch, packets, count);
}

static uint32_t blocks_across(uint32_t start, uint32_t length) {
    return (start + length + BN_BLOCK_SIDE - 1) / BN_BLOCK_SIDE - start / BN_BLOCK_SIDE;
}

static bool learn(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                  const atomic_bool *cancel, bn_learned *out) {
    if (bn_learned_store_exact(prepared->learned, spec, out)) return true;
    if (!bn_train(&prepared->world, pool, spec, cancel, out)) return false;
    bn_learned_store_put(prepared->learned, spec, out);
    return true;
}

static bool is_draft(const Bn__RenderSpec *spec, const bn_job *job) {
    return job->sparsity > 1 || job->width < spec->sampling->width;
}

bool bn_trace_learns(const Bn__RenderSpec *spec, const bn_job *job) {
    const Bn__Sampling *sampling = spec->sampling;
    bool one_point =
        sampling->n_grids == 1 && sampling->grids[0]->columns * sampling->grids[0]->rows == 1;
    return !is_draft(spec, job) && !one_point && sampling->n_sun_path == 0;
}

bn_bytes bn_trace_learn(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                        const atomic_bool *cancel) {
    bn_learned *learned = bn_alloc(1, sizeof *learned);
    if (learn(prepared, pool, spec, cancel, learned))
        return (bn_bytes){(uint8_t *)learned, sizeof *learned};
    free(learned);
    return (bn_bytes){0};
}

bool bn_trace_adopt(bn_prepared_scene *prepared, const Bn__RenderSpec *spec, const uint8_t *data,
                    size_t size) {
    bn_learned learned;
    if (size != sizeof learned) return false;
    memcpy(&learned, data, size);
    if (!bn_learned_check(&learned)) return false;
    bn_learned_store_put(prepared->learned, spec, &learned);
    return true;
}

static bool find_learned(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                         const bn_job *job, const atomic_bool *cancel, bn_learned *out) {
    if (bn_trace_learns(spec, job)) return learn(prepared, pool, spec, cancel, out);
    /* Aimed and split paths cost more, and a moving camera needs frames more than it needs them. */
    if (job->sparsity > 1) return false;
    return is_draft(spec, job) && (bn_learned_store_exact(prepared->learned, spec, out) ||
                                   bn_learned_store_nearest(prepared->learned, spec, out));
}

bool bn_trace_job(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                  const bn_job *job, const atomic_bool *cancel, float *sums) {
    bn_tile tile = job->tile;
    job_work work = {
        .params = bn_trace_params_of(&prepared->world, spec, job),
        .cancel = cancel,
        .left = tile.x / BN_BLOCK_SIDE,
        .top = tile.y / BN_BLOCK_SIDE,
        .columns = blocks_across(tile.x, tile.width),
        .sums_lock = PTHREAD_MUTEX_INITIALIZER,
        .sums = sums,
    };
    bn_learned learned;
    if (find_learned(prepared, pool, spec, job, cancel, &learned)) work.params.learned = &learned;
    work.packet_count = (size_t)work.columns * blocks_across(tile.y, tile.height) * job->samples;
    if (job->preview) bn_light_cache_tidy(prepared->world.cache);
    memset(sums, 0, bn_job_floats(job) * sizeof *sums);
    bn_pool_run(pool, (work.packet_count + BN_BATCH_PACKETS - 1) / BN_BATCH_PACKETS, trace_batch,
                &work);
    return !bn_cancelled(cancel);
}
