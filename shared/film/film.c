#include "shared/film/film.h"

#include <float.h>
#include <stdlib.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/film/planes.h"
#include "shared/film/sums.h"

enum { PAGED_FLOATS = 1 << 19 }; /* At a time: a huge page. */

typedef struct {
    const bn_film *film;
    const atomic_bool *cancel;
} paging;

size_t bn_film_floats(const bn_film *film) {
    return bn_film_plane_count(film) * bn_planes_stride((size_t)film->width * film->height);
}

bn_film *bn_film_create_groups(uint32_t width, uint32_t height, uint32_t groups) {
    bn_film *film = bn_alloc(1, sizeof *film);
    *film = (bn_film){.width = width, .height = height, .groups = groups ?: 1};
    size_t stride = bn_planes_stride((size_t)width * height), next = 0;
    float *planes = bn_alloc(bn_film_floats(film), sizeof *planes);
    for (uint32_t group = 0; group < film->groups; group++)
        for (uint32_t plane = 0; plane < BN_PLANE_COUNT; plane++)
            film->group_sums[group][plane] =
                group > 0 && plane < BN_EMISSION ? film->sums[plane] : planes + next++ * stride;
    for (size_t half = 0; half < BN_HALF_COUNT; half++)
        film->counts[half] = planes + next++ * stride;
    return film;
}

float *bn_film_plane(const bn_film *film, uint32_t index) {
    if (index < BN_EMISSION) return film->sums[index];
    uint32_t group = (index - BN_EMISSION) / BN_GROUP_PLANES,
             plane = (index - BN_EMISSION) % BN_GROUP_PLANES;
    return group < film->groups ? film->group_sums[group][BN_EMISSION + plane]
                                : film->counts[plane];
}

bn_film bn_film_rows(const bn_film *film, uint32_t first, uint32_t end) {
    bn_film view = *film;
    size_t offset = (size_t)first * film->width;
    view.height = end - first;
    for (uint32_t group = 0; group < film->groups; group++)
        for (uint32_t plane = 0; plane < BN_PLANE_COUNT; plane++)
            view.group_sums[group][plane] += offset;
    for (size_t half = 0; half < BN_HALF_COUNT; half++) view.counts[half] += offset;
    return view;
}

static void page_in_piece(void *context, size_t piece, uint32_t thread) {
    const paging *work = context;
    if (bn_cancelled(work->cancel)) return;
    size_t first = piece * PAGED_FLOATS, left = bn_film_floats(work->film) - first;
    bn_page_in(work->film->sums[0] + first,
               (left < PAGED_FLOATS ? left : PAGED_FLOATS) * sizeof(float));
}

void bn_film_page_in(const bn_film *film, bn_pool *pool, const atomic_bool *cancel) {
    bn_pool_run(pool, (bn_film_floats(film) + PAGED_FLOATS - 1) / PAGED_FLOATS, page_in_piece,
                &(paging){film, cancel});
}

bool bn_job_check_sums(const bn_job *job, const float *sums, size_t floats, bn_error *err) {
    if (floats != bn_job_floats(job))
        return bn_fail(err, "the result has the wrong size: %zu values, not %zu", floats,
                       bn_job_floats(job));
    size_t pixels = bn_tile_pixels(job->tile);
    uint32_t first = bn_planes_of(job->halves).first, end = first + bn_job_planes(job);
    for (uint32_t plane = first; plane < end; plane++, sums += pixels) {
        bool is_signed = plane >= BN_NORMAL && plane < BN_NORMAL + 3;
        if (!bn_sums_within(sums, pixels, is_signed ? -FLT_MAX : 0, FLT_MAX))
            return bn_fail(err, "plane %u of the result has a sum that is negative or not finite",
                           plane);
    }
    return true;
}

static void add_counts(bn_film *film, const bn_job *job, bn_half half) {
    bn_tile tile = job->tile;
    for (uint32_t y = tile.y; y < tile.y + tile.height; y++) {
        float *counts = film->counts[half] + (size_t)y * film->width;
        for (uint32_t x = tile.x; x < tile.x + tile.width; x++)
            if (half == BN_HALF_DIRECT || bn_job_covers(job, x, y))
                counts[x] += (float)job->samples;
    }
}

void bn_film_add(bn_film *film, const bn_job *job, const float *sums) {
    bn_tile tile = job->tile;
    for (uint32_t group = 0; group < bn_job_groups(job); group++) {
        bn_planes planes = bn_planes_of_group(job->halves, group);
        for (uint32_t plane = planes.first; plane < planes.end; plane++)
            for (size_t y = tile.y; y < tile.y + tile.height; y++, sums += tile.width)
                bn_sums_add(film->group_sums[group][plane] + y * film->width + tile.x, sums,
                            tile.width);
    }
    for (bn_half half = 0; half < BN_HALF_COUNT; half++)
        if (job->halves & 1u << half) add_counts(film, job, half);
}

void bn_film_destroy(bn_film *film) {
    if (!film) return;
    free(film->sums[0]);
    free(film->places);
    free(film);
}
