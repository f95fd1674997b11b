/* studio.h: a made-up film with its guides, and all that is needed to develop it. */
#pragma once

#include "shared/base/rng.h"
#include "shared/gather/develop.h"

typedef struct {
    bn_film *film;
    bn_guides *guides;
    bn_filter_input input;
    bn_pool *pool;
    bn_filter_scratch *scratch;
    bn_picture picture;
    bn_rng rng;
} bn_studio;

/* One sample. The light is as the camera sees it, albedo included. */
typedef struct {
    bn_vec3 emission, direct, diffuse, glossy, albedo, glossy_albedo;
} bn_studio_sample;

/* An empty film, and a camera at the origin that faces a matte wall at z = -BN_STUDIO_WALL. */
bn_studio *bn_studio_create(uint32_t width, uint32_t height);
enum { BN_STUDIO_WALL = 4 };
void bn_studio_destroy(bn_studio *studio);

/* Makes the pixel see the plane through `point` with that normal. */
void bn_studio_show_plane(bn_studio *studio, size_t pixel, bn_vec3 point, bn_vec3 normal);
void bn_studio_show_nothing(bn_studio *studio, size_t pixel);
void bn_studio_add(bn_studio *studio, size_t pixel, uint32_t halves, bn_studio_sample sample);
/* Patches of surfaces and sky, random light, and from 0 to 5 samples in each half of each pixel. */
void bn_studio_fill_at_random(bn_studio *studio);

/* Returns the studio's picture, which the next call overwrites. */
const bn_picture *bn_studio_develop(bn_studio *studio, Bn__Gather gather, Bn__Pass pass);
bn_picture bn_studio_copy(const bn_picture *picture);
Bn__Gather bn_studio_gather(Bn__Gather__Mode mode);

static inline size_t bn_studio_pixels(const bn_studio *studio) {
    return (size_t)studio->film->width * studio->film->height;
}

/* Noise with a mean of 1 and a standard deviation of 1. */
static inline float bn_studio_noise(bn_studio *studio) {
    return -logf(1 - bn_rng_float(&studio->rng));
}
