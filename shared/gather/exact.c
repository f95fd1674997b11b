#include "shared/gather/exact.h"

#include <stdlib.h>

#include "shared/base/memory.h"

static int32_t length_squared(bn_offset offset) {
    return offset.x * offset.x + offset.y * offset.y;
}

/* Nearest first; among equals the top row first, then from left to right. */
static int visiting_order(const void *first, const void *second) {
    bn_offset a = *(const bn_offset *)first, b = *(const bn_offset *)second;
    if (length_squared(a) != length_squared(b)) return length_squared(a) - length_squared(b);
    return a.y != b.y ? a.y - b.y : a.x - b.x;
}

static bn_offset *list_neighbours(float radius_px, size_t *count) {
    int32_t reach = (int32_t)radius_px;
    bn_offset *list = bn_alloc((size_t)(2 * reach + 1) * (2 * reach + 1), sizeof *list);
    *count = 0;
    for (int32_t y = -reach; y <= reach; y++)
        for (int32_t x = -reach; x <= reach; x++) {
            bn_offset offset = {x, y};
            if ((x || y) && sqrt(length_squared(offset)) <= radius_px) list[(*count)++] = offset;
        }
    qsort(list, *count, sizeof *list, visiting_order);
    return list;
}

void bn_gather_exact(const bn_filter_run *run, bn_row_buffer *buffer, bn_rows rows) {
    float radius_px = run->settings.radius_px;
    bn_rows staged = bn_rows_widened(rows, (uint32_t)radius_px, run->film->height);
    bn_row_buffer_reshape(buffer, run->film->width, (uint32_t)radius_px, staged, BN_EXACT_PLANES);
    bn_exact_band band = {run, buffer, staged.first};
    bn_pool_run(run->pool, staged.end - staged.first, bn_exact_stage_row, &band);

    bn_offset *neighbours = list_neighbours(radius_px, &band.neighbour_count);
    band.neighbours = neighbours;
    band.first_row = rows.first;
    bn_pool_run(run->pool, rows.end - rows.first, bn_exact_gather_row, &band);
    free(neighbours);
}
