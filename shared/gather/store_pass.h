/* store_pass.h: the last step of every gather. */
#pragma once

#include "shared/gather/filter.h"
#include "shared/simd/lanes.h"

BN_INLINE void store_if_wanted(const bn_picture *out, size_t pixel, triples value) {
    if (out) store_planes(out->rgb, pixel, clamped(value, 0, 1e38f));
}

/* Stores the passes that were asked for. `direct` includes the emission. */
BN_INLINE void store_pass(const bn_filter_run *run, size_t pixel, triples direct, triples indirect,
                          floats set_size) {
    pixel += (size_t)run->out_shift;
    store_if_wanted(run->out.beauty, pixel, plus(direct, indirect));
    store_if_wanted(run->out.direct, pixel, direct);
    store_if_wanted(run->out.indirect, pixel, indirect);
    store_if_wanted(run->out.samples, pixel, grey(set_size));
}
