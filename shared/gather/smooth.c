/* Each thread takes a strip of rows, and runs all the passes down it together, each as many rows
 * behind the last as its spacing. So it keeps only a few rows of each, which stay in the cache. */
#include "shared/gather/smooth.h"

/* Fitted to the error of seven scenes at 1 to 1,024 samples; see docs/gather.md. */
const bn_smooth_params bn_smooth_tuning[BN_LIGHT_KINDS] = {
    [BN_LIGHT_DIRECT] =
        {.doubt = 0.02f, .stratified = 0.25f, .gap = 0.024f, .gap_growth = 1.2f, .surface = 0.002f},
    [BN_LIGHT_DIFFUSE] =
        {.doubt = 1.3f, .stratified = 0.03f, .gap = 0.025f, .gap_growth = 1, .surface = 0.018f},
    [BN_LIGHT_GLOSSY] =
        {.doubt = 0.5f, .stratified = 0.1f, .gap = 0.025f, .gap_growth = 1, .surface = 0.02f},
};

enum {
    MAX_PASSES = 6,
    BUFFERS_A_STRIP = MAX_PASSES + 2,
    MAX_STRIPS = BN_FILTER_BUFFERS / BUFFERS_A_STRIP,
    FEWEST_STRIP_ROWS = 48, /* A strip also filters the rows around it, as far as it reaches. */
};

_Static_assert(BN_MAX_GATHER_RADIUS_PX < (2 << MAX_PASSES) - 1, "the passes cover any radius");

typedef struct {
    const bn_filter_run *run;
    bn_rows rows;
    uint32_t strips, passes;
    bn_smooth_costs costs[MAX_PASSES];
} smoothing;

typedef struct {
    const smoothing *work;
    bn_rows rows;
    bn_row_buffer *surfaces, *light; /* The light after no pass, after one, and so on. */
} strip;

static uint32_t step_of(uint32_t pass) { return 1u << pass; }
static uint32_t reach_of(uint32_t passes) { return step_of(passes) - 1; }
static uint32_t kept_surface_rows(uint32_t passes) { return 3 * step_of(passes) / 2; }
static uint32_t kept_light_rows(uint32_t pass) { return 2 * step_of(pass) + 1; }

static uint32_t most_strips(uint32_t rows) {
    return (uint32_t)bn_clamp((float)rows / FEWEST_STRIP_ROWS, 1, MAX_STRIPS);
}

/* These buffers are rings. */
static float *row_of(const bn_row_buffer *buffer, uint32_t y) {
    return bn_row_buffer_row(buffer, y % buffer->rows.end);
}

/* Whether the strip's own rows depend on this one, as it is after so many passes. */
static bool needs(const strip *s, uint32_t passes, uint32_t y) {
    uint32_t reach = reach_of(s->work->passes) - reach_of(passes);
    bn_rows rows = bn_rows_widened(s->rows, reach, s->work->run->film->height);
    return y >= rows.first && y < rows.end;
}

static bn_smooth_row row_after(const strip *s, uint32_t passes, uint32_t y) {
    return (bn_smooth_row){s->work->run, y, s->surfaces->stride, row_of(s->surfaces, y),
                           row_of(&s->light[passes], y)};
}

static void filter_row(const strip *s, uint32_t pass, uint32_t y) {
    const bn_filter_run *run = s->work->run;
    bn_smooth_sources sources = {.step_px = step_of(pass), .costs = s->work->costs[pass]};
    for (uint32_t i = 0, row = y - sources.step_px; i < 3; i++, row += sources.step_px) {
        bool present = row < run->film->height;
        sources.presence[i] = present;
        sources.surfaces[i] = row_of(s->surfaces, present ? row : y);
        sources.light[i] = row_of(&s->light[pass], present ? row : y);
    }
    bn_smooth_filter_row(row_after(s, pass + 1, y), &sources);
}

static strip begin_strip(const smoothing *work, size_t index) {
    size_t count = work->rows.end - work->rows.first;
    bn_row_buffer *buffers = work->run->buffers + index * BUFFERS_A_STRIP;
    strip s = {work,
               {work->rows.first + (uint32_t)(count * index / work->strips),
                work->rows.first + (uint32_t)(count * (index + 1) / work->strips)},
               buffers,
               buffers + 1};
    uint32_t width = work->run->film->width;
    bn_row_buffer_reshape(s.surfaces, width, (bn_rows){0, kept_surface_rows(work->passes)},
                          BN_SURFACE_PLANES);
    for (uint32_t pass = 0; pass <= work->passes; pass++)
        bn_row_buffer_reshape(&s.light[pass], width,
                              (bn_rows){0, pass < work->passes ? kept_light_rows(pass) : 1},
                              BN_LIGHT_PLANES);
    return s;
}

static void smooth_strip(void *context, size_t index, uint32_t thread) {
    const smoothing *work = context;
    strip s = begin_strip(work, index);
    uint32_t reach = reach_of(work->passes);
    bn_rows leads = bn_rows_widened(s.rows, reach, UINT32_MAX);
    for (uint32_t y = leads.first; y < leads.end && !bn_cancelled(work->run->cancel); y++) {
        if (needs(&s, 0, y)) bn_smooth_stage_row(row_after(&s, 0, y));
        for (uint32_t pass = 0; pass < work->passes; pass++)
            if (needs(&s, pass + 1, y - reach_of(pass + 1)))
                filter_row(&s, pass, y - reach_of(pass + 1));
        if (needs(&s, work->passes, y - reach))
            bn_smooth_finish_row(row_after(&s, work->passes, y - reach));
    }
}

static bn_smooth_costs costs_of(const Bn__Gather *settings, uint32_t pass) {
    bn_smooth_costs costs = {.per_chord = 1 / (bn_chord_squared(settings->angle_deg) + 1e-20f),
                             .per_distance = 1 / (bn_square(settings->distance) + 1e-20f)};
    for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
        costs.gaps[kind] =
            bn_smooth_tuning[kind].gap * powf(bn_smooth_tuning[kind].gap_growth, (float)pass);
    return costs;
}

void bn_gather_smooth(const bn_filter_run *run, bn_rows rows) {
    smoothing work = {run, rows, most_strips(rows.end - rows.first)};
    if (work.strips > bn_pool_threads(run->pool)) work.strips = bn_pool_threads(run->pool);
    for (; reach_of(work.passes + 1) <= (uint32_t)run->settings.radius_px; work.passes++)
        work.costs[work.passes] = costs_of(&run->settings, work.passes);
    bn_pool_run(run->pool, work.strips, smooth_strip, &work);
}

size_t bn_gather_smooth_lines(uint32_t height) {
    size_t lines = kept_surface_rows(MAX_PASSES) * BN_SURFACE_PLANES + BN_LIGHT_PLANES;
    for (uint32_t pass = 0; pass < MAX_PASSES; pass++)
        lines += (size_t)kept_light_rows(pass) * BN_LIGHT_PLANES;
    return lines * most_strips(height);
}
