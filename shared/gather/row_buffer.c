#include "shared/gather/row_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/film/planes.h"

void bn_row_buffer_reshape(bn_row_buffer *buffer, uint32_t width, uint32_t margin, bn_rows rows,
                           uint32_t planes) {
    size_t stride = bn_planes_stride(width + margin);
    size_t lines = (size_t)(rows.end - rows.first) * planes;
    size_t needed = lines * stride + (size_t)2 * BN_ROW_PADDING;
    if (needed > buffer->capacity) {
        free(buffer->data);
        buffer->data = bn_alloc_aligned(needed, sizeof(float));
        buffer->capacity = needed;
    }
    buffer->width = width;
    buffer->planes = planes;
    buffer->rows = rows;
    buffer->stride = stride;
    for (size_t line = 0; margin > 0 && line < lines; line++)
        memset(buffer->data + BN_ROW_PADDING + line * stride + width, 0,
               (stride - width) * sizeof(float));
}

void bn_row_buffer_free(bn_row_buffer *buffer) {
    free(buffer->data);
    *buffer = (bn_row_buffer){0};
}
