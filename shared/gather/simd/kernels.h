/* kernels.h: the loops over pixels, compiled for each instruction set and chosen at run time.
 * Each needs at least `lanes` values, or a picture that wide. Most tasks take a row as their index.
 */
#pragma once

#include <stdbool.h>

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/base/vec.h"
#include "shared/film/picture.h"

typedef struct {
    const bn_picture *light;
    bn_bitmap *out;
    bn_vec3 gain;
    Bn__Display__ToneMap curve;
} bn_toning;

typedef struct bn_smooth_row bn_smooth_row;
typedef struct bn_smooth_sources bn_smooth_sources;

typedef struct {
    uint32_t lanes;
    bool (*all_within)(const float *values, size_t count, float low, float high);
    void (*add)(float *sums, const float *more, size_t count); /* Stops short of infinity. */
    bn_task *tone_map_row;                                     /* On a bn_toning. */
    bn_task *exact_stage_row, *exact_gather_row;               /* On a bn_exact_band. */
    void (*smooth_stage_row)(bn_smooth_row row);
    void (*smooth_filter_row)(bn_smooth_row row, const bn_smooth_sources *sources);
    void (*smooth_finish_row)(bn_smooth_row row);
} bn_kernels;

extern const bn_kernels bn_kernels_scalar, bn_kernels_baseline, bn_kernels_avx2, bn_kernels_avx512;

/* The widest that this processor runs, of at most `count` lanes. */
const bn_kernels *bn_kernels_for(size_t count);
