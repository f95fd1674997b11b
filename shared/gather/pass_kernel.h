/* pass_kernel.h: the last step of every gather. */
#pragma once

#include "shared/gather/gather.h"
#include "shared/gather/simd/lanes.h"

/* Stores the pass that was asked for. `direct` is without the emission. */
INLINE void store_pass(const bn_gathering *gathering, size_t pixel, triples direct,
                       triples indirect, floats set_size) {
    const bn_film *film = gathering->film;
    floats share = per(load(film->counts[BN_HALF_DIRECT] + pixel));
    direct = plus(direct, scaled(load_planes(film->sums + BN_EMISSION, pixel), share));
    triples value = gathering->pass == BN__PASS__DIRECT     ? direct
                    : gathering->pass == BN__PASS__INDIRECT ? indirect
                    : gathering->pass == BN__PASS__SAMPLES  ? grey(set_size)
                                                            : plus(direct, indirect);
    store_planes(gathering->out->rgb, pixel, clamped(value, 0, 1e38f));
}
