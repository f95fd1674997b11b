/* tile.h: gathers a rectangle of one level. All layers and stages run down it together, each some
 * rows behind the one that feeds it. So only a few rows of each are kept, and stay in the cache. */
#pragma once

#include "shared/gather/smooth/network.h"

enum {
    BN_LEVELS = 4, /* That are gathered. The plain means of one more are where that starts. */

    BN_LEVEL_MARGIN = 80, /* A tile reads so far past the end of a level's row. */
};

_Static_assert(BN_TILE_STRIDE % BN_LAYER_STEP == 0, "a tile is whole steps wide");

/* Level 0 is never stored. */
typedef struct {
    const bn_filter_run *run;
    const bn_network *networks;
    float per_chord;                   /* As in bn_borrow_rows. */
    uint32_t stages[BN_LEVELS];        /* The set of those that the radius allows. */
    bn_row_buffer *levels, *estimates; /* For 1 to BN_LEVELS. */
} bn_pyramid;

/* Working memory, in which row y of the level is row y % rows.end. A zeroed one is valid. */
typedef struct {
    bn_row_buffer level, coarser, features, yardsticks, controls;
    bn_row_buffer hidden[BN_BLOCKS + 1], blurred[BN_BLOCKS];
    bn_row_buffer estimates[BN_STAGES + 1]; /* Before each stage, and after the last. */
} bn_tile_buffers;

typedef struct {
    const bn_pyramid *pyramid;
    uint32_t level;
    bn_tile area; /* It starts at an even x, and with its halo is at most BN_TILE_STRIDE wide. */
    bn_tile_buffers *buffers;
    bool keeps_all; /* No row is overwritten, so that training can go back over them. */
} bn_tile_work;

static inline uint32_t bn_level_length(uint32_t pixels, uint32_t level) {
    return (pixels + (1u << level) - 1) >> level;
}

static inline bn_stage bn_level_stages(uint32_t level) {
    return level == 0 ? BN_STAGES - 1 : BN_STAGES;
}

/* A tile also works on so many pixels around its area. */
static inline uint32_t bn_tile_halo(uint32_t level) { return level == 0 ? 8 : 10; }

static inline size_t bn_tile_width(const bn_tile_work *work) {
    size_t needed = work->area.width + 2 * bn_tile_halo(work->level);
    return (needed + BN_LAYER_STEP - 1) / BN_LAYER_STEP * BN_LAYER_STEP;
}

static inline const bn_network *bn_tile_network(const bn_tile_work *work) {
    return &work->pyramid->networks[work->level < BN_NETWORKS ? work->level : BN_NETWORKS - 1];
}

/* The rows beyond its area that a tile needs of the estimate before a stage, or of a hidden layer.
 */
int32_t bn_estimate_lead(uint32_t level, bn_stage stage);
int32_t bn_hidden_lead(uint32_t level, uint32_t layer);
/* A row of one of the buffers, whose first pixel is a halo left of the area's. `y` may be negative.
 */
bn_row bn_tile_row(const bn_row_buffer *buffer, int32_t y);
bn_borrow_rows bn_tile_stage_rows(const bn_tile_work *work, bn_stage stage, int32_t y);

/* Fills the area in the level's estimate, or for level 0 in the run's picture. */
void bn_tile_gather(const bn_tile_work *work);
/* Fills what lies over an area of level 0, which starts at an even y and a multiple of 32 in x. */
void bn_tile_halve(const bn_tile_work *work);
void bn_tile_buffers_free(bn_tile_buffers *buffers);
