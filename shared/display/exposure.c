/* A light meter. It reads the picture as a grid of cells, which averages noise away, and takes a
 * weighted mean of their logarithms. A plain background, black or bright, counts for little. */
#include <stdlib.h>

#include "shared/display/display.h"
#include "shared/film/planes.h"

enum { CELLS_DOWN = 36, CELLS_ACROSS = 48, CELLS = CELLS_DOWN * CELLS_ACROSS, CELL_PROBES = 6 };

static const float KEY = 0.22f;            /* Where the mean is put: a little above middle grey. */
static const float HIGHLIGHT_SHARE = 0.1f; /* No more of the picture than this... */
static const float HIGHLIGHT = 3;          /* ...may be brighter than this. */
static const float DEEPEST_SHADOW_STOPS = 5; /* Darker cells count as this far below highlights. */
static const float PLAIN_STOPS = 0.02f;      /* A cell this like its neighbours is background... */
static const float PLAIN_WEIGHT = 0.002f;    /* ...and counts for this much. */

typedef struct {
    float stops; /* -INFINITY when black. */
    float weight;
} cell;

static size_t probe(size_t cell_index, size_t index, size_t cells, size_t pixels) {
    return (2 * (cell_index * CELL_PROBES + index) + 1) * pixels / (2 * cells * CELL_PROBES);
}

/* Black pixels are left out, so that a black background does not dim the cells on an outline. */
static float read_cell(const bn_picture *light, size_t column, size_t row) {
    double total = 0, lit = 0;
    for (size_t j = 0; j < CELL_PROBES; j++) {
        size_t first = probe(row, j, CELLS_DOWN, light->height) * light->width;
        for (size_t i = 0; i < CELL_PROBES; i++) {
            size_t pixel = first + probe(column, i, CELLS_ACROSS, light->width);
            float luminance = bn_luminance(bn_planes_get(light->rgb, pixel));
            if (!(luminance > 0 && isfinite(luminance))) continue;
            total += luminance;
            lit++;
        }
    }
    return lit > 0 ? log2f((float)(total / lit)) : -INFINITY;
}

static float weight_of(const cell *cells, int column, int row) {
    const cell *here = &cells[row * CELLS_ACROSS + column];
    if (isinf(here->stops)) return 0;
    float across = fabsf(here[column > 0 ? -1 : 1].stops - here->stops);
    float down = fabsf(here[row > 0 ? -CELLS_ACROSS : CELLS_ACROSS].stops - here->stops);
    float detail = bn_clamp(bn_square(bn_max(across, down) / PLAIN_STOPS), PLAIN_WEIGHT, 1);
    float off_centre = bn_square(((float)column + 0.5f) / CELLS_ACROSS - 0.5f) +
                       bn_square(((float)row + 0.5f) / CELLS_DOWN - 0.5f);
    return detail * (1 - off_centre);
}

static int brightest_first(const void *a, const void *b) {
    float first = ((const cell *)a)->stops, second = ((const cell *)b)->stops;
    return (first < second) - (first > second);
}

static float exposure_for(cell *cells, float total_weight) {
    qsort(cells, CELLS, sizeof *cells, brightest_first);
    const cell *edge = cells;
    float above = edge->weight;
    while (above < HIGHLIGHT_SHARE * total_weight) above += (++edge)->weight;
    float mean = 0;
    for (size_t i = 0; i < CELLS; i++)
        mean += cells[i].weight / total_weight *
                bn_clamp(cells[i].stops, edge->stops - DEEPEST_SHADOW_STOPS, edge->stops);
    return bn_min(log2f(KEY) - mean, log2f(HIGHLIGHT) - edge->stops);
}

float bn_exposure_meter(const bn_picture *light) {
    if (light->width == 0 || light->height == 0) return NAN;
    cell cells[CELLS];
    for (size_t i = 0; i < CELLS; i++)
        cells[i].stops = read_cell(light, i % CELLS_ACROSS, i / CELLS_ACROSS);
    float total_weight = 0;
    for (int i = 0; i < CELLS; i++) {
        cells[i].weight = weight_of(cells, i % CELLS_ACROSS, i / CELLS_ACROSS);
        total_weight += cells[i].weight;
    }
    return total_weight > 0 ? exposure_for(cells, total_weight) : NAN;
}
