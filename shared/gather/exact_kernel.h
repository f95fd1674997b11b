/* exact_kernel.h: the exact gather, for a vector of pixels that visit their neighbours in step. */
#pragma once

#include "shared/gather/exact.h"
#include "shared/gather/pass_kernel.h"

INLINE triples indirect_sums(const bn_film *film, size_t pixel) {
    return plus(load_planes(film->sums + BN_DIFFUSE, pixel),
                load_planes(film->sums + BN_GLOSSY, pixel));
}

KERNEL void exact_stage_row(void *context, size_t index, uint32_t thread) {
    const bn_exact_band *band = context;
    const bn_film *film = band->gathering->film;
    const bn_guides *guides = band->gathering->guides;
    size_t y = band->first_row + index, stride = band->sheet->stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        float *to = bn_sheet_row(band->sheet, y) + x;
        floats gives = where(load(guides->depth + pixel) > 0, all(1));
        store_strided(to + BN_EXACT_POSITION * stride, stride,
                      load_planes(guides->position, pixel));
        store_strided(to + BN_EXACT_NORMAL * stride, stride, load_planes(guides->normal, pixel));
        store_strided(to + BN_EXACT_LIGHT * stride, stride,
                      scaled(indirect_sums(film, pixel), gives));
        store(to + BN_EXACT_COUNT * stride, load(film->counts[BN_HALF_INDIRECT] + pixel) * gives);
    }
}

typedef struct {
    triples light;
    floats count;
} sample_set;

INLINE sample_set gather_set(const bn_exact_band *band, size_t x, size_t y, float chord_squared) {
    const bn_gathering *gathering = band->gathering;
    const bn_sheet *sheet = band->sheet;
    const size_t stride = sheet->stride, pixel = y * sheet->width + x;
    const float distance_squared = bn_square(gathering->settings.distance);
    const float enough = (float)gathering->settings.samples;
    const ints takes = load(gathering->guides->depth + pixel) > 0;
    const triples position = load_planes(gathering->guides->position, pixel);
    const triples normal = load_planes(gathering->guides->normal, pixel);

    sample_set set = {indirect_sums(gathering->film, pixel),
                      load(gathering->film->counts[BN_HALF_INDIRECT] + pixel)};
    for (size_t i = 0; i < band->neighbour_count; i++) {
        ints wants = takes & (set.count <= enough);
        if (i % 4 == 0 && !any(wants)) break;
        int64_t row = (int64_t)y + band->neighbours[i].y;
        if (row < sheet->rows.first || row >= sheet->rows.end) continue;
        const float *other = bn_sheet_row(sheet, (size_t)row) + x + band->neighbours[i].x;
        triples other_position = load_strided(other + BN_EXACT_POSITION * stride, stride);
        triples other_normal = load_strided(other + BN_EXACT_NORMAL * stride, stride);
        floats given = where(wants & (apart_squared(position, other_position) < distance_squared) &
                                 (apart_squared(normal, other_normal) < chord_squared),
                             all(1));
        triples light = load_strided(other + BN_EXACT_LIGHT * stride, stride);
        set.light = plus(set.light, scaled(light, given));
        set.count += load(other + BN_EXACT_COUNT * stride) * given;
    }
    return set;
}

KERNEL void exact_gather_row(void *context, size_t index, uint32_t thread) {
    const bn_exact_band *band = context;
    const bn_film *film = band->gathering->film;
    if (bn_cancelled(band->gathering->cancel)) return;
    const float chord_squared = bn_chord_squared(band->gathering->settings.angle_deg);
    size_t y = band->first_row + index;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        sample_set set = gather_set(band, x, y, chord_squared);
        triples direct = scaled(load_planes(film->sums + BN_DIRECT, pixel),
                                per(load(film->counts[BN_HALF_DIRECT] + pixel)));
        store_pass(band->gathering, pixel, direct, scaled(set.light, per(set.count)), set.count);
    }
}
