/* smooth_kernel.h: the smooth gather, for a vector of pixels. */
#pragma once

#include "shared/image/gather/pass_kernel.h"
#include "shared/image/gather/smooth.h"

typedef struct {
    triples light, albedo, incident;
    floats count, variance;
} own_samples;

INLINE own_samples own_samples_of(const bn_film *film, bn_light_kind kind, size_t pixel) {
    static const bn_channel LIGHT[] = {BN_DIRECT, BN_DIFFUSE, BN_GLOSSY};
    static const bn_channel SQUARED[] = {BN_DIRECT_SQUARED, BN_DIFFUSE_SQUARED, BN_GLOSSY_SQUARED};
    own_samples own = {.count = load(film->counts[bn_half_of(LIGHT[kind])] + pixel)};
    floats share = per(own.count);
    own.light = scaled(load_planes(film->sums + LIGHT[kind], pixel), share);
    triples diffuse = load_planes(film->sums + BN_ALBEDO, pixel);
    triples glossy = load_planes(film->sums + BN_GLOSSY_ALBEDO, pixel);
    triples albedo = kind == BN_LIGHT_DIFFUSE  ? diffuse
                     : kind == BN_LIGHT_GLOSSY ? glossy
                                               : plus(diffuse, glossy);
    own.albedo =
        plus(scaled(albedo, per(load(film->counts[BN_HALF_DIRECT] + pixel))), grey(all(0.003f)));
    own.incident = clamped(over(own.light, own.albedo), 0, 1e9f);
    floats mean_square = load(film->sums[SQUARED[kind]] + pixel) * share;
    floats spread = mean_square - squared(luminance(own.light)) * (1 - at_most(share, 1));
    own.variance = at_most(at_least(spread * share / squared(luminance(own.albedo)), 0), 1e20f);
    return own;
}

KERNEL void smooth_stage_row(void *context, size_t index, uint32_t thread) {
    const bn_smooth_band *band = context;
    const bn_film *film = band->gathering->film;
    const bn_guides *guides = band->gathering->guides;
    size_t y = band->first_row + index, stride = band->to->stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        float *surface = bn_sheet_row(band->surfaces, y) + x;
        store_strided(surface, stride, load_planes(guides->position, pixel));
        store_strided(surface + 3 * stride, stride, load_planes(guides->normal, pixel));
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            float *to = bn_sheet_row(band->to, y) + x + kind * BN_ESTIMATE_PLANES * stride;
            own_samples own = own_samples_of(film, kind, pixel);
            store_strided(to, stride, own.incident);
            store(to + 3 * stride, pick(own.count > 0, own.variance, all(1e20f)));
            store(to + 4 * stride, own.count);
        }
    }
}

INLINE floats falloff(floats x) { return squared(squared(at_least(1 - x, 0))); }

KERNEL void smooth_filter_row(void *context, size_t index, uint32_t thread) {
    const bn_smooth_band *band = context;
    const Bn__Gather *settings = &band->gathering->settings;
    const size_t y = band->first_row + index, stride = band->to->stride;
    const ptrdiff_t step = band->step_px;
    const float per_chord = 1 / (bn_chord_squared(settings->angle_deg) + 1e-20f);
    const float per_distance = 1 / (bn_square(settings->distance) + 1e-20f);
    FOR_LANES(x, band->to->width) {
        floats likeness[8];
        const float *others[8];
        size_t taps = 0;
        const float *surface = bn_sheet_row(band->surfaces, y) + x;
        triples position = load_strided(surface, stride);
        triples normal = load_strided(surface + 3 * stride, stride);
        for (ptrdiff_t j = -1; j <= 1; j++)
            for (ptrdiff_t i = -1; i <= 1; i++) {
                size_t row = y + j * step;
                if ((!i && !j) || row < band->to->rows.first || row >= band->to->rows.end) continue;
                const float *other = bn_sheet_row(band->surfaces, row) + x + i * step;
                triples offset = minus(load_strided(other, stride), position);
                floats apart = dot(offset, offset);
                floats unlike =
                    apart * per_distance + 4 * squared(dot(offset, normal)) / (apart + 1e-30f) +
                    apart_squared(load_strided(other + 3 * stride, stride), normal) * per_chord;
                likeness[taps] = falloff(unlike) * (i && j ? 0.25f : 0.5f);
                others[taps++] = bn_sheet_row(band->from, row) + x + i * step;
            }
        for (size_t kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t first = kind * BN_ESTIMATE_PLANES * stride;
            const float *own = bn_sheet_row(band->from, y) + x + first;
            triples color = load_strided(own, stride), sum = grey(all(0));
            floats variance = load(own + 3 * stride), size = load(own + 4 * stride);
            floats offered = all(0), noise = all(0);
            for (size_t tap = 0; tap < taps; tap++) {
                const float *other = others[tap] + first;
                triples other_color = load_strided(other, stride);
                floats other_variance = load(other + 3 * stride);
                floats gap = squared(luminance(minus(other_color, color)));
                floats weight = likeness[tap] * load(other + 4 * stride) *
                                falloff(gap / (40 * (variance + other_variance) + 1e-30f));
                sum = plus(sum, scaled(other_color, weight));
                offered += weight;
                noise += squared(weight) * other_variance;
            }
            floats taken = lesser(offered, at_least((float)settings->samples - size, 0));
            floats share = per(size + taken), other_share = taken * per(offered) * share;
            float *to = bn_sheet_row(band->to, y) + x + first;
            store_strided(to, stride, plus(scaled(color, size * share), scaled(sum, other_share)));
            store(to + 3 * stride,
                  pick(share > 0, variance * squared(size * share) + noise * squared(other_share),
                       variance));
            store(to + 4 * stride, size + taken);
        }
    }
}

KERNEL void smooth_finish_row(void *context, size_t index, uint32_t thread) {
    const bn_smooth_band *band = context;
    const bn_film *film = band->gathering->film;
    size_t y = band->first_row + index, stride = band->to->stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        const float *from = bn_sheet_row(band->to, y) + x;
        triples light[BN_LIGHT_KINDS];
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            own_samples own = own_samples_of(film, kind, pixel);
            triples incident = load_strided(from + kind * BN_ESTIMATE_PLANES * stride, stride);
            light[kind] = clamped(plus(own.light, times(own.albedo, minus(incident, own.incident))),
                                  0, 1e38f);
        }
        store_pass(band->gathering, pixel, light[0], plus(light[1], light[2]),
                   load(from + 9 * stride));
    }
}
