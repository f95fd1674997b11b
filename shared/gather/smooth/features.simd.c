/* The network's inputs: mostly how a pixel differs from the gathered level above it. */
#include "shared/gather/smooth/likeness_lanes.h"
#include "shared/gather/smooth/network.h"

/* Relative to the light around a pixel. */
#define LEAST_NOISE 0.02f /* The gap that is put down to noise in any case. */
#define MOST_NOISE 6.0f   /* With more, the pixel holds a firefly. */

/* The level above, interpolated. */
typedef struct {
    surface surface;
    floats light[BN_LIGHT_KINDS], albedo[BN_LIGHT_KINDS];
} surroundings;

BN_INLINE surroundings surroundings_at(const bn_borrow_rows *rows, size_t x) {
    surroundings s = {0};
    floats weights[BN_LIGHT_KINDS] = {0};
    UNROLLED for (size_t i = 0; i < COARSER_TAPS; i++) {
        tap t = tap_of(rows, BN_STAGE_COARSER, i, x);
        bn_row coarser = surfaces_for(rows, BN_STAGE_COARSER, t);
        surface other = surface_at(coarser, x);
        s.surface.position = plus(s.surface.position, scaled(other.position, t.prior));
        s.surface.normal = plus(s.surface.normal, scaled(other.normal, t.prior));
        s.surface.beyond_normal =
            plus(s.surface.beyond_normal, scaled(other.beyond_normal, t.prior));
        s.surface.beyond_depth += other.beyond_depth * t.prior;
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t first = BN_COARSER_ESTIMATE + kind * BN_ESTIMATE_KIND_PLANES;
            floats weight = t.prior * get(coarser, first + BN_ESTIMATE_WEIGHT, x);
            s.light[kind] += weight * get(coarser, first + BN_ESTIMATE_COLOR + 1, x);
            s.albedo[kind] += t.prior * get(coarser, BN_COARSER_ALBEDOS + kind, x);
            weights[kind] += weight;
        }
    }
    UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) s.light[kind] *=
        per(weights[kind]);
    return s;
}

/* From -1 to 1. */
BN_INLINE floats contrast(floats a, floats b) { return (a - b) / (a + b + TINY); }

/* The features cannot tell a bright firefly from one a hundred times as bright, which would leave a
 * ring around itself. Its light is in the level above already, so here it may weigh less. */
BN_INLINE floats belief(floats noise, floats usual) {
    return at_most((MOST_NOISE * usual + TINY) / (noise + TINY), 1);
}

typedef struct {
    bn_row row;
    size_t x, next;
} feature_writer;

BN_INLINE void add(feature_writer *out, floats feature) {
    put(out->row, out->next++, out->x, feature);
}

BN_INLINE void add_light(feature_writer *out, const bn_borrow_rows *rows, bn_light_kind kind,
                         const surroundings *around, floats per_total) {
    bn_row level = rows->level[1];
    const size_t first = bn_level_samples(kind), x = out->x;
    floats usual = around->light[kind], albedo = get(level, first + BN_SAMPLES_ALBEDO, x);
    ints has_samples = get(level, first + BN_SAMPLES_MASS, x) > 0;
    floats light = pick(has_samples, get(level, first + BN_SAMPLES_COLOR + 1, x), usual);
    floats noise = pick(has_samples, root(get(level, first + BN_SAMPLES_VARIANCE, x)), usual);
    floats gap = light - usual, explained = noise + LEAST_NOISE * usual;
    add(out, 2 * contrast(light, usual));
    add(out, at_most(gap / (usual + TINY), 4));
    add(out, 2 * gap / (greater(gap, -gap) + 2 * explained + TINY));
    add(out, 3 * root(noise / (noise + usual + TINY)) - 1.5f);
    add(out, 2 * root(usual * albedo * per_total) - 1);
    add(out, 3 * contrast(albedo, around->albedo[kind]));
    put(rows->yardsticks, BN_YARDSTICK_NOISE + kind, x, squared(explained));
    put(rows->yardsticks, BN_YARDSTICK_BELIEF + kind, x, belief(noise, usual));
}

/* From 0 to 2, with the most detail near 0. */
BN_INLINE floats compressed(floats square) { return 2 * root(square / (1 + square)); }

BN_VECTOR_KERNEL(void, bn_network_features, (const bn_borrow_rows *shared_rows, bn_row row),
                 (shared_rows, row), BN_MAX_LANES) {
    const bn_borrow_rows rows = *shared_rows; /* A copy, which no store can change. */
    bn_row level = rows.level[1];
    for (size_t x = 0; x < rows.width; x += LANES) {
        feature_writer out = {row, x};
        surroundings around = surroundings_at(&rows, x);
        floats emission = get(level, BN_LEVEL_EMISSION, x), total = emission + TINY;
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) total +=
            around.light[kind] * get(level, bn_level_samples(kind) + BN_SAMPLES_ALBEDO, x);
        floats per_total = 1 / total;
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
            add_light(&out, &rows, kind, &around, per_total);
        add(&out, 2 * emission * per_total);

        floats indirect_count = get(level, BN_LEVEL_COUNTS + BN_HALF_INDIRECT, x);
        add(&out, 4 / root(root(1 + get(level, BN_LEVEL_COUNTS + BN_HALF_DIRECT, x))) - 2);
        add(&out, 4 / root(root(1 + indirect_count)) - 2);
        add(&out, at_least(1 - indirect_count, 0));
        add(&out,
            2 * root(at_most(get(level, bn_level_samples(BN_LIGHT_DIFFUSE) + BN_SAMPLES_ALBEDO, x),
                             1)) -
                1);
        add(&out,
            2 * root(at_most(get(level, bn_level_samples(BN_LIGHT_GLOSSY) + BN_SAMPLES_ALBEDO, x),
                             1)));
        add(&out, 2 * root(get(level, BN_LEVEL_ROUGHNESS, x)) - 1);
        add(&out, compressed(get(level, BN_LEVEL_MISFIT, x)));

        measure m = measure_at(level, x);
        difference d = difference_from(&m, around.surface, &rows);
        add(&out, compressed(8 * d.normal));
        add(&out, compressed(d.plane));
        add(&out, compressed(8 * d.mirror));
        add(&out, compressed(4 * at_least(1 - dot(m.own.normal, m.own.normal), 0)));
    }
}
