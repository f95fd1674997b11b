/* smooth.h: the smooth gather, and what smooth.c hands to the kernels in smooth.simd.c.
 * Each kind of light is divided by its albedo, and borrowed in passes over 3 x 3 pixels whose
 * spacing doubles. A neighbour's weight falls as its surface differs, and as its light differs by
 * more than the two pixels' noise explains. That noise shrinks with each pass and each sample, so
 * pixels borrow less and less. A firefly is noise by this measure, so it is spread out, not lost.
 */
#pragma once

#include "shared/gather/filter.h"

/* The planes of the buffer of surfaces. */
enum {
    BN_SURFACE_POSITION = 0,
    BN_SURFACE_NORMAL = 3,
    BN_SURFACE_BEYOND_NORMAL = 6,
    BN_SURFACE_BEYOND_DEPTH = 9,
    BN_SURFACE_PLANES = 10,
};

/* The kinds of light that are filtered apart. */
typedef enum { BN_LIGHT_DIRECT, BN_LIGHT_DIFFUSE, BN_LIGHT_GLOSSY, BN_LIGHT_KINDS } bn_light_kind;

/* The planes of each kind in a buffer of light. */
enum {
    BN_ESTIMATE_COLOR = 0, /* Red, luminance and blue. */
    BN_ESTIMATE_VARIANCE = 3,
    BN_ESTIMATE_SET_SIZE = 4,
    BN_ESTIMATE_PLANES = 5,
    BN_LIGHT_PLANES = BN_LIGHT_KINDS * BN_ESTIMATE_PLANES, /* Of them all. */
};

/* How readily a kind of light is borrowed. */
typedef struct {
    float doubt; /* Relative variance that a sample is assumed to have, beyond what it shows. */
    float stratified;      /* How much faster than at random its samples converge. */
    float gap, gap_growth; /* The cost of a squared gap in light, in variances; and by each pass. */
    float surface;         /* The same for unlike surfaces, whose light may differ unseen. */
} bn_smooth_params;

extern const bn_smooth_params bn_smooth_tuning[BN_LIGHT_KINDS];

/* A row of the picture: what its surfaces are, and its light after some passes. */
typedef struct {
    const bn_filter_run *run;
    size_t y, stride; /* As in bn_row_buffer. */
    float *surfaces, *light;
} bn_smooth_row;

typedef struct {
    float per_chord, per_distance; /* Inverse squares of the settings. */
    float gaps[BN_LIGHT_KINDS];
} bn_smooth_costs;

/* What a pass makes a row from: the rows a step above it, at it and a step below, as the pass
 * before left them. */
typedef struct {
    uint32_t step_px;
    bn_smooth_costs costs;
    const float *surfaces[3], *light[3];
    float presence[3]; /* 1; or 0 outside the picture, where the middle row stands in. */
} bn_smooth_sources;

void bn_smooth_stage_row(bn_smooth_row row);
void bn_smooth_filter_row(bn_smooth_row row, const bn_smooth_sources *sources);
void bn_smooth_finish_row(bn_smooth_row row);
