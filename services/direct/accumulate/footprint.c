#include "services/direct/accumulate/footprint.h"

#include <glib.h>

#include "shared/wire/spec.h"

/* For a pixel's bitmap and file. A stream's two bitmaps and its JPEGs take half of it. */
enum { ENCODING_BYTES = 20 };
enum { MOST_LAYERS = 11 };
/* Open Image Denoise takes a pixel's inputs and output, and its network's layers up to a limit. */
enum { DENOISER_BYTES = 48, NETWORK_BYTES = 1500, MOST_NETWORK_BYTES = 384 << 20 };
enum { LIVE_DRAFTS = 3 }; /* One is traced while the last is shown over the one before. */

bn_picture_shape bn_shape_of(const Bn__RenderSpec *spec) {
    return (bn_picture_shape){spec->sampling->width, spec->sampling->height, bn_spec_groups(spec),
                              spec->display->gather->mode == BN__GATHER__MODE__OIDN};
}

uint32_t bn_strip_height(bn_picture_shape shape, uint32_t rows) {
    return MIN(rows + 2 * BN_GATHER_REACH_PX, shape.height);
}

static uint64_t film_bytes_a_pixel(uint32_t groups) {
    return sizeof(float) * (bn_film_plane_count(&(bn_film){.groups = groups}) + BN_GUIDE_PLANES);
}

uint64_t bn_film_footprint(bn_picture_shape shape, uint32_t rows) {
    return film_bytes_a_pixel(shape.groups) * shape.width * rows;
}

uint64_t bn_gather_footprint(bn_picture_shape shape, uint32_t rows) {
    uint64_t pixels = shape.denoised ? (uint64_t)shape.width * rows : 0;
    uint64_t denoiser =
        DENOISER_BYTES * pixels + MIN(NETWORK_BYTES * pixels, (uint64_t)MOST_NETWORK_BYTES);
    return bn_gather_memory_bytes(shape.width, rows, shape.groups) + denoiser;
}

static uint64_t pixels_of(bn_picture_shape shape) { return (uint64_t)shape.width * shape.height; }

static bn_picture_shape draft_of(bn_picture_shape shape, double pixels) {
    double scale = fmin(sqrt(pixels / (double)pixels_of(shape)), 1);
    return (bn_picture_shape){(uint32_t)ceil(scale * shape.width),
                              (uint32_t)ceil(scale * shape.height), shape.groups};
}

static bn_picture_shape bridge_of(bn_picture_shape shape) {
    return draft_of(shape,
                    fmin(BN_BRIDGED_SCALE * (double)pixels_of(shape), BN_LARGEST_BRIDGE_PIXELS));
}

uint64_t bn_bridge_footprint(bn_picture_shape shape) {
    bn_picture_shape bridge = bridge_of(shape);
    return bn_film_footprint(bridge, bridge.height);
}

/* The denoiser's frames have buffers of their own. */
uint64_t bn_stream_footprint(bn_picture_shape shape) {
    uint64_t buffers =
        (sizeof(bn_vec3) + ENCODING_BYTES / 2) * pixels_of(shape) * (shape.denoised ? 2 : 1);
    return bn_film_footprint(shape, shape.height) + buffers + bn_bridge_footprint(shape);
}

uint64_t bn_frame_scratch_footprint(bn_picture_shape shape) {
    bn_picture_shape bridge = bridge_of(shape);
    return bn_gather_footprint(shape, shape.height) - sizeof(bn_vec3) * pixels_of(shape) +
           bn_gather_footprint(bridge, bridge.height);
}

uint64_t bn_drafts_only_footprint(bn_picture_shape shape) {
    bn_picture_shape draft = draft_of(shape, BN_USUAL_DRAFT_PIXELS);
    return ENCODING_BYTES / 2 * pixels_of(shape) +
           LIVE_DRAFTS * bn_film_footprint(draft, draft.height) +
           bn_gather_footprint(draft, draft.height);
}

/* One band is traced while the last is written. */
uint64_t bn_still_footprint(bn_picture_shape shape, uint32_t band_rows) {
    uint64_t layers = (MOST_LAYERS + shape.groups) * sizeof(bn_vec3) * shape.width *
                      MIN(shape.height, (uint32_t)BN_FEWEST_BAND_ROWS);
    if (band_rows >= shape.height)
        return bn_film_footprint(shape, shape.height) + bn_gather_footprint(shape, shape.height) +
               MAX(layers, (uint64_t)ENCODING_BYTES * shape.width * shape.height);
    uint32_t strip = bn_strip_height(shape, BN_FEWEST_BAND_ROWS);
    return MAX(2 * bn_film_footprint(shape, band_rows) + bn_gather_footprint(shape, band_rows),
               bn_film_footprint(shape, strip) + bn_gather_footprint(shape, strip) + layers);
}
