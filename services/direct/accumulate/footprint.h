/* footprint.h: how much memory a picture takes, whole or in bands. All results are bytes. */
#pragma once

#include "shared/gather/gather.h"

enum {
    BN_FEWEST_BAND_ROWS = 64, /* Bands and strips are a multiple of this high. */
    BN_LARGEST_BRIDGE_PIXELS = 640 * 720,
    BN_USUAL_DRAFT_PIXELS = 320 * 180,
};

#define BN_BRIDGED_SCALE 0.4 /* From a larger draft, the full size is no jump. */

typedef struct {
    uint32_t width, height, groups;
    uint32_t denoised; /* Whether by Open Image Denoise. */
} bn_picture_shape;

bn_picture_shape bn_shape_of(const Bn__RenderSpec *spec);
/* The rows that are gathered to get `rows` good ones. */
uint32_t bn_strip_height(bn_picture_shape shape, uint32_t rows);

/* Of the film and the guides of so many rows. */
uint64_t bn_film_footprint(bn_picture_shape shape, uint32_t rows);
/* To gather so many rows of them into a picture. */
uint64_t bn_gather_footprint(bn_picture_shape shape, uint32_t rows);
/* What a stream needs only just after its camera has moved. */
uint64_t bn_bridge_footprint(bn_picture_shape shape);
/* A stream's own. */
uint64_t bn_stream_footprint(bn_picture_shape shape);
/* What its frames are gathered in, which all streams share. */
uint64_t bn_frame_scratch_footprint(bn_picture_shape shape);
/* Of a stream that shows only drafts of the usual size. */
uint64_t bn_drafts_only_footprint(bn_picture_shape shape);
/* Enough to render a still in bands of so many rows, and then to write it in floats. */
uint64_t bn_still_footprint(bn_picture_shape shape, uint32_t band_rows);
