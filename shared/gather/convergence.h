/* convergence.h: which cells of a picture are clean once gathered, and need no more samples.
 * Cells are judged at fixed sample counts, each by the samples of its own strip of rows alone. So
 * the verdicts depend on no worker's pace, and not on how a large picture is cut into bands. */
#pragma once

#include "shared/gather/gather.h"

enum {
    BN_CLEAN_CELL_SIDE = 16,
    BN_CLEAN_STRIP_ROWS = 64, /* A band of a picture starts on a multiple of this. */
};

/* A zeroed one has judged nothing yet. */
typedef struct {
    uint32_t checked_samples;      /* That the cells which are not clean had at the last check. */
    double paths_done, paths_left; /* Then; the second is an estimate, and 0 when all are clean. */
    uint64_t open_pixels;          /* In the cells that are not clean. */
} bn_convergence;

/* The samples after which the next check is due. */
uint32_t bn_convergence_next_check(const bn_convergence *convergence);
/* That check. `clean` has a flag for each cell, row by row, which once set stays so. No cell is
 * expected to get more than `most_samples`. False if cancelled, and then nothing is valid. */
bool bn_convergence_check(bn_convergence *convergence, bool *clean, bn_pool *pool,
                          const bn_filter_input *input, uint32_t most_samples,
                          const atomic_bool *cancel);
/* From 0 to 1, once the cells that are not clean have `samples` on average. */
double bn_convergence_progress(const bn_convergence *convergence, double samples,
                               uint32_t most_samples);
