#include "shared/render/edges.h"

#include <stdlib.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/render/path/camera_rays.h"
#include "shared/render/path/integrator.h"

typedef enum { NO_EDGE, PLAIN_EDGE, BRIGHT_EDGE, EDGE_KINDS } edge_kind;

/* A Fibonacci lattice: every pixel has the same points, so that an edge has no noise along it. */
typedef struct {
    uint32_t rays, step;
} lattice;

static const struct {
    float crease_chord_squared; /* Between the normals of neighbours: 20 degrees. */
    float depth_step;           /* A bend in the nearness of three in a row, as a share of it. */
    lattice full_size[EDGE_KINDS], draft[EDGE_KINDS];
} TUNING = {
    .crease_chord_squared = 0.12f,
    .depth_step = 0.01f,
    .full_size = {[PLAIN_EDGE] = {8, 3}, [BRIGHT_EDGE] = {21, 13}},
    .draft = {[BRIGHT_EDGE] = {8,
                               3}}, /* Plain edges would cost frames, and enlarging blurs them. */
};

typedef struct {
    bn_trace_params params;
    const bn_edge_clues *clues;
    const lattice *lattices;
    const atomic_bool *cancel;
    bn_guides *guides;
} edge_work;

static bool differ(const bn_edge_clues *a, const bn_edge_clues *b) {
    bn_vec3 chord = bn_sub(a->normal, b->normal);
    return a->materials != b->materials || bn_dot(chord, chord) > TUNING.crease_chord_squared;
}

static edge_kind edge_across(const bn_edge_clues *before, const bn_edge_clues *here,
                             const bn_edge_clues *after) {
    if (before->shines != here->shines || after->shines != here->shines) return BRIGHT_EDGE;
    float bend = before->nearness + after->nearness - 2 * here->nearness;
    return differ(here, before) || differ(here, after) ||
                   fabsf(bend) > TUNING.depth_step * here->nearness
               ? PLAIN_EDGE
               : NO_EDGE;
}

static edge_kind edge_at(const bn_edge_clues *row, uint32_t width, uint32_t x) {
    const bn_edge_clues *here = row + x;
    edge_kind across = edge_across(here - (x > 0), here, here + (x + 1 < width));
    edge_kind down = edge_across(here - width, here, here + width);
    return across > down ? across : down;
}

/* In a row with too many, only the bright edges are taken. */
static void find_edges(const edge_work *work, size_t y, bn_edge_row *out) {
    uint32_t width = work->guides->camera.width;
    bn_edge found[BN_MAX_ROW_EDGES];
    for (edge_kind least = PLAIN_EDGE; least < EDGE_KINDS; least++) {
        out->count = 0;
        for (uint32_t x = 0; x < width && out->count < BN_MAX_ROW_EDGES; x++) {
            edge_kind kind = edge_at(work->clues + (y + 1) * width, width, x);
            if (kind >= least && work->lattices[kind].rays > 0)
                found[out->count++] = (bn_edge){(uint16_t)x, (uint16_t)work->lattices[kind].rays};
        }
        if (out->count < BN_MAX_ROW_EDGES) break;
    }
    out->edges = bn_resize(out->edges, out->count, sizeof *found);
    for (uint32_t i = 0; i < out->count; i++) out->edges[i] = found[i];
}

static void add_spans(const edge_work *work, const bn_edge *edge, size_t y, bn_span *spans) {
    lattice points =
        work->lattices[edge->rays == work->lattices[PLAIN_EDGE].rays ? PLAIN_EDGE : BRIGHT_EDGE];
    for (uint32_t i = 0; i < points.rays; i++) {
        uint32_t row = (i * points.step + points.rays / 2) % points.rays;
        spans[i] = bn_camera_span(&work->params.camera,
                                  (bn_vec2){(float)edge->x + ((float)i + 0.5f) / (float)points.rays,
                                            (float)y + ((float)row + 0.5f) / (float)points.rays});
    }
}

static float mean_of(const float *values, uint32_t count) {
    float sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += values[i];
    return sum / (float)count;
}

/* Traces as many of the row's edges from `first` on as fit a batch, and returns their end. */
static uint32_t trace_some(const edge_work *work, size_t y, bn_edge_row *row, uint32_t first) {
    bn_span spans[BN_BATCH_SAMPLES];
    uint32_t end = first, count = 0;
    for (; end < row->count && count + row->edges[end].rays <= BN_BATCH_SAMPLES; end++) {
        add_spans(work, &row->edges[end], y, spans + count);
        count += row->edges[end].rays;
    }
    bn_batch *batch = bn_thread_batch();
    bn_integrate_unscattered(batch, &work->params, spans, count);
    for (uint32_t i = first, slot = 0; i < end; slot += row->edges[i++].rays) {
        bn_edge *edge = &row->edges[i];
        for (uint32_t plane = 0; plane < BN_DIRECT; plane++)
            edge->means[plane] = mean_of(&batch->planes[plane][slot], edge->rays);
        for (uint32_t more = 0; more < row->more_groups; more++) {
            uint32_t red = bn_batch_plane(BN_EMISSION, more + 1);
            row->more_emission[i * row->more_groups + more] =
                bn_v3(mean_of(&batch->planes[red][slot], edge->rays),
                      mean_of(&batch->planes[red + 1][slot], edge->rays),
                      mean_of(&batch->planes[red + 2][slot], edge->rays));
        }
    }
    return end;
}

static void trace_row(void *context, size_t y, uint32_t thread) {
    const edge_work *work = context;
    if (bn_cancelled(work->cancel)) return;
    bn_edge_row *row = &work->guides->edges[y];
    find_edges(work, y, row);
    row->more_groups = bn_job_groups(work->params.job) - 1;
    row->more_emission =
        bn_resize(row->more_emission, (size_t)row->count * row->more_groups, sizeof(bn_vec3));
    for (uint32_t next = 0; next < row->count;) next = trace_some(work, y, row, next);
}

void bn_trace_edges(const bn_world *world, bn_pool *pool, const Bn__RenderSpec *spec,
                    const bn_edge_clues *clues, const atomic_bool *cancel, bn_guides *guides) {
    /* Under depth of field, edges are not where the centres' rays find them. */
    if (guides->camera.lens_radius > 0 || spec->sampling->meter) return;
    bn_job job = {.halves = BN_DIRECT_HALF, .groups = spec->lighting->group_count};
    edge_work work = {
        .params = {.world = world, .job = &job, .camera = guides->camera},
        .clues = clues,
        .lattices = guides->camera.width < spec->sampling->width ? TUNING.draft : TUNING.full_size,
        .cancel = cancel,
        .guides = guides,
    };
    bn_pool_run(pool, guides->camera.height, trace_row, &work);
}
