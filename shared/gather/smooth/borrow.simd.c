#include "shared/gather/smooth/likeness_lanes.h"
#include "shared/gather/store_pass.h"

BN_VECTOR_KERNEL(void, bn_borrow_begin,
                 (const bn_borrow_rows *rows, size_t planes, uint32_t stages, bn_row out),
                 (rows, planes, stages, out), BN_MAX_LANES) {
    bn_row level = rows->level[1], controls = rows->controls[1], yardsticks = rows->yardsticks;
    const size_t width = rows->width;
    for (size_t plane = 0; plane < planes; plane++)
        for (size_t x = 0; (plane < BN_CONTROL_KEYS || plane >= BN_CONTROL_TRUST) && x < width;
             x += LANES)
            put(controls, plane, x, exponential(get(controls, plane, x)));
    for (size_t x = 0; x < width; x += LANES) {
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t from = bn_level_samples(kind), to = kind * BN_ESTIMATE_KIND_PLANES;
            put3(out, to + BN_ESTIMATE_COLOR, x, get3(level, from + BN_SAMPLES_COLOR, x));
            put(out, to + BN_ESTIMATE_WEIGHT, x,
                get(level, from + BN_SAMPLES_MASS, x) * get(controls, BN_CONTROL_TRUST + kind, x) *
                    get(yardsticks, BN_YARDSTICK_BELIEF + kind, x));
            floats per_noise = 1 / (get(yardsticks, BN_YARDSTICK_NOISE + kind, x) + TINY);
            for (bn_stage stage = 0; bn_stage_controls(stage) < planes; stage++) {
                size_t first = bn_stage_controls(stage) + kind;
                put(controls, first + BN_STAGE_GAP_PRICE, x,
                    get(controls, first + BN_STAGE_GAP_PRICE, x) * per_noise);
                if (!(stages & 1u << stage)) put(controls, first + BN_STAGE_OPENNESS, x, all(0));
            }
        }
        put(out, BN_ESTIMATE_OWN_NOISE, x, per(get(level, BN_LEVEL_COUNTS + BN_HALF_INDIRECT, x)));
        put(out, BN_ESTIMATE_SHARED_NOISE, x, all(0));
    }
}

/* `shares` are those of the taps in the new estimate. */
BN_INLINE void follow_noise(const bn_borrow_rows *rows, bn_stage stage, size_t x, floats own_share,
                            const floats *shares, bn_row out) {
    floats own = squared(own_share) * get(rows->estimates[1], BN_ESTIMATE_OWN_NOISE, x);
    floats shared = own_share * get(rows->estimates[1], BN_ESTIMATE_SHARED_NOISE, x);
    for (size_t i = 0; i < taps_of(stage); i++) {
        bn_row other = estimates_for(rows, stage, tap_of(rows, stage, i, x));
        own += squared(shares[i]) * get(other, BN_ESTIMATE_OWN_NOISE, x);
        shared += shares[i] * get(other, BN_ESTIMATE_SHARED_NOISE, x);
    }
    put(out, BN_ESTIMATE_OWN_NOISE, x, own);
    put(out, BN_ESTIMATE_SHARED_NOISE, x, shared);
}

BN_INLINE void borrow_kind(const bn_borrow_rows *rows, bn_stage stage, bn_light_kind kind, size_t x,
                           const difference *differences, bn_row out) {
    const size_t first = kind * BN_ESTIMATE_KIND_PLANES;
    const triples color = get3(rows->estimates[1], first + BN_ESTIMATE_COLOR, x);
    const floats weight = get(rows->estimates[1], first + BN_ESTIMATE_WEIGHT, x);
    const prices own = prices_at(rows->controls[1], stage, kind, x);
    triples offered = grey(all(0));
    floats offered_weight = all(0), weights[MOST_TAPS];
    UNROLLED for (size_t i = 0; i < taps_of(stage); i++) {
        tap t = tap_of(rows, stage, i, x);
        bn_row other = estimates_for(rows, stage, t);
        triples other_color = get3(other, first + BN_ESTIMATE_COLOR, x);
        floats cost = cost_of(kind, own, prices_for(rows, stage, kind, t, x, own), differences[i],
                              other_color.y - color.y);
        floats likeness = squared(squared(squared(likeness_root(cost)))) * differences[i].allowed;
        if (stage == BN_STAGE_COARSER) likeness += where(weight == 0, all(LAST_RESORT));
        weights[i] = t.prior * likeness * get(other, first + BN_ESTIMATE_WEIGHT, x);
        offered = plus(offered, scaled(other_color, weights[i]));
        offered_weight += weights[i];
    }
    floats openness =
        get(rows->controls[1], bn_stage_controls(stage) + BN_STAGE_OPENNESS + kind, x);
    floats sum = weight + openness * offered_weight;
    sum = where(sum > TINY, sum);
    floats share = per(sum), own_share = weight * share, other_share = openness * share;
    put3(out, first + BN_ESTIMATE_COLOR, x,
         plus(scaled(color, own_share), scaled(offered, other_share)));
    put(out, first + BN_ESTIMATE_WEIGHT, x, sum / (1 + openness));
    if (kind != BN_LIGHT_DIFFUSE || !rows->counts_sets) return;
    UNROLLED for (size_t i = 0; i < taps_of(stage); i++) weights[i] *= other_share;
    follow_noise(rows, stage, x, own_share, weights, out);
}

BN_INLINE void borrow_row(const bn_borrow_rows *shared_rows, bn_stage stage, bn_row out) {
    const bn_borrow_rows rows = *shared_rows; /* A copy, which no store can change. */
    for (size_t x = 0; x < rows.width; x += LANES) {
        measure m = measure_at(rows.level[1], x);
        difference differences[MOST_TAPS];
        UNROLLED for (size_t i = 0; i < taps_of(stage); i++) {
            bn_row other = surfaces_for(&rows, stage, tap_of(&rows, stage, i, x));
            differences[i] = difference_from(&m, surface_at(other, x), &rows);
        }
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
            borrow_kind(&rows, stage, kind, x, differences, out);
    }
}

BN_VECTOR_KERNEL(void, bn_borrow, (const bn_borrow_rows *rows, bn_stage stage, bn_row out),
                 (rows, stage, out), BN_MAX_LANES) {
    switch (stage) {
    case BN_STAGE_ADJACENT: borrow_row(rows, BN_STAGE_ADJACENT, out); break;
    case BN_STAGE_COARSER: borrow_row(rows, BN_STAGE_COARSER, out); break;
    case BN_STAGE_TWO_APART: borrow_row(rows, BN_STAGE_TWO_APART, out); break;
    default: borrow_row(rows, BN_STAGE_THREE_APART, out);
    }
}

BN_INLINE floats get_doubled(bn_plane_row row, size_t plane, size_t x) {
    return load_doubled(row.data + plane * row.stride + x / 2);
}

/* A coarser pixel weighs as its samples do, and a little if it has only borrowed any. */
BN_VECTOR_KERNEL(void, bn_borrow_spread,
                 (bn_plane_row level, bn_plane_row estimate, size_t width, bn_row out),
                 (level, estimate, width, out), BN_MAX_LANES) {
    for (size_t x = 0; x < width; x += LANES) {
        for (size_t plane = 0; plane < BN_SURFACE_PLANES; plane++)
            put(out, plane, x, get_doubled(level, plane, x));
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t from = kind * BN_ESTIMATE_KIND_PLANES, to = BN_COARSER_ESTIMATE + from;
            for (size_t c = BN_ESTIMATE_COLOR; c < BN_ESTIMATE_COLOR + 3; c++)
                put(out, to + c, x, get_doubled(estimate, from + c, x));
            floats albedo = get_doubled(level, bn_level_samples(kind) + BN_SAMPLES_ALBEDO, x);
            floats mass =
                get_doubled(level, bn_level_samples(kind) + BN_SAMPLES_MASS, x) + 0.5f * albedo;
            put(out, to + BN_ESTIMATE_WEIGHT, x,
                where(get_doubled(estimate, from + BN_ESTIMATE_WEIGHT, x) > 0, mass));
            put(out, BN_COARSER_ALBEDOS + kind, x, albedo);
        }
        put(out, BN_COARSER_ESTIMATE + BN_ESTIMATE_OWN_NOISE, x, all(0));
        put(out, BN_COARSER_ESTIMATE + BN_ESTIMATE_SHARED_NOISE, x,
            root(get_doubled(estimate, BN_ESTIMATE_OWN_NOISE, x) +
                 squared(get_doubled(estimate, BN_ESTIMATE_SHARED_NOISE, x))));
    }
}

BN_INLINE floats set_size(const bn_filter_run *run, bn_row level, bn_row estimate, size_t x) {
    floats noise = get(estimate, BN_ESTIMATE_OWN_NOISE, x) +
                   squared(get(estimate, BN_ESTIMATE_SHARED_NOISE, x));
    return greater(at_most(per(noise), (float)run->settings.samples),
                   get(level, BN_LEVEL_COUNTS + BN_HALF_INDIRECT, x));
}

BN_VECTOR_KERNEL(void, bn_borrow_finish,
                 (const bn_filter_run *run, bn_row level, bn_row controls, bn_row estimate,
                  size_t pixel, size_t count),
                 (run, level, controls, estimate, pixel, count), count) {
    const float own_share = bn_own_share_per_sample(&run->settings);
    FOR_LANES(x, count) {
        triples light[BN_LIGHT_KINDS];
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            triples own = get3(level, bn_level_samples(kind) + BN_SAMPLES_COLOR, x);
            triples gathered =
                get3(estimate, kind * BN_ESTIMATE_KIND_PLANES + BN_ESTIMATE_COLOR, x);
            floats borrowed = at_least(1 - own_share * get(level, bn_level_count(kind), x), 0);
            triples incident = plus(scaled(own, 1 - borrowed), scaled(gathered, borrowed));
            light[kind] =
                times(clamped(with_green(incident), 0, 1e30f), shown_albedo(level, kind, x));
        }
        store_pass(run, pixel + x, plus(light[BN_LIGHT_DIRECT], get3(level, BN_LEVEL_EMITTED, x)),
                   plus(light[BN_LIGHT_DIFFUSE], light[BN_LIGHT_GLOSSY]),
                   set_size(run, level, estimate, x));
        if (run->errors)
            store(run->errors + ((ptrdiff_t)(pixel + x) + run->out_shift),
                  ERROR_UNIT * get(controls, BN_CONTROL_ERROR, x));
    }
}
