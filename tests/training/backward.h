/* backward.h: the gradient of a loss, back through a level that bn_tile_gather has just gathered in
 * one tile that keeps all its rows. The features count as constants. */
#pragma once

#include "shared/gather/smooth/tile.h"

typedef struct {
    const bn_tile_work *tile;
    /* The gradient for each of the tile's buffers. The caller fills in that of the last estimate,
     * and of the expected error; `coarser` then holds that for the level above. */
    bn_tile_buffers *of;
    bn_network *weights; /* Their gradient is added to this. */
} bn_backward;

void bn_backward_clear(const bn_backward *work);
void bn_backward_run(const bn_backward *work);
