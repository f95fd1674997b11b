#include "services/direct/accumulate/accumulation.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/film/noise.h"

enum {
    MAX_BACKLOG_BYTES = 192 << 20,
    TRUSTED_SAMPLES = 16, /* With fewer, rare bright paths may not have shown yet. */
};

/* A preview skips the cells that have less than this share of the picture's noise. */
static const float QUIET_SHARE = 0.6f;

struct bn_late_result {
    bn_late_result *next;
    bn_job job;
    float sums[];
};

static size_t cell_count(const bn_accumulation *accumulation) {
    return (size_t)bn_cells_along(accumulation->film->width) *
           bn_cells_along(accumulation->film->height);
}

bn_accumulation *bn_accumulation_create(const Bn__RenderSpec *spec, bn_prepared_scene *prepared,
                                        bn_pass_plan plan, double now_s) {
    bn_accumulation *accumulation = bn_alloc(1, sizeof *accumulation);
    *accumulation =
        (bn_accumulation){.queue = bn_pass_queue_make(plan, (bn_pass_target){1, INFINITY}),
                          .references = 1,
                          .spec = bn_message_clone(spec),
                          .prepared = bn_prepared_scene_retain(prepared),
                          .started_s = now_s,
                          .film = bn_film_create(plan.width, plan.height),
                          .guides = bn_guides_create(plan.width, plan.height)};
    accumulation->noises = bn_alloc(cell_count(accumulation), sizeof *accumulation->noises);
    accumulation->quiet = bn_alloc(cell_count(accumulation), sizeof *accumulation->quiet);
    for (size_t i = 0; i < cell_count(accumulation); i++) accumulation->noises[i] = INFINITY;
    return accumulation;
}

bn_accumulation *bn_accumulation_retain(bn_accumulation *accumulation) {
    accumulation->references++;
    return accumulation;
}

void bn_accumulation_release(bn_accumulation *accumulation) {
    if (!accumulation || --accumulation->references > 0) return;
    bn_pass_queue_free(&accumulation->queue);
    bn_message_free(accumulation->spec);
    bn_prepared_scene_release(accumulation->prepared);
    bn_film_destroy(accumulation->film);
    bn_guides_destroy(accumulation->guides);
    free(accumulation->noises);
    free(accumulation->quiet);
    free(accumulation);
}

static uint32_t cell_extent(uint32_t cell, uint32_t pixels) {
    return pixels - cell * BN_CELL_SIDE < BN_CELL_SIDE ? pixels - cell * BN_CELL_SIDE
                                                       : BN_CELL_SIDE;
}

static void pool(bn_accumulation *accumulation, const bn_job *job, const float *sums) {
    bn_film *film = accumulation->film;
    bn_film_add(film, job, sums);
    accumulation->results++;
    if (accumulation->queue.plan.draft) return;
    bn_tile tile = job->tile;
    for (uint32_t y = tile.y / BN_CELL_SIDE; y < bn_cells_along(tile.y + tile.height); y++)
        for (uint32_t x = tile.x / BN_CELL_SIDE; x < bn_cells_along(tile.x + tile.width); x++)
            accumulation->noises[(size_t)y * bn_cells_along(film->width) + x] = bn_noise_of(
                film, (bn_tile){x * BN_CELL_SIDE, y * BN_CELL_SIDE, cell_extent(x, film->width),
                                cell_extent(y, film->height)});
}

static void count_samples(bn_accumulation *accumulation) {
    for (bn_half half = 0; !accumulation->backlog && half < BN_HALF_COUNT; half++)
        accumulation->samples[half] = bn_pass_queue_samples(&accumulation->queue, half);
}

static void put_off(bn_accumulation *accumulation, const bn_job *job, const float *sums) {
    size_t bytes = bn_job_floats(job) * sizeof *sums;
    bn_late_result *late = bn_resize(NULL, 1, sizeof *late + bytes);
    *late = (bn_late_result){accumulation->backlog, *job};
    memcpy(late->sums, sums, bytes);
    accumulation->backlog = late;
    accumulation->backlog_bytes += bytes;
}

void bn_accumulation_settle(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            const float *sums, bn_timing timing, double now_s) {
    bn_accumulation *accumulation = (bn_accumulation *)lease->queue;
    if (accumulation)
        (accumulation->borrowers > 0 ? put_off : pool)(accumulation, &lease->queued.job, sums);
    bn_scheduler_finish(scheduler, executor, lease, timing, now_s);
    if (accumulation) count_samples(accumulation);
}

float bn_accumulation_noise(const bn_accumulation *accumulation) {
    double total = 0;
    for (size_t i = 0; i < cell_count(accumulation); i++)
        total += bn_square(accumulation->noises[i]);
    return (float)sqrt(total / (double)cell_count(accumulation));
}

void bn_accumulation_target(bn_accumulation *accumulation, const Bn__Goal *goal, bool watched) {
    count_samples(accumulation);
    bn_pass_target *target = &accumulation->queue.target;
    *target = (bn_pass_target){
        .samples = goal->samples,
        .deadline_s = goal->seconds > 0 ? accumulation->started_s + goal->seconds : INFINITY,
        .watched = watched || accumulation->queue.plan.preview,
        .open_ended = goal->seconds > 0 || goal->noise > 0};
    bool trusted = accumulation->samples[BN_HALF_DIRECT] >= TRUSTED_SAMPLES &&
                   accumulation->samples[BN_HALF_INDIRECT] >= TRUSTED_SAMPLES;
    if (!trusted || !(goal->noise > 0 || accumulation->queue.plan.preview)) return;

    float noise = bn_accumulation_noise(accumulation);
    if (noise <= goal->noise) target->samples = bn_pass_queue_samples_begun(&accumulation->queue);
    if (!accumulation->queue.plan.preview) return;
    for (size_t i = 0; i < cell_count(accumulation); i++)
        accumulation->quiet[i] = accumulation->noises[i] < QUIET_SHARE * noise;
    target->quiet = accumulation->quiet;
}

bn_filter_input bn_accumulation_lend(bn_accumulation *accumulation) {
    bn_accumulation_retain(accumulation)->borrowers++;
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(accumulation->prepared);
    return (bn_filter_input){accumulation->film, accumulation->guides, bn_manifest_origin(manifest),
                             bn_manifest_size(manifest)};
}

void bn_accumulation_return(bn_accumulation *accumulation) {
    accumulation->borrowers--;
    while (accumulation->borrowers == 0 && accumulation->backlog) {
        bn_late_result *late = accumulation->backlog;
        if (accumulation->references > 1) pool(accumulation, &late->job, late->sums);
        accumulation->backlog = late->next;
        accumulation->backlog_bytes -= bn_job_floats(&late->job) * sizeof(float);
        free(late);
    }
    count_samples(accumulation);
    bn_accumulation_release(accumulation);
}

bool bn_accumulation_accepts_results(const bn_accumulation *accumulation) {
    return accumulation->backlog_bytes < MAX_BACKLOG_BYTES;
}

bool bn_accumulation_is_finished(const bn_accumulation *accumulation) {
    return bn_accumulation_can_lend(accumulation) &&
           bn_pass_queue_is_complete(&accumulation->queue);
}
