#include "services/direct/accumulate/accumulation.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/film/noise.h"
#include "shared/render/trace.h"
#include "shared/wire/spec.h"

enum {
    MAX_BACKLOG_BYTES = 64 << 20,
    TRUSTED_SAMPLES = 16, /* With fewer, rare bright paths may not have shown yet. */
};

/* A preview skips the cells that have less than this part of the picture's noise. */
static const float QUIET_PART = 0.6f;

struct bn_late_result {
    bn_late_result *next;
    bn_job job;
    float sums[];
};

bn_pass_plan bn_plan_for(const bn_direct_config *config, const Bn__RenderSpec *spec, bool draft) {
    Bn__Goal__Quality quality = spec->goal->quality;
    return (bn_pass_plan){
        .width = spec->sampling->width,
        .height = spec->sampling->height,
        .groups = bn_spec_groups(spec),
        .preview =
            draft ? quality != BN__GOAL__QUALITY__FINAL : quality == BN__GOAL__QUALITY__PREVIEW,
        .strict = config->strict,
        .link_bytes_per_s = config->link_bytes_per_s,
    };
}

bn_camera bn_camera_for(const Bn__RenderSpec *spec, const bn_prepared_scene *prepared,
                        uint32_t width, uint32_t height) {
    Bn__Vec3 origin = bn_manifest_origin(bn_prepared_scene_manifest(prepared));
    return bn_camera_make(spec->camera, &origin, width, height);
}

bn_accumulation *bn_accumulation_create(const Bn__RenderSpec *spec, bn_cached_scene *scene,
                                        bn_pass_plan plan, bn_share *share, double now_s) {
    bn_accumulation *self = bn_alloc(1, sizeof *self);
    *self =
        (bn_accumulation){.queue = bn_pass_queue_make(plan, (bn_pass_target){1, INFINITY}, share),
                          .references = 1,
                          .spec = bn_message_clone(spec),
                          .scene = scene,
                          .prepared = bn_prepared_scene_retain(scene->prepared),
                          .started_s = now_s,
                          .film = bn_film_create_groups(plan.width, plan.height, plan.groups),
                          .guides = bn_guides_create(plan.width, plan.height)};
    scene->users++;
    bn_job typical = bn_pass_queue_job(&self->queue, 0, (bn_tile){0}, 0, 1);
    if (!plan.draft && bn_trace_learns(spec, &typical)) self->learning = BN_LEARNING_WANTED;
    self->taught = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    bn_camera whole =
        bn_camera_for(spec, self->prepared, plan.width, plan.top + plan.height + plan.rows_below);
    self->guides->camera =
        bn_camera_shifted(bn_camera_rows(&whole, plan.top, plan.height), plan.jitter);
    self->noises = bn_alloc(bn_accumulation_cells(self), sizeof *self->noises);
    self->quiet = bn_alloc(bn_accumulation_cells(self), sizeof *self->quiet);
    self->clean = bn_alloc(bn_accumulation_cells(self), sizeof *self->clean);
    for (size_t i = 0; i < bn_accumulation_cells(self); i++) self->noises[i] = INFINITY;
    return self;
}

bn_accumulation *bn_accumulation_close(bn_accumulation *accumulation, bn_scheduler *scheduler) {
    if (!accumulation) return NULL;
    bn_scheduler_void(scheduler, &accumulation->queue);
    bn_scene_release(accumulation->scene);
    accumulation->scene = NULL;
    accumulation->queue.share = NULL;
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
    free(accumulation->learned.data);
    g_hash_table_unref(accumulation->taught);
    free(accumulation->noises);
    free(accumulation->quiet);
    free(accumulation->clean);
    free(accumulation);
}

static uint32_t cell_extent(uint32_t cell, uint32_t pixels) {
    return MIN(pixels - cell * BN_CELL_SIDE, (uint32_t)BN_CELL_SIDE);
}

static void measure_noise_in(bn_accumulation *self, bn_tile tile) {
    const bn_film *film = self->film;
    for (uint32_t y = tile.y / BN_CELL_SIDE; y < bn_cells_along(tile.y + tile.height); y++)
        for (uint32_t x = tile.x / BN_CELL_SIDE; x < bn_cells_along(tile.x + tile.width); x++)
            self->noises[(size_t)y * bn_cells_along(film->width) + x] = bn_noise_of(
                film, (bn_tile){x * BN_CELL_SIDE, y * BN_CELL_SIDE, cell_extent(x, film->width),
                                cell_extent(y, film->height)});
}

void bn_accumulation_measure_noise(bn_accumulation *accumulation) {
    measure_noise_in(accumulation,
                     (bn_tile){0, 0, accumulation->film->width, accumulation->film->height});
}

static void pool(bn_accumulation *self, const bn_job *job, const float *sums) {
    bn_job in_film = *job;
    in_film.height = self->film->height;
    in_film.tile.y -= self->queue.plan.top;
    bn_film_add(self->film, &in_film, sums);
    self->results++;
    if (!self->queue.plan.draft) measure_noise_in(self, in_film.tile);
}

static void count_samples(bn_accumulation *self) {
    for (bn_half half = 0; !self->backlog && half < BN_HALF_COUNT; half++)
        self->samples[half] = bn_pass_queue_samples(&self->queue, half);
}

static void put_off(bn_accumulation *self, const bn_job *job, const float *sums) {
    size_t bytes = bn_job_floats(job) * sizeof *sums;
    bn_late_result *late = bn_resize(NULL, 1, sizeof *late + bytes);
    *late = (bn_late_result){self->backlog, *job};
    memcpy(late->sums, sums, bytes);
    self->backlog = late;
    self->backlog_bytes += bytes;
}

void bn_accumulation_settle(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            const float *sums, bn_timing timing, double now_s) {
    bn_accumulation *self = bn_accumulation_of(lease->queue);
    if (self) (self->borrowers > 0 ? put_off : pool)(self, &lease->queued.job, sums);
    bn_scheduler_finish(scheduler, executor, lease, timing, now_s);
    if (self) count_samples(self);
}

float bn_accumulation_noise(const bn_accumulation *accumulation) {
    double total = 0;
    for (size_t i = 0; i < bn_accumulation_cells(accumulation); i++)
        total += bn_square(accumulation->noises[i]);
    return (float)sqrt(total / (double)bn_accumulation_cells(accumulation));
}

static void skip_what_is_quiet(bn_accumulation *self, const Bn__Goal *goal) {
    bool preview = self->queue.plan.preview;
    bool trusted = self->samples[BN_HALF_DIRECT] >= TRUSTED_SAMPLES &&
                   self->samples[BN_HALF_INDIRECT] >= TRUSTED_SAMPLES;
    if (!trusted || !(goal->noise > 0 || preview)) return;
    float noise = bn_accumulation_noise(self);
    if (noise <= goal->noise) {
        self->queue.target.samples = bn_pass_queue_samples_begun(&self->queue);
        self->stops_for_check = false;
    }
    if (!preview || self->queue.target.quiet) return;
    for (size_t i = 0; i < bn_accumulation_cells(self); i++)
        self->quiet[i] = self->noises[i] < QUIET_PART * noise;
    self->queue.target.quiet = self->quiet;
}

/* The plain means are for references, in which every pixel has all its samples. */
static bool seeks_clean(const bn_accumulation *self, const Bn__Goal *goal) {
    return goal->clean && self->spec->display->gather->mode != BN__GATHER__MODE__OFF;
}

static void skip_what_is_clean(bn_accumulation *self, const Bn__Goal *goal) {
    const bn_convergence *convergence = &self->convergence;
    self->stops_for_check = false;
    if (!seeks_clean(self, goal)) return;
    bool all_clean = convergence->checked_samples > 0 && convergence->open_pixels == 0;
    uint32_t samples =
        all_clean ? convergence->checked_samples : bn_convergence_next_check(convergence);
    self->stops_for_check = !all_clean && samples < goal->samples;
    self->queue.target.samples = MIN(samples, goal->samples);
    self->queue.target.quiet = self->clean;
}

/* Rather than run out of time before it. This holds until the target is next set after that check.
 */
static bool has_reached_check(const bn_accumulation *self) {
    return self->stops_for_check &&
           bn_pass_queue_samples(&self->queue, BN_HALF_INDIRECT) >= self->queue.target.samples;
}

bool bn_accumulation_awaits_check(const bn_accumulation *accumulation) {
    return has_reached_check(accumulation) && bn_pass_queue_is_complete(&accumulation->queue) &&
           accumulation->queue.target.samples ==
               bn_convergence_next_check(&accumulation->convergence);
}

double bn_accumulation_progress(const bn_accumulation *accumulation, const Bn__Goal *goal) {
    double progress = bn_pass_queue_progress(&accumulation->queue);
    if (!seeks_clean(accumulation, goal)) return progress;
    return bn_convergence_progress(&accumulation->convergence,
                                   progress * accumulation->queue.target.samples, goal->samples);
}

void bn_accumulation_set_target(bn_accumulation *accumulation, bn_effort effort) {
    const Bn__Goal *goal = effort.goal;
    count_samples(accumulation);
    accumulation->queue.target =
        (bn_pass_target){.samples = goal->samples,
                         .deadline_s = effort.deadline_s,
                         .watched = effort.streamed || accumulation->queue.plan.preview,
                         .open_ended = goal->seconds > 0 || goal->noise > 0,
                         .longest_job_s = effort.longest_job_s};
    skip_what_is_clean(accumulation, goal);
    skip_what_is_quiet(accumulation, goal);
}

bn_filter_input bn_accumulation_lend(bn_accumulation *accumulation) {
    bn_accumulation_retain(accumulation)->borrowers++;
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(accumulation->prepared);
    return (bn_filter_input){accumulation->film, accumulation->guides, bn_manifest_origin(manifest),
                             bn_manifest_size(manifest)};
}

void bn_accumulation_return(bn_accumulation *accumulation) {
    bn_accumulation *self = accumulation;
    self->borrowers--;
    while (self->borrowers == 0 && self->backlog) {
        bn_late_result *late = self->backlog;
        if (self->references > 1) pool(self, &late->job, late->sums);
        self->backlog = late->next;
        self->backlog_bytes -= bn_job_floats(&late->job) * sizeof(float);
        free(late);
    }
    count_samples(self);
    bn_accumulation_release(self);
}

bool bn_accumulation_wants_work(const bn_accumulation *accumulation) {
    return accumulation->backlog_bytes < MAX_BACKLOG_BYTES &&
           !bn_accumulation_is_finished(accumulation);
}

bool bn_accumulation_is_finished(const bn_accumulation *accumulation) {
    return bn_accumulation_can_lend(accumulation) &&
           bn_pass_queue_is_complete(&accumulation->queue) && !has_reached_check(accumulation);
}
