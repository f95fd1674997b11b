/* The exact gather, for a vector of pixels that visit their neighbours in step. */
#include "shared/gather/exact.h"
#include "shared/gather/store_pass.h"

BN_INLINE triples indirect_sums(const bn_film *film, size_t pixel) {
    return plus(load_planes(film->sums + BN_DIFFUSE, pixel),
                load_planes(film->sums + BN_GLOSSY, pixel));
}

BN_VECTOR_TASK(bn_exact_stage_row, bn_exact_band, band, index, band->run->film->width) {
    const bn_film *film = band->run->film;
    const bn_guides *guides = band->run->guides;
    size_t y = band->first_row + index, stride = band->buffer->stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        float *to = bn_row_buffer_row(band->buffer, y) + x;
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

BN_INLINE sample_set gather_set(const bn_exact_band *band, size_t x, size_t y,
                                float chord_squared) {
    const bn_filter_run *run = band->run;
    const bn_row_buffer *buffer = band->buffer;
    const size_t stride = buffer->stride, pixel = y * buffer->width + x;
    const float distance_squared = bn_square(run->settings.distance);
    const float enough = (float)run->settings.samples;
    const ints takes = load(run->guides->depth + pixel) > 0;
    const triples position = load_planes(run->guides->position, pixel);
    const triples normal = load_planes(run->guides->normal, pixel);

    sample_set set = {indirect_sums(run->film, pixel),
                      load(run->film->counts[BN_HALF_INDIRECT] + pixel)};
    for (size_t i = 0; i < band->neighbour_count; i++) {
        ints wants = takes & (set.count <= enough);
        if (i % 4 == 0 && !any(wants)) break;
        int64_t row = (int64_t)y + band->neighbours[i].y;
        if (row < buffer->rows.first || row >= buffer->rows.end) continue;
        const float *other = bn_row_buffer_row(buffer, (size_t)row) + x + band->neighbours[i].x;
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

BN_VECTOR_TASK(bn_exact_gather_row, bn_exact_band, band, index, band->run->film->width) {
    const bn_film *film = band->run->film;
    if (bn_cancelled(band->run->cancel)) return;
    const float chord_squared = bn_chord_squared(band->run->settings.angle_deg);
    size_t y = band->first_row + index;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        sample_set set = gather_set(band, x, y, chord_squared);
        floats share = per(load(film->counts[BN_HALF_DIRECT] + pixel));
        triples direct = plus(scaled(load_planes(film->sums + BN_DIRECT, pixel), share),
                              scaled(load_planes(film->sums + BN_EMISSION, pixel), share));
        store_pass(band->run, pixel, direct, scaled(set.light, per(set.count)), set.count);
    }
}
