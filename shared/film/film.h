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
    uint32_t width, height, groups;
    union {
        /* For each light group. They all share the planes of what the camera sees. */
        float *group_sums[BN_MAX_GROUPS][BN_PLANE_COUNT];
        float *sums[BN_PLANE_COUNT]; /* Of the first, which is all the light if it is alone. */
    };
    /* Samples in each pixel's sums; may be 0. Light carried over counts in fractions. */
    float *counts[BN_HALF_COUNT];
    /* NULL unless some was: then where, on average, each pixel's indirect light was found. */
    bn_vec3 *places;
} bn_film;

/* Empty. `groups` is as in bn_job. */
bn_film *bn_film_create_groups(uint32_t width, uint32_t height, uint32_t groups);
static inline bn_film *bn_film_create(uint32_t width, uint32_t height) {
    return bn_film_create_groups(width, height, 1);
}
/* All sums and counts are one allocation of so many floats, which starts at sums[0]. */
size_t bn_film_floats(const bn_film *film);
/* Those planes one by one, for any film or view of one. */
static inline uint32_t bn_film_plane_count(const bn_film *film) {
    return BN_EMISSION + film->groups * BN_GROUP_PLANES + BN_HALF_COUNT;
}
float *bn_film_plane(const bn_film *film, uint32_t index);
/* A view of the rows from `first` up to `end`. It shares the film's memory. */
bn_film bn_film_rows(const bn_film *film, uint32_t first, uint32_t end);
/* Spares the first bn_film_add, which touches every plane, a wait of tens of milliseconds for the
 * kernel to clear pages. It may run beside any use of the film. */
void bn_film_page_in(const bn_film *film, bn_pool *pool, const atomic_bool *cancel);
/* Whether a result has the job's size, and only sums that a tracer can give. */
bool bn_job_check_sums(const bn_job *job, const float *sums, size_t floats, bn_error *err);
/* The job is for a picture of the film's size and groups, and its `sums` pass that check. */
void bn_film_add(bn_film *film, const bn_job *job, const float *sums);
void bn_film_destroy(bn_film *film); /* Accepts NULL. */

/* The mean of a channel of three planes; zero where there are no samples. */
static inline bn_vec3 bn_film_mean(const bn_film *film, bn_channel channel, size_t pixel) {
    float count = film->counts[bn_half_of(channel)][pixel];
    return bn_scale(bn_planes_get(film->sums + channel, pixel), count > 0 ? 1 / count : 0);
}
