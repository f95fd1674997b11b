#include "services/direct/schedule/ledger.h"

#include <math.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/wire/work.h"

enum {
    COLUMN_STEP = 4, /* Camera rays go in packets this wide. */
    UNWATCHED_DEPTH = 16,
    MAX_DEPTH = 4096,
};

static const double JOB_S = 0.15, SHORTEST_JOB_S = 0.007, PASS_S = 2;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
static double pixels_of(const bn_plan *plan) { return (double)plan->width * plan->height; }
static uint32_t lane_count(const bn_ledger *ledger) { return ledger->plan.strict ? 2 : 1; }

static double bytes_a_pixel(const bn_lane *lane) {
    bn_planes planes = bn_planes_of(lane->halves);
    return (double)(planes.end - planes.first) * sizeof(float);
}

bn_ledger bn_ledger_make(bn_plan plan, bn_aim aim) {
    return (bn_ledger){plan,
                       aim,
                       {{.halves = plan.strict ? BN_DIRECT_HALF : BN_BOTH_HALVES, .y = plan.height},
                        {.halves = BN_INDIRECT_HALF, .y = plan.height}}};
}

void bn_ledger_free(bn_ledger *ledger) {
    for (bn_lane *lane = ledger->lanes; lane < ledger->lanes + BN_HALF_COUNT; lane++) {
        free(lane->passes);
        free(lane->returned);
    }
}

uint32_t bn_ledger_lane_for(const bn_ledger *ledger, bool is_worker) {
    return ledger->plan.strict && is_worker;
}

/* When the end is open, direct light on its own lane goes no further than the indirect light. */
static uint32_t target_of(const bn_ledger *ledger, const bn_lane *lane) {
    if (lane->out_of_time) return lane->begun;
    if (lane->halves != BN_DIRECT_HALF || !ledger->aim.open_ended) return ledger->aim.samples;
    return least(ledger->aim.samples, ledger->lanes[1].begun ?: 1);
}

/* Doubling, while a pass stays short; but never so shallow that its results would fill the link.
 * 0 when time is up. */
static uint32_t next_depth(const bn_ledger *ledger, const bn_lane *lane, bn_pace pace,
                           double now_s) {
    const bn_aim *aim = &ledger->aim;
    double samples_per_s = pace.all / pixels_of(&ledger->plan);
    double depth = fmin(lane->begun, PASS_S * samples_per_s);
    if (!aim->watched && !aim->open_ended) depth = fmax(depth, UNWATCHED_DEPTH);
    double shallowest = ceil(pace.workers * bytes_a_pixel(lane) / ledger->plan.link_bytes_per_s);
    shallowest = fmin(fmax(shallowest, 1), MAX_DEPTH);
    depth = fmin(fmax(floor(depth), shallowest), MAX_DEPTH);
    double wanted = target_of(ledger, lane) - lane->begun;
    if (wanted - depth < fmax(depth / 2, shallowest)) depth = wanted;

    double under_way = lane->begun - (double)lane->done_paths / pixels_of(&ledger->plan);
    double fitting = (aim->deadline_s - now_s) * samples_per_s - under_way;
    if (fitting < 0.5 && lane->begun > 0) return 0;
    return (uint32_t)fmax(fmin(depth, fitting / 2), 1);
}

static bool begin_pass(bn_ledger *ledger, bn_lane *lane, bn_pace pace, double now_s) {
    if (lane->begun >= target_of(ledger, lane)) return false;
    lane->depth = next_depth(ledger, lane, pace, now_s);
    lane->out_of_time = lane->depth == 0;
    if (lane->out_of_time) return false;
    lane->begun += lane->depth;
    lane->passes =
        bn_reserve(lane->passes, &lane->pass_capacity, lane->pass_count + 1, sizeof(bn_pass));
    lane->passes[lane->pass_count++] = (bn_pass){lane->begun, 1};
    lane->x = lane->y = 0;
    return true;
}

static void settle(bn_lane *lane, size_t pass) {
    lane->passes[pass].outstanding--;
    while (lane->finished_passes < lane->pass_count &&
           lane->passes[lane->finished_passes].outstanding == 0)
        lane->finished_passes++;
}

/* Towards the end jobs shrink, so that all takers finish together. */
static uint32_t pixels_for(const bn_ledger *ledger, const bn_lane *lane, bn_pace pace) {
    const bn_plan *plan = &ledger->plan;
    double uncut = pixels_of(plan) - (double)lane->y * plan->width -
                   (double)lane->x * least(BN_CELL_SIDE, plan->height - lane->y);
    double later = fmax((double)target_of(ledger, lane) - lane->begun, 0) * pixels_of(plan);
    double left_s = (uncut * lane->depth + later) / pace.all;
    double job_s = fmin(fmax(left_s / 3, SHORTEST_JOB_S), JOB_S);
    return (uint32_t)fmin(job_s * pace.taker / lane->depth,
                          BN_MAX_SUMS_BYTES / bytes_a_pixel(lane));
}

static bool is_quiet(const bn_ledger *ledger, uint32_t x, uint32_t y) {
    size_t cell =
        (size_t)(y / BN_CELL_SIDE) * bn_cells_along(ledger->plan.width) + x / BN_CELL_SIDE;
    return ledger->aim.quiet && ledger->aim.quiet[cell];
}

/* The next tile of about so many pixels, all of it quiet or none of it. */
static bn_tile next_tile(const bn_ledger *ledger, const bn_lane *lane, uint32_t pixels) {
    uint32_t width = ledger->plan.width, rows = ledger->plan.height - lane->y;
    uint32_t bands = lane->x == 0 && !ledger->aim.quiet ? pixels / BN_CELL_SIDE / width : 0;
    if (bands > 0) return (bn_tile){0, lane->y, width, least(bands * BN_CELL_SIDE, rows)};
    uint32_t steps = pixels / BN_CELL_SIDE / COLUMN_STEP ?: 1;
    uint32_t limit = least(lane->x + steps * COLUMN_STEP, width), end = lane->x;
    bool quiet = is_quiet(ledger, lane->x, lane->y);
    while (end < limit && is_quiet(ledger, end, lane->y) == quiet)
        end = least(end - end % BN_CELL_SIDE + BN_CELL_SIDE, limit);
    return (bn_tile){lane->x, lane->y, end - lane->x, least(BN_CELL_SIDE, rows)};
}

/* False if what it cut off was quiet. */
static bool cut(bn_ledger *ledger, bn_lane *lane, bn_pace pace, bn_piece *out) {
    const bn_plan *plan = &ledger->plan;
    bn_tile tile = next_tile(ledger, lane, pixels_for(ledger, lane, pace));
    *out =
        (bn_piece){{plan->width, plan->height, tile, plan->first_sample + lane->begun - lane->depth,
                    lane->depth, lane->halves, plan->preview, plan->sparsity},
                   (uint32_t)(lane - ledger->lanes),
                   (uint32_t)lane->pass_count - 1};
    bool quiet = is_quiet(ledger, tile.x, tile.y);
    lane->passes[out->pass].outstanding++;
    if (quiet) bn_ledger_finish(ledger, out);
    lane->x = (tile.x + tile.width) % plan->width;
    if (lane->x == 0) lane->y += tile.height;
    if (lane->y == plan->height) settle(lane, out->pass);
    return !quiet;
}

bool bn_ledger_take(bn_ledger *ledger, uint32_t index, bn_pace pace, double now_s, bn_piece *out) {
    bn_lane *lane = &ledger->lanes[index];
    if (lane->returned_count > 0) {
        *out = lane->returned[--lane->returned_count];
        return true;
    }
    while (lane->y < ledger->plan.height || begin_pass(ledger, lane, pace, now_s))
        if (cut(ledger, lane, pace, out)) return true;
    return false;
}

void bn_ledger_finish(bn_ledger *ledger, const bn_piece *piece) {
    bn_lane *lane = &ledger->lanes[piece->lane];
    lane->done_paths += bn_job_paths(&piece->job);
    settle(lane, piece->pass);
}

void bn_ledger_give_back(bn_ledger *ledger, const bn_piece *piece) {
    bn_lane *lane = &ledger->lanes[piece->lane];
    lane->returned = bn_reserve(lane->returned, &lane->returned_capacity, lane->returned_count + 1,
                                sizeof *piece);
    lane->returned[lane->returned_count++] = *piece;
}

uint32_t bn_ledger_samples(const bn_ledger *ledger, bn_half half) {
    const bn_lane *lane = &ledger->lanes[ledger->plan.strict ? half : 0];
    return lane->finished_passes > 0 ? lane->passes[lane->finished_passes - 1].end : 0;
}

uint32_t bn_ledger_samples_begun(const bn_ledger *ledger) {
    return ledger->lanes[lane_count(ledger) - 1].begun;
}

bool bn_ledger_is_complete(const bn_ledger *ledger) {
    for (const bn_lane *lane = ledger->lanes; lane < ledger->lanes + lane_count(ledger); lane++)
        if (lane->finished_passes < lane->pass_count || lane->begun < target_of(ledger, lane))
            return false;
    return true;
}

double bn_ledger_progress(const bn_ledger *ledger) {
    double progress = 1, wanted = pixels_of(&ledger->plan) * ledger->aim.samples;
    for (const bn_lane *lane = ledger->lanes; lane < ledger->lanes + lane_count(ledger); lane++)
        progress = fmin(progress, (double)lane->done_paths / wanted);
    return progress;
}
