#include "services/direct/schedule/pass_queue.h"

#include <math.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/wire/work.h"

enum {
    COLUMN_STEP = 4, /* The tracer works in blocks this wide. */
    UNWATCHED_DEPTH = 16,
    MAX_DEPTH = 4096,
};

static const double SHORTEST_JOB_S = 0.007, PASS_S = 2;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
static double pixels_of(const bn_pass_plan *plan) { return (double)plan->width * plan->height; }
static uint32_t series_count(const bn_pass_queue *queue) {
    return bn_pass_plan_series(&queue->plan);
}

static double bytes_a_pixel(const bn_pass_queue *queue, const bn_pass_series *series) {
    bn_job job = {.halves = series->halves, .groups = queue->plan.groups};
    return (double)bn_job_planes(&job) * sizeof(float);
}

bn_pass_queue bn_pass_queue_make(bn_pass_plan plan, bn_pass_target target, bn_share *share) {
    return (bn_pass_queue){
        .plan = plan,
        .target = target,
        .share = share,
        .series = {{.halves = plan.strict ? BN_DIRECT_HALF : BN_BOTH_HALVES, .y = plan.height},
                   {.halves = BN_INDIRECT_HALF, .y = plan.height}}};
}

void bn_pass_queue_free(bn_pass_queue *queue) {
    for (bn_pass_series *series = queue->series; series < queue->series + BN_HALF_COUNT; series++) {
        free(series->passes);
        free(series->returned);
    }
}

uint32_t bn_pass_queue_series_for(const bn_pass_queue *queue, bool is_worker) {
    return queue->plan.strict && is_worker;
}

/* When the end is open, direct light on its own series goes no further than the indirect light. */
static uint32_t target_of(const bn_pass_queue *queue, const bn_pass_series *series) {
    if (series->out_of_time) return series->begun;
    if (series->halves != BN_DIRECT_HALF || !queue->target.open_ended) return queue->target.samples;
    return least(queue->target.samples, queue->series[1].begun ?: 1);
}

/* Doubling, while a pass stays short; but never so shallow that its results would fill the link.
 * 0 when time is up. */
static uint32_t next_depth(const bn_pass_queue *queue, const bn_pass_series *series, bn_pace pace,
                           double now_s) {
    const bn_pass_target *target = &queue->target;
    double samples_per_s = pace.all / pixels_of(&queue->plan);
    double depth = fmin(series->begun, PASS_S * samples_per_s);
    if (!target->watched && !target->open_ended) depth = fmax(depth, UNWATCHED_DEPTH);
    double shallowest =
        ceil(pace.workers * bytes_a_pixel(queue, series) / queue->plan.link_bytes_per_s);
    shallowest = fmin(fmax(shallowest, 1), MAX_DEPTH);
    depth = fmin(fmax(floor(depth), shallowest), MAX_DEPTH);
    double wanted = target_of(queue, series) - series->begun;
    if (wanted - depth < fmax(depth / 2, shallowest)) depth = wanted;

    double under_way = series->begun - (double)series->done_paths / pixels_of(&queue->plan);
    double fitting = (target->deadline_s - now_s) * samples_per_s - under_way;
    if (fitting < 0.5 && series->begun > 0) return 0;
    return (uint32_t)fmax(fmin(depth, fitting / 2), 1);
}

static bool begin_pass(bn_pass_queue *queue, bn_pass_series *series, bn_pace pace, double now_s) {
    if (series->begun >= target_of(queue, series)) return false;
    series->depth = next_depth(queue, series, pace, now_s);
    series->out_of_time = series->depth == 0;
    if (series->out_of_time) return false;
    series->begun += series->depth;
    series->passes =
        bn_reserve(series->passes, &series->pass_capacity, series->pass_count + 1, sizeof(bn_pass));
    series->passes[series->pass_count++] = (bn_pass){series->begun, 1};
    series->x = series->y = 0;
    return true;
}

static void settle(bn_pass_series *series, size_t pass) {
    series->passes[pass].outstanding--;
    while (series->finished_passes < series->pass_count &&
           series->passes[series->finished_passes].outstanding == 0)
        series->finished_passes++;
}

/* Towards the end jobs shrink, so that all takers finish together. */
static uint32_t pixels_for(const bn_pass_queue *queue, const bn_pass_series *series, bn_pace pace) {
    const bn_pass_plan *plan = &queue->plan;
    double uncut = pixels_of(plan) - (double)series->y * plan->width -
                   (double)series->x * least(BN_CELL_SIDE, plan->height - series->y);
    double later = fmax((double)target_of(queue, series) - series->begun, 0) * pixels_of(plan);
    double left_s = (uncut * series->depth + later) / pace.all;
    double job_s =
        fmin(fmax(left_s / 3, SHORTEST_JOB_S), queue->target.longest_job_s ?: BN_USUAL_JOB_S);
    return (uint32_t)fmin(job_s * pace.taker / series->depth,
                          BN_MAX_SUMS_BYTES / bytes_a_pixel(queue, series));
}

static bool is_quiet(const bn_pass_queue *queue, uint32_t x, uint32_t y) {
    size_t cell = (size_t)(y / BN_CELL_SIDE) * bn_cells_along(queue->plan.width) + x / BN_CELL_SIDE;
    return queue->target.quiet && queue->target.quiet[cell];
}

/* The next tile of about so many pixels, all of it quiet or none of it. */
static bn_tile next_tile(const bn_pass_queue *queue, const bn_pass_series *series,
                         uint32_t pixels) {
    uint32_t width = queue->plan.width, rows = queue->plan.height - series->y;
    uint32_t cell_rows = series->x == 0 && !queue->target.quiet ? pixels / BN_CELL_SIDE / width : 0;
    if (cell_rows > 0) return (bn_tile){0, series->y, width, least(cell_rows * BN_CELL_SIDE, rows)};
    uint32_t steps = pixels / BN_CELL_SIDE / COLUMN_STEP ?: 1;
    uint32_t limit = least(series->x + steps * COLUMN_STEP, width), end = series->x;
    bool quiet = is_quiet(queue, series->x, series->y);
    while (end < limit && is_quiet(queue, end, series->y) == quiet)
        end = least(end - end % BN_CELL_SIDE + BN_CELL_SIDE, limit);
    return (bn_tile){series->x, series->y, end - series->x, least(BN_CELL_SIDE, rows)};
}

bn_job bn_pass_queue_job(const bn_pass_queue *queue, uint32_t series, bn_tile tile,
                         uint32_t first_sample, uint32_t samples) {
    const bn_pass_plan *plan = &queue->plan;
    return (bn_job){.width = plan->width,
                    .height = plan->top + plan->height + plan->rows_below,
                    .tile = tile,
                    .first_sample = plan->first_sample + first_sample,
                    .samples = samples,
                    .halves = queue->series[series].halves,
                    .preview = plan->preview,
                    .sparsity = plan->sparsity,
                    .groups = plan->groups,
                    .jitter = plan->jitter};
}

/* False if what it cut off was quiet. */
static bool cut(bn_pass_queue *queue, bn_pass_series *series, bn_pace pace, bn_queued_job *out) {
    const bn_pass_plan *plan = &queue->plan;
    uint32_t index = (uint32_t)(series - queue->series);
    bn_tile tile = next_tile(queue, series, pixels_for(queue, series, pace));
    bn_tile in_picture = {tile.x, plan->top + tile.y, tile.width, tile.height};
    *out = (bn_queued_job){
        bn_pass_queue_job(queue, index, in_picture, series->begun - series->depth, series->depth),
        index, (uint32_t)series->pass_count - 1};
    bool quiet = is_quiet(queue, tile.x, tile.y);
    series->passes[out->pass].outstanding++;
    if (quiet) bn_pass_queue_finish(queue, out);
    series->x = (tile.x + tile.width) % plan->width;
    if (series->x == 0) series->y += tile.height;
    if (series->y == plan->height) settle(series, out->pass);
    return !quiet;
}

bool bn_pass_queue_take(bn_pass_queue *queue, uint32_t index, bn_pace pace, double now_s,
                        bn_queued_job *out) {
    bn_pass_series *series = &queue->series[index];
    if (series->returned_count > 0) {
        *out = series->returned[--series->returned_count];
        return true;
    }
    while (series->y < queue->plan.height || begin_pass(queue, series, pace, now_s))
        if (cut(queue, series, pace, out)) return true;
    return false;
}

void bn_pass_queue_finish(bn_pass_queue *queue, const bn_queued_job *queued) {
    bn_pass_series *series = &queue->series[queued->series];
    series->done_paths += bn_job_paths(&queued->job);
    settle(series, queued->pass);
}

void bn_pass_queue_give_back(bn_pass_queue *queue, const bn_queued_job *queued) {
    bn_pass_series *series = &queue->series[queued->series];
    series->returned = bn_reserve(series->returned, &series->returned_capacity,
                                  series->returned_count + 1, sizeof *queued);
    series->returned[series->returned_count++] = *queued;
}

uint32_t bn_pass_queue_samples(const bn_pass_queue *queue, bn_half half) {
    const bn_pass_series *series = &queue->series[queue->plan.strict ? half : 0];
    return series->finished_passes > 0 ? series->passes[series->finished_passes - 1].end : 0;
}

uint32_t bn_pass_queue_samples_begun(const bn_pass_queue *queue) {
    return queue->series[series_count(queue) - 1].begun;
}

bool bn_pass_queue_is_complete(const bn_pass_queue *queue) {
    for (const bn_pass_series *series = queue->series; series < queue->series + series_count(queue);
         series++)
        if (series->finished_passes < series->pass_count ||
            series->begun < target_of(queue, series))
            return false;
    return true;
}

double bn_pass_queue_progress(const bn_pass_queue *queue) {
    double progress = 1, wanted = pixels_of(&queue->plan) * queue->target.samples;
    for (const bn_pass_series *series = queue->series; series < queue->series + series_count(queue);
         series++)
        progress = fmin(progress, (double)series->done_paths / wanted);
    return progress;
}
