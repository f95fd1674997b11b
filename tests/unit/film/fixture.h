/* fixture.h: a made-up film with its guides, and all that is needed to gather it. */
#pragma once

#include "shared/base/rng.h"
#include "shared/gather/gather.h"

typedef struct {
    bn_film *film;
    bn_guides *guides;
    bn_filter_input input;
    bn_pool *pool;
    bn_filter_scratch *scratch;
    bn_picture picture;
    bn_rng rng;
} bn_fixture;

/* One sample. The light is as the camera sees it, albedo included. */
typedef struct {
    bn_vec3 emission, direct, diffuse, glossy, albedo, glossy_albedo;
} bn_fixture_sample;

/* An empty film, and a camera at the origin that faces a matte wall at z = -BN_FIXTURE_WALL. */
bn_fixture *bn_fixture_create(uint32_t width, uint32_t height);
enum { BN_FIXTURE_WALL = 4 };
void bn_fixture_destroy(bn_fixture *fixture);

/* Makes the pixel see the plane through `point` with that normal. */
void bn_fixture_show_plane(bn_fixture *fixture, size_t pixel, bn_vec3 point, bn_vec3 normal);
void bn_fixture_show_nothing(bn_fixture *fixture, size_t pixel);
void bn_fixture_add(bn_fixture *fixture, size_t pixel, uint32_t halves, bn_fixture_sample sample);
/* Makes the pixel an edge whose finer rays saw that albedo and emission. Go from left to right. */
void bn_fixture_add_edge(bn_fixture *fixture, size_t pixel, bn_fixture_sample seen);
/* Patches of surfaces and sky, random light, and from 0 to 5 samples in each half of each pixel. */
void bn_fixture_fill_at_random(bn_fixture *fixture);

/* Returns the fixture's picture, which the next call overwrites. */
const bn_picture *bn_fixture_pass(bn_fixture *fixture, Bn__Gather gather, Bn__Pass pass);
bn_picture bn_fixture_copy(const bn_picture *picture);
Bn__Gather bn_fixture_settings(Bn__Gather__Mode mode);

static inline size_t bn_fixture_pixels(const bn_fixture *fixture) {
    return (size_t)fixture->film->width * fixture->film->height;
}

/* Noise with a mean of 1 and a standard deviation of 1. */
static inline float bn_fixture_noise(bn_fixture *fixture) {
    return -logf(1 - bn_rng_float(&fixture->rng));
}
