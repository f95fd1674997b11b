/* footprint.h: how much memory a picture takes, whole or in bands. All results are bytes. */
#pragma once

#include "shared/gather/gather.h"

enum {
    BN_FEWEST_BAND_ROWS = 64, /* Bands and strips are a multiple of this high. */
    BN_LARGEST_DRAFT_PIXELS = 1280 * 720,
};

typedef struct {
    uint32_t width, height, groups;
} bn_picture_shape;

bn_picture_shape bn_shape_of(const Bn__RenderSpec *spec);
/* The rows that are gathered to get `rows` good ones. */
uint32_t bn_strip_height(bn_picture_shape shape, uint32_t rows);

/* Of the film and the guides of so many rows. */
uint64_t bn_film_footprint(bn_picture_shape shape, uint32_t rows);
/* To gather so many rows of them into a picture. */
uint64_t bn_gather_footprint(bn_picture_shape shape, uint32_t rows);
/* What a stream needs only while its camera moves. */
uint64_t bn_draft_footprint(bn_picture_shape shape);
uint64_t bn_stream_footprint(bn_picture_shape shape);
/* Enough to render a still in bands of so many rows, and then to write it in floats. */
uint64_t bn_still_footprint(bn_picture_shape shape, uint32_t band_rows);
