#include "services/direct/accumulate/footprint.h"

#include <glib.h>

#include "shared/wire/spec.h"

/* For a pixel's bitmap and file. A stream's two bitmaps and its JPEGs take half of it. */
enum { ENCODING_BYTES = 20 };
enum { MOST_LAYERS = 11 };

bn_picture_shape bn_shape_of(const Bn__RenderSpec *spec) {
    return (bn_picture_shape){spec->sampling->width, spec->sampling->height, bn_spec_groups(spec)};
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
    return bn_gather_memory_bytes(shape.width, rows, shape.groups);
}

uint64_t bn_draft_footprint(bn_picture_shape shape) {
    uint64_t pixels = (uint64_t)shape.width * shape.height;
    return film_bytes_a_pixel(shape.groups) * MIN(pixels, (uint64_t)BN_LARGEST_DRAFT_PIXELS);
}

uint64_t bn_stream_footprint(bn_picture_shape shape) {
    return bn_film_footprint(shape, shape.height) + bn_gather_footprint(shape, shape.height) +
           (uint64_t)ENCODING_BYTES / 2 * shape.width * shape.height + bn_draft_footprint(shape);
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
