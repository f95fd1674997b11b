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

/* The sums and then the counts are one allocation. */
static size_t film_floats(const bn_film *film) {
    return (BN_PLANE_COUNT + BN_HALF_COUNT) * bn_planes_stride((size_t)film->width * film->height);
}

bn_film *bn_film_create(uint32_t width, uint32_t height) {
    bn_film *film = bn_alloc(1, sizeof *film);
    film->width = width;
    film->height = height;
    size_t stride = bn_planes_stride((size_t)width * height);
    float *planes = bn_alloc(film_floats(film), sizeof *planes);
    for (size_t plane = 0; plane < BN_PLANE_COUNT; plane++)
        film->sums[plane] = planes + plane * stride;
    for (size_t half = 0; half < BN_HALF_COUNT; half++)
        film->counts[half] = planes + (BN_PLANE_COUNT + half) * stride;
    return film;
}

static void page_in_piece(void *context, size_t piece, uint32_t thread) {
    const paging *work = context;
    if (bn_cancelled(work->cancel)) return;
    size_t first = piece * PAGED_FLOATS, left = film_floats(work->film) - first;
    bn_page_in(work->film->sums[0] + first,
               (left < PAGED_FLOATS ? left : PAGED_FLOATS) * sizeof(float));
}

void bn_film_page_in(const bn_film *film, bn_pool *pool, const atomic_bool *cancel) {
    bn_pool_run(pool, (film_floats(film) + PAGED_FLOATS - 1) / PAGED_FLOATS, page_in_piece,
                &(paging){film, cancel});
}

bool bn_job_check_sums(const bn_job *job, const float *sums, size_t floats, bn_error *err) {
    if (floats != bn_job_floats(job))
        return bn_fail(err, "the result has the wrong size: %zu values, not %zu", floats,
                       bn_job_floats(job));
    size_t pixels = bn_tile_pixels(job->tile);
    bn_planes planes = bn_planes_of(job->halves);
    for (uint32_t plane = planes.first; plane < planes.end; plane++, sums += pixels) {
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
    bn_planes planes = bn_planes_of(job->halves);
    for (uint32_t plane = planes.first; plane < planes.end; plane++)
        for (size_t y = tile.y; y < tile.y + tile.height; y++, sums += tile.width)
            bn_sums_add(film->sums[plane] + y * film->width + tile.x, sums, tile.width);
    for (bn_half half = 0; half < BN_HALF_COUNT; half++)
        if (job->halves & 1u << half) add_counts(film, job, half);
}

void bn_film_destroy(bn_film *film) {
    if (!film) return;
    free(film->sums[0]);
    free(film);
}
