#include "services/direct/workspace/take.h"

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

static size_t cell_count(const bn_take *take) {
    return (size_t)bn_cells_along(take->film->width) * bn_cells_along(take->film->height);
}

bn_take *bn_take_create(const Bn__RenderSpec *spec, bn_prepared_scene *prepared, bn_plan plan,
                        double now_s) {
    bn_take *take = bn_alloc(1, sizeof *take);
    *take = (bn_take){.ledger = bn_ledger_make(plan, (bn_aim){1, INFINITY}),
                      .references = 1,
                      .spec = bn_message_clone(spec),
                      .prepared = bn_prepared_scene_retain(prepared),
                      .started_s = now_s,
                      .film = bn_film_create(plan.width, plan.height),
                      .guides = bn_guides_create(plan.width, plan.height)};
    take->noises = bn_alloc(cell_count(take), sizeof *take->noises);
    take->quiet = bn_alloc(cell_count(take), sizeof *take->quiet);
    for (size_t i = 0; i < cell_count(take); i++) take->noises[i] = INFINITY;
    return take;
}

bn_take *bn_take_retain(bn_take *take) {
    take->references++;
    return take;
}

void bn_take_release(bn_take *take) {
    if (!take || --take->references > 0) return;
    bn_ledger_free(&take->ledger);
    bn_message_free(take->spec);
    bn_prepared_scene_release(take->prepared);
    bn_film_destroy(take->film);
    bn_guides_destroy(take->guides);
    free(take->noises);
    free(take->quiet);
    free(take);
}

static uint32_t cell_extent(uint32_t cell, uint32_t pixels) {
    return pixels - cell * BN_CELL_SIDE < BN_CELL_SIDE ? pixels - cell * BN_CELL_SIDE
                                                       : BN_CELL_SIDE;
}

static void pool(bn_take *take, const bn_job *job, const float *sums) {
    bn_film *film = take->film;
    bn_film_add(film, job, sums);
    take->results++;
    if (take->ledger.plan.draft) return;
    bn_tile tile = job->tile;
    for (uint32_t y = tile.y / BN_CELL_SIDE; y < bn_cells_along(tile.y + tile.height); y++)
        for (uint32_t x = tile.x / BN_CELL_SIDE; x < bn_cells_along(tile.x + tile.width); x++)
            take->noises[(size_t)y * bn_cells_along(film->width) + x] = bn_noise_of(
                film, (bn_tile){x * BN_CELL_SIDE, y * BN_CELL_SIDE, cell_extent(x, film->width),
                                cell_extent(y, film->height)});
}

static void count_samples(bn_take *take) {
    for (bn_half half = 0; !take->backlog && half < BN_HALF_COUNT; half++)
        take->samples[half] = bn_ledger_samples(&take->ledger, half);
}

static void put_off(bn_take *take, const bn_job *job, const float *sums) {
    size_t bytes = bn_job_floats(job) * sizeof *sums;
    bn_late_result *late = bn_resize(NULL, 1, sizeof *late + bytes);
    *late = (bn_late_result){take->backlog, *job};
    memcpy(late->sums, sums, bytes);
    take->backlog = late;
    take->backlog_bytes += bytes;
}

void bn_take_settle(bn_scheduler *scheduler, bn_hand *hand, bn_lease *lease, const float *sums,
                    bn_timing timing, double now_s) {
    bn_take *take = (bn_take *)lease->ledger;
    if (take) (take->borrowers > 0 ? put_off : pool)(take, &lease->piece.job, sums);
    bn_scheduler_finish(scheduler, hand, lease, timing, now_s);
    if (take) count_samples(take);
}

float bn_take_noise(const bn_take *take) {
    double total = 0;
    for (size_t i = 0; i < cell_count(take); i++) total += bn_square(take->noises[i]);
    return (float)sqrt(total / (double)cell_count(take));
}

void bn_take_aim(bn_take *take, const Bn__Goal *goal, bool watched) {
    count_samples(take);
    bn_aim *aim = &take->ledger.aim;
    *aim = (bn_aim){.samples = goal->samples,
                    .deadline_s = goal->seconds > 0 ? take->started_s + goal->seconds : INFINITY,
                    .watched = watched || take->ledger.plan.preview,
                    .open_ended = goal->seconds > 0 || goal->noise > 0};
    bool trusted = take->samples[BN_HALF_DIRECT] >= TRUSTED_SAMPLES &&
                   take->samples[BN_HALF_INDIRECT] >= TRUSTED_SAMPLES;
    if (!trusted || !(goal->noise > 0 || take->ledger.plan.preview)) return;

    float noise = bn_take_noise(take);
    if (noise <= goal->noise) aim->samples = bn_ledger_samples_begun(&take->ledger);
    if (!take->ledger.plan.preview) return;
    for (size_t i = 0; i < cell_count(take); i++)
        take->quiet[i] = take->noises[i] < QUIET_SHARE * noise;
    aim->quiet = take->quiet;
}

bn_filter_input bn_take_lend(bn_take *take) {
    bn_take_retain(take)->borrowers++;
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(take->prepared);
    return (bn_filter_input){take->film, take->guides, bn_manifest_origin(manifest),
                             bn_manifest_size(manifest)};
}

void bn_take_return(bn_take *take) {
    take->borrowers--;
    while (take->borrowers == 0 && take->backlog) {
        bn_late_result *late = take->backlog;
        if (take->references > 1) pool(take, &late->job, late->sums);
        take->backlog = late->next;
        take->backlog_bytes -= bn_job_floats(&late->job) * sizeof(float);
        free(late);
    }
    count_samples(take);
    bn_take_release(take);
}

bool bn_take_accepts_results(const bn_take *take) {
    return take->backlog_bytes < MAX_BACKLOG_BYTES;
}

bool bn_take_is_finished(const bn_take *take) {
    return bn_take_can_lend(take) && bn_ledger_is_complete(&take->ledger);
}
