/* pyramid.h: the film at full size (level 0), at half of that (level 1), and so on.
 * Each kind of light is divided by its albedo, so that borrowing it leaves textures alone. Outside
 * the picture, every plane is 0. */
#pragma once

#include "shared/gather/filter.h"

/* A row of a tile: its planes lie so many floats apart. That is a constant, so that a kernel
 * reaches all of them from one pointer. */
enum { BN_TILE_STRIDE = 144 };
typedef float *bn_row;

/* The row from one of its planes and pixels on. */
static inline bn_row bn_row_at(bn_row row, size_t plane, ptrdiff_t x) {
    return row + plane * BN_TILE_STRIDE + x;
}

/* The kinds of light that are gathered apart. */
typedef enum { BN_LIGHT_DIRECT, BN_LIGHT_DIFFUSE, BN_LIGHT_GLOSSY, BN_LIGHT_KINDS } bn_light_kind;

/* The planes that say which surface a pixel shows, as in bn_guides. */
enum {
    BN_SURFACE_POSITION = 0,
    BN_SURFACE_NORMAL = 3, /* The mean over the pixel, so shorter across an edge. */
    BN_SURFACE_BEYOND_NORMAL = 6,
    BN_SURFACE_BEYOND_DEPTH = 9,
    BN_SURFACE_PLANES = 10,
};

/* The planes of each kind of light. */
enum {
    BN_SAMPLES_COLOR = 0,    /* Red, luminance and blue, since luminance is what gets compared. */
    BN_SAMPLES_VARIANCE = 3, /* Of that luminance, as the mean that it is. */
    BN_SAMPLES_MASS = 4,     /* Their count times their albedo: how much they have to say. */
    BN_SAMPLES_ALBEDO = 5,   /* The pixel's, as a luminance; 0 if it shows no such light. */
    BN_SAMPLES_PLANES = 6,
};

/* The planes of a level. */
enum {
    BN_LEVEL_PIXEL_WIDTH = BN_SURFACE_PLANES, /* In metres, on the surface; 0 if there is none. */
    BN_LEVEL_ROUGHNESS,
    BN_LEVEL_EMISSION, /* Its luminance. */
    BN_LEVEL_MISFIT,   /* How much the samples saw other surfaces than the edge's finer rays did. */
    BN_LEVEL_COUNTS,   /* For each bn_half. */
    BN_LEVEL_SAMPLES = BN_LEVEL_COUNTS + BN_HALF_COUNT,
    BN_LEVEL_PLANES = BN_LEVEL_SAMPLES + BN_LIGHT_KINDS * BN_SAMPLES_PLANES,

    /* Level 0 also has the colours that turn gathered light back into a picture. */
    BN_LEVEL_DIFFUSE_ALBEDO = BN_LEVEL_PLANES,
    BN_LEVEL_GLOSSY_ALBEDO = BN_LEVEL_DIFFUSE_ALBEDO + 3,
    BN_LEVEL_EMITTED = BN_LEVEL_GLOSSY_ALBEDO + 3,
    BN_FINEST_LEVEL_PLANES = BN_LEVEL_EMITTED + 3,
};

static inline size_t bn_level_samples(bn_light_kind kind) {
    return BN_LEVEL_SAMPLES + kind * BN_SAMPLES_PLANES;
}

static inline size_t bn_level_count(bn_light_kind kind) {
    return BN_LEVEL_COUNTS + (kind == BN_LIGHT_DIRECT ? BN_HALF_DIRECT : BN_HALF_INDIRECT);
}

/* The share that a pixel's own samples keep under the settings, whatever else it borrows. */
static inline float bn_own_share_per_sample(const Bn__Gather *settings) {
    return settings->radius_px < 1 || settings->samples == 0 ? 1 : 1 / (float)settings->samples;
}

/* Makes level 0 for the film's pixels from `left` up to `right` of row `y`. */
void bn_pyramid_load(const bn_filter_run *run, uint32_t y, uint32_t left, uint32_t right,
                     bn_row out);
/* Makes `count` pixels of a level from two rows of the one below. It works in whole vectors. */
void bn_pyramid_halve(bn_plane_row upper, bn_plane_row lower, size_t count, bn_plane_row out);
