#include "shared/gather/surface_passes.h"

#include <string.h>

#include "shared/film/edges.h"
#include "shared/film/sums.h"

typedef struct {
    const bn_filter_input *input;
    Bn__Pass pass;
    bool sharp_edges;
    bn_picture *out;
} pass_work;

static bn_vec3 world_position(const bn_filter_input *input, size_t pixel) {
    if (input->guides->depth[pixel] == 0) return bn_splat(0);
    bn_vec3 local = bn_planes_get(input->guides->position, pixel);
    return bn_v3((float)(input->origin.x + local.x), (float)(input->origin.y + local.y),
                 (float)(input->origin.z + local.z));
}

static bn_vec3 value_at(const bn_filter_input *input, Bn__Pass pass, size_t pixel) {
    switch (pass) {
    case BN__PASS__ALBEDO:
        return bn_add(bn_film_mean(input->film, BN_ALBEDO, pixel),
                      bn_film_mean(input->film, BN_GLOSSY_ALBEDO, pixel));
    case BN__PASS__NORMAL: return bn_planes_get(input->guides->normal, pixel);
    case BN__PASS__POSITION: return world_position(input, pixel);
    default: return bn_splat(input->guides->depth[pixel]);
    }
}

static void fill_values(void *context, size_t y, uint32_t thread) {
    const pass_work *work = context;
    for (size_t pixel = y * work->out->width; pixel < (y + 1) * work->out->width; pixel++)
        bn_planes_set(work->out->rgb, pixel, value_at(work->input, work->pass, pixel));
}

/* A row of a channel that is a share of the pixel. */
static void find_shares(const pass_work *work, bn_channel channel, size_t y, float *out) {
    const bn_film *film = work->input->film;
    const float *sums = film->sums[channel] + y * film->width,
                *counts = film->counts[BN_HALF_DIRECT] + y * film->width;
    for (size_t x = 0; x < film->width; x++)
        out[x] = counts[x] > 0 ? bn_min(sums[x] / counts[x], 1) : 0;
    const bn_edge_row *row = &work->input->guides->edges[y];
    for (uint32_t i = 0; work->sharp_edges && i < row->count; i++) {
        const bn_edge *edge = &row->edges[i];
        out[edge->x] = bn_lerp(out[edge->x], bn_min(edge->means[channel], 1),
                               bn_edge_share(edge, counts[edge->x]));
    }
}

static void fill_shares(void *context, size_t y, uint32_t thread) {
    const pass_work *work = context;
    size_t width = work->out->width, first = y * width;
    float *const *rgb = work->out->rgb;
    find_shares(work, work->pass == BN__PASS__ALPHA ? BN_COVERAGE : BN_UNLIT, y, rgb[0] + first);
    for (size_t c = 1; c < 3; c++) memcpy(rgb[c] + first, rgb[0] + first, width * sizeof(float));
}

void bn_surface_pass(bn_pool *pool, const bn_filter_input *input, Bn__Pass pass, bool sharp_edges,
                     bn_picture *out) {
    pass_work work = {input, pass, sharp_edges, out};
    switch (pass) {
    case BN__PASS__ALBEDO:
    case BN__PASS__NORMAL:
    case BN__PASS__POSITION:
    case BN__PASS__DEPTH: bn_pool_run(pool, out->height, fill_values, &work); break;
    case BN__PASS__ALPHA:
    case BN__PASS__UNLIT: bn_pool_run(pool, out->height, fill_shares, &work); break;
    default: break;
    }
}

static void fill_unlit(void *context, size_t y, uint32_t thread) {
    const pass_work *work = context;
    find_shares(work, BN_UNLIT, y, work->out->unlit + y * work->out->width);
}

void bn_mark_unlit(bn_pool *pool, const bn_filter_input *input, bool sharp_edges, bn_picture *out) {
    const bn_film *film = input->film;
    bn_picture_set_unlit(
        out, !bn_sums_within(film->sums[BN_UNLIT], (size_t)film->width * film->height, 0, 0));
    if (out->unlit)
        bn_pool_run(pool, out->height, fill_unlit,
                    &(pass_work){input, BN__PASS__UNLIT, sharp_edges, out});
}
