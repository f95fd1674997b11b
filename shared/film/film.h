/* film.h: the pooled samples of one picture.
 * Units:   sums of linear radiance; planes run row by row from the top left.
 * Threads: no locks inside. */
#pragma once

#include <stdatomic.h>

#include "shared/base/error.h"
#include "shared/base/pool.h"
#include "shared/film/job.h"
#include "shared/film/planes.h"

typedef struct {
    uint32_t width, height;
    float *sums[BN_PLANE_COUNT];
    /* Samples in each pixel's sums; may be 0. Light carried over counts in fractions. */
    float *counts[BN_HALF_COUNT];
} bn_film;

bn_film *bn_film_create(uint32_t width, uint32_t height); /* Empty. */
/* Spares the first bn_film_add, which touches every plane, a wait of tens of milliseconds for the
 * kernel to clear pages. It may run beside any use of the film. */
void bn_film_page_in(const bn_film *film, bn_pool *pool, const atomic_bool *cancel);
/* Whether a result has the job's size, and only sums that a tracer can give. */
bool bn_job_check_sums(const bn_job *job, const float *sums, size_t floats, bn_error *err);
/* The job is for a picture of the film's size, and its `sums` pass that check. */
void bn_film_add(bn_film *film, const bn_job *job, const float *sums);
void bn_film_destroy(bn_film *film); /* Accepts NULL. */

/* The mean of a channel of three planes; zero where there are no samples. */
static inline bn_vec3 bn_film_mean(const bn_film *film, bn_channel channel, size_t pixel) {
    float count = film->counts[bn_half_of(channel)][pixel];
    return bn_scale(bn_planes_get(film->sums + channel, pixel), count > 0 ? 1 / count : 0);
}
