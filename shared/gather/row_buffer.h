/* row_buffer.h: a gather's working copy of some rows of the picture.
 * The planes of one row lie together, which suits the cache, and each has zeros on either side, so
 * that a vector of neighbours can be loaded without looking at the picture's edge. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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

/* One row of a buffer. */
typedef struct {
    float *data;
    size_t stride;
} bn_plane_row;

/* Before the first row and after the last, so many more floats may be read. */
enum { BN_ROW_PADDING = 128 };

/* Keeps the memory when there is enough. The contents are undefined, but for `margin` zeros on
 * either side of each plane of a row; that is at most BN_ROW_PADDING. */
void bn_row_buffer_reshape(bn_row_buffer *buffer, uint32_t width, uint32_t margin, bn_rows rows,
                           uint32_t planes);
void bn_row_buffer_free(bn_row_buffer *buffer);

/* The first plane of the picture's row `y`. */
static inline float *bn_row_buffer_row(const bn_row_buffer *buffer, size_t y) {
    return buffer->data + BN_ROW_PADDING +
           (y - buffer->rows.first) * buffer->planes * buffer->stride;
}

/* All planes of that row, from its pixel `x` on. */
static inline bn_plane_row bn_row_buffer_planes(const bn_row_buffer *buffer, size_t y,
                                                ptrdiff_t x) {
    return (bn_plane_row){bn_row_buffer_row(buffer, y) + x, buffer->stride};
}
