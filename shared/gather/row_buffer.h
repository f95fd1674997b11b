/* row_buffer.h: a gather's working copy of some rows of the picture.
 * The planes of one row lie together, which suits the cache, and each has zeros on either side, so
 * that a vector of neighbours can be loaded without looking at the picture's edge. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/base/limits.h"

enum { BN_ROW_MARGIN = BN_MAX_GATHER_RADIUS_PX };

/* The picture's rows from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} bn_rows;

/* A zeroed one is empty and valid. */
typedef struct {
    float *data;
    size_t capacity;
    uint32_t width, planes;
    bn_rows rows;
    size_t stride; /* Floats from one plane of a row to the next. */
} bn_row_buffer;

/* Keeps the memory when there is enough. The contents are undefined. */
void bn_row_buffer_reshape(bn_row_buffer *buffer, uint32_t width, bn_rows rows, uint32_t planes);
void bn_row_buffer_free(bn_row_buffer *buffer);

/* The first plane of the picture's row `y`. */
static inline float *bn_row_buffer_row(const bn_row_buffer *buffer, size_t y) {
    return buffer->data + BN_ROW_MARGIN +
           (y - buffer->rows.first) * buffer->planes * buffer->stride;
}
