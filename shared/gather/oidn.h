/* oidn.h: Open Image Denoise on the pooled samples. */
#pragma once

#include <stdatomic.h>

#include "shared/base/pool.h"
#include "shared/film/film.h"

/* Its largest network sees 101 pixels to each side, and works in blocks of 16. */
enum { BN_DENOISER_REACH_PX = 112 };

/* What is kept between frames of one size. A zeroed one is valid. */
typedef struct {
    void *device, *filter;
    uint32_t width, height, threads;
    bool fast;
    /* Interleaved. `color` is denoised in place. */
    bn_vec3 *color, *albedo, *normal;
    const atomic_bool *cancel;
} bn_denoiser;

/* Leaves all of the film's light, denoised, in denoiser->color. Runs on threads of the library's
 * own, as many as the pool has. */
bool bn_denoise(bn_denoiser *denoiser, bn_pool *pool, const bn_film *film,
                const atomic_bool *cancel, bn_error *err);
void bn_denoiser_free(bn_denoiser *denoiser);
