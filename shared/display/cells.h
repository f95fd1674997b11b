/* cells.h: a picture of light as a coarse grid. That averages noise away, and is the same for a
 * picture of any size, so whatever is metered from it is too. */
#pragma once

#include "shared/base/vec.h"
#include "shared/film/picture.h"

enum {
    BN_METER_ROWS = 36,
    BN_METER_COLUMNS = 48,
    BN_METER_CELLS = BN_METER_ROWS * BN_METER_COLUMNS
};

typedef struct {
    bn_vec3 color;
    float stops;  /* Of its luminance. */
    float weight; /* Most in the middle, and least on a plain background. These add up to 1. */
} bn_cell;

/* Those that show any light, from the darkest to the brightest. Unlit surfaces are no light. */
typedef struct {
    uint32_t count;
    float filled; /* The share of the picture that is neither black nor a plain background. */
    bn_cell cells[BN_METER_CELLS];
} bn_cells;

void bn_cells_read(const bn_picture *light, bn_cells *out);
/* The mean of the stops between two shares of the weight, counted from the darkest. */
float bn_cells_level(const bn_cells *cells, float from, float to);
