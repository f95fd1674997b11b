/* smooth.h: the smooth gather. The film is halved again and again (pyramid.h). From the coarsest
 * level down, each pixel then borrows from like neighbours and from the level above (borrow.h), as
 * readily as a small network says (network.h). So a wall is averaged over a hundred pixels at the
 * cost of a few taps, while an edge or a shadow keeps to its own. */
#pragma once

#include "shared/gather/smooth/tile.h"

/* Working memory. A zeroed one is valid. */
typedef struct {
    bn_row_buffer levels[BN_LEVELS + 1], estimates[BN_LEVELS + 1];
    bn_tile_buffers *tiles; /* For each thread. */
    uint32_t threads;
} bn_smooth_scratch;

/* Fills the given rows of the run's picture, with the same values however the picture is cut up. */
void bn_gather_smooth(const bn_filter_run *run, bn_smooth_scratch *scratch, bn_rows rows);
void bn_smooth_scratch_free(bn_smooth_scratch *scratch);
/* About what its scratch takes, for a film of this size. */
uint64_t bn_smooth_memory_bytes(uint32_t width, uint32_t height);

/* The first half of that, for training: the pyramid, with no level gathered yet. */
bn_pyramid bn_smooth_build(const bn_filter_run *run, bn_smooth_scratch *scratch);
