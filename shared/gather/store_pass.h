/* store_pass.h: the last step of every gather. */
#pragma once

#include "shared/gather/filter.h"
#include "shared/simd/lanes.h"

/* Stores the pass that was asked for. `direct` includes the emission. */
BN_INLINE void store_pass(const bn_filter_run *run, size_t pixel, triples direct, triples indirect,
                          floats set_size) {
    triples value = run->pass == BN__PASS__DIRECT     ? direct
                    : run->pass == BN__PASS__INDIRECT ? indirect
                    : run->pass == BN__PASS__SAMPLES  ? grey(set_size)
                                                      : plus(direct, indirect);
    store_planes(run->out->rgb, pixel, clamped(value, 0, 1e38f));
}
