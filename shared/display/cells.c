#include "shared/display/cells.h"

#include <stdlib.h>

#include "shared/film/planes.h"

enum { PROBES = 4 }; /* Along each side of a cell. */

static const struct {
    float plain_stops;  /* A cell this like its neighbours is background... */
    float plain_weight; /* ...and counts for this much. */
} TUNING = {.plain_stops = 0.01f, .plain_weight = 0.002f};

static const float MEAN_CENTRE_WEIGHT = 5.0f / 6; /* Of 1 - off_centre, below. */

static size_t probe(size_t cell, size_t index, size_t cells, size_t pixels) {
    return (2 * (cell * PROBES + index) + 1) * pixels / (2 * cells * PROBES);
}

/* Black pixels are left out, so that a black background does not dim the cells on an outline. */
static bn_cell read_cell(const bn_picture *light, const size_t columns[PROBES],
                         const size_t rows[PROBES]) {
    bn_vec3 total = {0};
    float lit = 0;
    for (size_t j = 0; j < PROBES; j++)
        for (size_t i = 0; i < PROBES; i++) {
            size_t pixel = rows[j] * light->width + columns[i];
            bn_vec3 color = bn_planes_get(light->rgb, pixel);
            float luminance = bn_luminance(color);
            if (!(luminance > 1e-30f && luminance < 1e30f) ||
                (light->unlit && light->unlit[pixel] > 0))
                continue;
            total = bn_add(total, color);
            lit++;
        }
    if (lit == 0) return (bn_cell){.stops = -INFINITY};
    return (bn_cell){bn_scale(total, 1 / lit), log2f(bn_luminance(total) / lit)};
}

static float weight_of(const bn_cell *grid, int column, int row) {
    const bn_cell *here = &grid[row * BN_METER_COLUMNS + column];
    float across = fabsf(here[column > 0 ? -1 : 1].stops - here->stops);
    float down = fabsf(here[row > 0 ? -BN_METER_COLUMNS : BN_METER_COLUMNS].stops - here->stops);
    float detail =
        bn_clamp(bn_square(bn_max(across, down) / TUNING.plain_stops), TUNING.plain_weight, 1);
    float off_centre = bn_square(((float)column + 0.5f) / BN_METER_COLUMNS - 0.5f) +
                       bn_square(((float)row + 0.5f) / BN_METER_ROWS - 0.5f);
    return detail * (1 - off_centre);
}

static int darkest_first(const void *a, const void *b) {
    float first = ((const bn_cell *)a)->stops, second = ((const bn_cell *)b)->stops;
    return (first > second) - (first < second);
}

void bn_cells_read(const bn_picture *light, bn_cells *out) {
    out->count = 0;
    if (light->width == 0 || light->height == 0) return;
    size_t columns[BN_METER_COLUMNS][PROBES], rows[BN_METER_ROWS][PROBES];
    for (size_t i = 0; i < PROBES; i++) {
        for (size_t x = 0; x < BN_METER_COLUMNS; x++)
            columns[x][i] = probe(x, i, BN_METER_COLUMNS, light->width);
        for (size_t y = 0; y < BN_METER_ROWS; y++)
            rows[y][i] = probe(y, i, BN_METER_ROWS, light->height);
    }
    bn_cell grid[BN_METER_CELLS];
    for (size_t i = 0; i < BN_METER_CELLS; i++)
        grid[i] = read_cell(light, columns[i % BN_METER_COLUMNS], rows[i / BN_METER_COLUMNS]);
    float total = 0;
    for (int i = 0; i < BN_METER_CELLS; i++) {
        if (isinf(grid[i].stops)) continue;
        grid[i].weight = weight_of(grid, i % BN_METER_COLUMNS, i / BN_METER_COLUMNS);
        total += grid[i].weight;
        out->cells[out->count++] = grid[i];
    }
    out->filled = total / (MEAN_CENTRE_WEIGHT * BN_METER_CELLS);
    for (uint32_t i = 0; i < out->count; i++) out->cells[i].weight /= total;
    qsort(out->cells, out->count, sizeof *out->cells, darkest_first);
}

float bn_cells_level(const bn_cells *cells, float from, float to) {
    float below = 0, sum = 0, taken = 0;
    for (const bn_cell *cell = cells->cells; cell < cells->cells + cells->count; cell++) {
        float share = bn_max(bn_min(below + cell->weight, to) - bn_max(below, from), 0);
        sum += share * cell->stops;
        taken += share;
        below += cell->weight;
    }
    return sum / taken;
}
