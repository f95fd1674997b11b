#include "shared/gather/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/film/planes.h"

void bn_sheet_reshape(bn_sheet *sheet, uint32_t width, bn_rows rows, uint32_t planes) {
    size_t stride = bn_planes_stride(width + BN_SHEET_MARGIN);
    size_t lines = (size_t)(rows.end - rows.first) * planes;
    size_t needed = BN_SHEET_MARGIN + lines * stride;
    if (needed > sheet->capacity) {
        free(sheet->data);
        sheet->data = bn_alloc_aligned(needed, sizeof(float));
        sheet->capacity = needed;
    }
    sheet->width = width;
    sheet->planes = planes;
    sheet->rows = rows;
    sheet->stride = stride;
    for (size_t line = 0; line < lines; line++)
        memset(sheet->data + BN_SHEET_MARGIN + line * stride + width, 0,
               (stride - width) * sizeof(float));
}

void bn_sheet_free(bn_sheet *sheet) {
    free(sheet->data);
    *sheet = (bn_sheet){0};
}
