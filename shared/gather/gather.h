/* gather.h: from pooled samples to a pass in linear light: the gather, and what it is added to.
 * Threads: a scratch serves one call at a time, which uses the whole pool. */
#pragma once

#include <stdatomic.h>

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/film/film.h"
#include "shared/film/guides.h"
#include "shared/film/mix.h"
#include "shared/film/picture.h"

/* Working memory, kept between frames. */
typedef struct bn_filter_scratch bn_filter_scratch;

/* All that a picture is made from. The film and the guides are of one size. */
typedef struct {
    const bn_film *film;
    const bn_guides *guides;
    Bn__Vec3 origin;  /* bn_manifest_origin */
    float scene_size; /* bn_manifest_size */
    bn_group_gains gains;
} bn_filter_input;

bn_filter_scratch *bn_filter_scratch_create(void);
void bn_filter_scratch_destroy(bn_filter_scratch *scratch); /* Accepts NULL. */

/* The settings with every absent one filled in. */
Bn__Gather bn_gather_resolve(const Bn__Gather *gather, const bn_filter_input *input);
/* NULL when Open Image Denoise can be used; otherwise why not, and how to get it. */
const char *bn_oidn_problem(void);

/* Gives *out the film's size and fills it. Gives up soon after `cancel` (may be NULL) becomes true;
 * otherwise only Open Image Denoise can fail. */
bool bn_gather(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
               const Bn__Gather *gather, Bn__Pass pass, const atomic_bool *cancel, bn_picture *out,
               bn_error *err);

typedef struct {
    Bn__Pass pass;
    bn_picture *picture;
} bn_gather_output;

/* The same for several passes at once, each a different one, and only from the row `first`, a
 * multiple of BN_GATHER_ALIGN_PX, up to `end`. The pictures get the size of those rows. */
bool bn_gather_rows(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
                    const Bn__Gather *gather, uint32_t first, uint32_t end,
                    const bn_gather_output *outputs, size_t count, const atomic_bool *cancel,
                    bn_error *err);

/* The smooth gather's estimate of the squared error that each pixel of its BEAUTY shows on a
 * screen, where white is 1. False if cancelled. */
bool bn_gather_errors(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
                      const atomic_bool *cancel, float *errors);

/* Gathering a view of rows that starts on a multiple of BN_GATHER_ALIGN_PX gives the whole
 * picture's values, in the rows that are further than this from where it was cut. */
enum { BN_GATHER_REACH_PX = 192, BN_GATHER_ALIGN_PX = 16 };

/* About the most that a gather needs beside the film's and the guides' planes, its picture
 * included. */
uint64_t bn_gather_memory_bytes(uint32_t width, uint32_t height, uint32_t groups);
