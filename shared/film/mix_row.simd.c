#include "shared/film/mix_row.h"
#include "shared/simd/lanes.h"

#define LARGEST_SUM 1e38f

BN_INLINE triples gain_of(const bn_mixing *work, uint32_t group) {
    bn_vec3 gain = bn_group_gain(work->gains, group);
    return (triples){all(gain.x), all(gain.y), all(gain.z)};
}

BN_INLINE void mix_emission(const bn_mixing *work, size_t pixel) {
    const bn_film *from = work->from;
    floats unlit = at_most(
        load(from->sums[BN_UNLIT] + pixel) * per(load(from->counts[BN_HALF_DIRECT] + pixel)), 1);
    triples first_gain = blended(gain_of(work, 0), grey(all(!work->gains->hides_unlit)), unlit);
    triples sum = times(load_planes(from->sums + BN_EMISSION, pixel), first_gain);
    for (uint32_t group = 1; group < from->groups; group++)
        sum = plus(sum, times(load_planes(from->group_sums[group] + BN_EMISSION, pixel),
                              gain_of(work, group)));
    store_planes(work->to->sums + BN_EMISSION, pixel, clamped(sum, 0, LARGEST_SUM));
}

/* The groups' noise is taken as independent, so their variances add. */
BN_INLINE void mix_light(const bn_mixing *work, bn_channel light, bn_channel squares,
                         size_t pixel) {
    const bn_film *from = work->from;
    floats share = per(load(from->counts[bn_half_of(light)] + pixel)), spread = all(0);
    triples sum = grey(all(0));
    for (uint32_t group = 0; group < from->groups; group++) {
        triples own = load_planes(from->group_sums[group] + light, pixel),
                gain = gain_of(work, group);
        floats own_spread =
            load(from->group_sums[group][squares] + pixel) - squared(luminance(own)) * share;
        spread += at_least(own_spread, 0) * squared(luminance(gain));
        sum = plus(sum, times(own, gain));
    }
    store_planes(work->to->sums + light, pixel, clamped(sum, 0, LARGEST_SUM));
    store(work->to->sums[squares] + pixel,
          at_most(spread + squared(luminance(sum)) * share, LARGEST_SUM));
}

/* One channel at a time, so that the processor has few streams to follow. */
BN_VECTOR_TASK(bn_mix_row, bn_mixing, work, y, work->from->width) {
    const size_t width = work->from->width, first = y * width;
    FOR_LANES(x, width) mix_emission(work, first + x);
    FOR_LANES(x, width) mix_light(work, BN_DIRECT, BN_DIRECT_SQUARED, first + x);
    FOR_LANES(x, width) mix_light(work, BN_DIFFUSE, BN_DIFFUSE_SQUARED, first + x);
    FOR_LANES(x, width) mix_light(work, BN_GLOSSY, BN_GLOSSY_SQUARED, first + x);
}
