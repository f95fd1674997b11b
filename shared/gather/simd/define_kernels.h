/* define_kernels.h: compiles every kernel at the width of LANES, into a table called KERNELS. */
#pragma once

#include "shared/gather/exact_kernel.h"
#include "shared/gather/simd/sums_kernel.h"
#include "shared/gather/simd/tone_map_kernel.h"
#include "shared/gather/smooth_kernel.h"

const bn_kernels KERNELS = {
    .lanes = LANES,
    .all_within = all_within,
    .add = add,
    .tone_map_row = tone_map_row,
    .exact_stage_row = exact_stage_row,
    .exact_gather_row = exact_gather_row,
    .smooth_stage_row = smooth_stage_row,
    .smooth_filter_row = smooth_filter_row,
    .smooth_finish_row = smooth_finish_row,
};
