/* strips.h: reading a render strip by strip, each with as many rows around it as a gather reaches.
 * Threads: open and close on the poll loop; the calls between may be a runner's. */
#pragma once

#include "services/direct/accumulate/render.h"

typedef struct {
    bn_render *render;
    bn_accumulation *whole; /* NULL if the render has bands. */
    bn_filter_input input;  /* Of the strip that was read last. */
    uint32_t skipped_rows;  /* At the top of that, which are only there to be gathered from. */

    bn_filter_input all;
    bn_film film;
    bn_guides guides;
    bn_film *loaded_film;
    bn_guides *traced_guides;
    uint32_t loaded_top, loaded_end; /* The rows of the picture that those two hold. */
} bn_strips;

/* Whether there is a picture to read now. Accepts NULL. */
bool bn_strips_can_open(const bn_render *render);
void bn_strips_open(bn_strips *strips, bn_render *render);
void bn_strips_close(bn_strips *strips);

/* The gather's settings for every strip, with their defaults filled in. */
Bn__Gather bn_strips_gather(bn_strips *strips, const Bn__Gather *gather, bn_pool *pool,
                            const atomic_bool *cancel);
/* Makes `input` hold the rows from `first`, a multiple of BN_FEWEST_BAND_ROWS, up to `end`. */
bool bn_strips_read(bn_strips *strips, uint32_t first, uint32_t end, bn_pool *pool,
                    const atomic_bool *cancel, bn_error *err);
/* Frees what the last read took. */
void bn_strips_unload(bn_strips *strips);
