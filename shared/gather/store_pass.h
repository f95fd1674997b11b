/* store_pass.h: the last step of every gather. */
#pragma once

#include "shared/gather/filter.h"
#include "shared/simd/lanes.h"

/* Stores the pass that was asked for. `direct` is without the emission. */
BN_INLINE void store_pass(const bn_filter_run *run, size_t pixel, triples direct, triples indirect,
                          floats set_size) {
    const bn_film *film = run->film;
    floats share = per(load(film->counts[BN_HALF_DIRECT] + pixel));
    direct = plus(direct, scaled(load_planes(film->sums + BN_EMISSION, pixel), share));
    triples value = run->pass == BN__PASS__DIRECT     ? direct
                    : run->pass == BN__PASS__INDIRECT ? indirect
                    : run->pass == BN__PASS__SAMPLES  ? grey(set_size)
                                                      : plus(direct, indirect);
    store_planes(run->out->rgb, pixel, clamped(value, 0, 1e38f));
}
