#include "shared/gather/smooth/smooth.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

enum {
    HALVING_WIDTH = 128,
    TILES_A_THREAD = 4,
    FEWEST_TILE_ROWS = 32, /* A tile also works on the rows around it. */
};

typedef struct {
    const bn_pyramid *pyramid;
    bn_smooth_scratch *scratch;
    uint32_t level;
    bn_rows rows;
    uint32_t width, tile_width, tile_height, columns;
    void (*run_tile)(const bn_tile_work *work);
} tiling;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
static uint32_t parts_of(uint32_t whole, uint32_t part) { return (whole + part - 1) / part; }

static void run_tile(void *context, size_t index, uint32_t thread) {
    const tiling *t = context;
    if (bn_cancelled(t->pyramid->run->cancel)) return;
    uint32_t x = (uint32_t)index % t->columns * t->tile_width;
    uint32_t y = t->rows.first + (uint32_t)index / t->columns * t->tile_height;
    t->run_tile(&(bn_tile_work){
        t->pyramid,
        t->level,
        {x, y, least(t->tile_width, t->width - x), least(t->tile_height, t->rows.end - y)},
        &t->scratch->tiles[thread]});
}

static void run_tiles(tiling t) {
    const bn_filter_run *run = t.pyramid->run;
    uint32_t threads = bn_pool_threads(run->pool), rows = t.rows.end - t.rows.first;
    t.width = bn_level_length(run->film->width, t.level);
    t.columns = parts_of(t.width, t.tile_width);
    uint32_t down = threads == 1 ? 1 : parts_of(TILES_A_THREAD * threads, t.columns);
    t.tile_height = 2 * parts_of(rows, 2 * least(down, parts_of(rows, FEWEST_TILE_ROWS)));
    bn_pool_run(run->pool, (size_t)t.columns * parts_of(rows, t.tile_height), run_tile, &t);
}

/* Stages are allowed from the finest on, for as long as their reaches add up to the radius. */
static void allow_stages(float radius_px, uint32_t stages[BN_LEVELS]) {
    static const bn_stage FIRST[] = {BN_STAGE_ADJACENT, BN_STAGE_TWO_APART, BN_STAGE_COARSER};
    const uint32_t coarser_reach = 2;
    uint32_t reach = 0;
    for (uint32_t level = 0; level < BN_LEVELS; level++)
        for (size_t i = 0; i < BN_COUNT(FIRST); i++) {
            reach += (BN_STAGE_STEPS[FIRST[i]] ?: coarser_reach) << level;
            if ((float)reach <= radius_px) stages[level] |= 1u << FIRST[i];
        }
    for (uint32_t level = 1; level < BN_LEVELS; level++) {
        reach += BN_STAGE_STEPS[BN_STAGE_THREE_APART] << level;
        if ((float)reach <= radius_px) stages[level] |= 1u << BN_STAGE_THREE_APART;
    }
}

typedef struct {
    const bn_row_buffer *from, *to;
} halving;

static void halve_row(void *context, size_t y, uint32_t thread) {
    const halving *h = context;
    bn_pyramid_halve(bn_row_buffer_planes(h->from, 2 * y, 0),
                     bn_row_buffer_planes(h->from, 2 * y + 1, 0), h->to->width,
                     bn_row_buffer_planes(h->to, y, 0));
}

/* Each level has a row of zeros below it, for halving an odd height. */
static void shape_level(const bn_film *film, uint32_t level, bn_smooth_scratch *scratch) {
    uint32_t width = bn_level_length(film->width, level),
             height = bn_level_length(film->height, level);
    bn_row_buffer *buffer = &scratch->levels[level];
    bn_row_buffer_reshape(buffer, width, BN_LEVEL_MARGIN, (bn_rows){0, height + 1},
                          BN_LEVEL_PLANES);
    memset(bn_row_buffer_row(buffer, height), 0, BN_LEVEL_PLANES * buffer->stride * sizeof(float));
    buffer->rows.end = height;
    bn_row_buffer_reshape(&scratch->estimates[level], width, BN_LEVEL_MARGIN, buffer->rows,
                          BN_ESTIMATE_PLANES);
}

static void take_plain_means(const bn_row_buffer *level, const bn_row_buffer *estimate) {
    const size_t stride = level->stride;
    for (size_t y = 0; y < level->rows.end; y++)
        for (size_t x = 0; x < level->width; x++) {
            const float *from = bn_row_buffer_row(level, y) + x;
            float *to = bn_row_buffer_row(estimate, y) + x;
            for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
                const float *samples = from + bn_level_samples(kind) * stride;
                float *light = to + kind * BN_ESTIMATE_KIND_PLANES * stride;
                for (size_t c = 0; c < 3; c++)
                    light[(BN_ESTIMATE_COLOR + c) * stride] =
                        samples[(BN_SAMPLES_COLOR + c) * stride];
                light[BN_ESTIMATE_WEIGHT * stride] = samples[BN_SAMPLES_MASS * stride];
            }
            float count = from[(BN_LEVEL_COUNTS + BN_HALF_INDIRECT) * stride];
            to[BN_ESTIMATE_OWN_NOISE * stride] = count > 0 ? 1 / count : 0;
            to[BN_ESTIMATE_SHARED_NOISE * stride] = 0;
        }
}

static void free_tiles(bn_smooth_scratch *scratch) {
    for (uint32_t i = 0; i < scratch->threads; i++) bn_tile_buffers_free(&scratch->tiles[i]);
    free(scratch->tiles);
}

bn_pyramid bn_smooth_build(const bn_filter_run *run, bn_smooth_scratch *scratch) {
    if (scratch->threads < bn_pool_threads(run->pool)) {
        free_tiles(scratch);
        scratch->threads = bn_pool_threads(run->pool);
        scratch->tiles = bn_alloc(scratch->threads, sizeof *scratch->tiles);
    }
    bn_pyramid pyramid = {.run = run,
                          .networks = bn_trained_networks,
                          .per_chord = 1 / (bn_chord_squared(run->settings.angle_deg) + 1e-20f),
                          .levels = scratch->levels,
                          .estimates = scratch->estimates};
    allow_stages(run->settings.radius_px, pyramid.stages);
    for (uint32_t level = 1; level <= BN_LEVELS; level++) shape_level(run->film, level, scratch);
    run_tiles((tiling){&pyramid,
                       scratch,
                       0,
                       {0, run->film->height},
                       .tile_width = HALVING_WIDTH,
                       .run_tile = bn_tile_halve});
    for (uint32_t level = 2; level <= BN_LEVELS; level++)
        bn_pool_run(run->pool, scratch->levels[level].rows.end, halve_row,
                    &(halving){&scratch->levels[level - 1], &scratch->levels[level]});
    take_plain_means(&scratch->levels[BN_LEVELS], &scratch->estimates[BN_LEVELS]);
    return pyramid;
}

/* The rows of a level that the given ones of the picture depend on. */
static bn_rows rows_needed(const bn_film *film, bn_rows rows, uint32_t level) {
    for (uint32_t below = 0; below < level; below++) {
        rows = bn_rows_widened(rows, bn_tile_halo(below), bn_level_length(film->height, below));
        rows = (bn_rows){rows.first / 2, bn_level_length(rows.end, 1)};
    }
    return rows;
}

void bn_gather_smooth(const bn_filter_run *run, bn_smooth_scratch *scratch, bn_rows rows) {
    bn_pyramid pyramid = bn_smooth_build(run, scratch);
    for (uint32_t level = BN_LEVELS; level-- > 0;)
        run_tiles((tiling){&pyramid, scratch, level, rows_needed(run->film, rows, level),
                           .tile_width = BN_TILE_STRIDE - 2 * bn_tile_halo(level),
                           .run_tile = bn_tile_gather});
}

void bn_smooth_scratch_free(bn_smooth_scratch *scratch) {
    for (uint32_t level = 0; level <= BN_LEVELS; level++) {
        bn_row_buffer_free(&scratch->levels[level]);
        bn_row_buffer_free(&scratch->estimates[level]);
    }
    free_tiles(scratch);
}

uint64_t bn_smooth_memory_bytes(uint32_t width, uint32_t height) {
    uint64_t pixels = 0;
    for (uint32_t level = 1; level <= BN_LEVELS; level++)
        pixels += (uint64_t)(bn_level_length(width, level) + BN_LEVEL_MARGIN) *
                  bn_level_length(height, level);
    return pixels * (BN_LEVEL_PLANES + BN_ESTIMATE_PLANES) * sizeof(float);
}
