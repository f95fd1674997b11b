/* likeness_lanes.h: how alike a vector of pixels and their neighbours are. Training shares it. */
#pragma once

#include "shared/gather/smooth/borrow.h"
#include "shared/gather/smooth/light_lanes.h"

#define LAST_RESORT 1e-3f /* The likeness of any coarser pixel, to one that has no light yet. */
#define FLAT_CHORD_SQUARED 1e-4f /* Normals this close belong to one plane. */
#define ERROR_UNIT 1e-4f         /* Of BN_CONTROL_ERROR. */

enum { MOST_TAPS = 8, COARSER_TAPS = 4 };

/* Near e^x, in exactly rounded operations. */
#define LEAST_LOGARITHM (-12.0f)
#define MOST_LOGARITHM 12.0f
BN_INLINE floats exponential(floats x) {
    x = 1 + at_most(at_least(x, LEAST_LOGARITHM), MOST_LOGARITHM) * (1.0f / 16);
    return squared(squared(squared(squared(x))));
}

/* Likeness is the eighth power of this: near e^-cost, and 0 from a cost of 8. */
BN_INLINE floats likeness_root(floats cost) { return at_least(1 - cost * (1.0f / 8), 0); }

/* A neighbour: which of a stage's rows it is in, and how far along. */
typedef struct {
    size_t row;
    ptrdiff_t offset;
    floats prior; /* These add up to 1. */
} tap;

BN_INLINE size_t taps_of(bn_stage stage) {
    return stage == BN_STAGE_COARSER ? COARSER_TAPS : MOST_TAPS;
}

/* The priors of the coarser taps are bilinear. `x` is even at an even pixel of the level. */
BN_INLINE tap tap_of(const bn_borrow_rows *rows, bn_stage stage, size_t index, size_t x) {
    if (stage == BN_STAGE_COARSER) {
        static const float ALTERNATING[BN_MAX_LANES + 1] = {1, 3, 1, 3, 1, 3, 1, 3, 1,
                                                            3, 1, 3, 1, 3, 1, 3, 1};
        size_t row = index / 2, column = index % 2;
        floats across = load(ALTERNATING + (x + column) % 2);
        return (tap){row, 2 * (ptrdiff_t)column - 1,
                     across * (ALTERNATING[(rows->y + row) % 2] / 16)};
    }
    size_t cell = index + (index >= MOST_TAPS / 2); /* Of nine, less the middle. */
    return (tap){cell / 3, ((ptrdiff_t)(cell % 3) - 1) * BN_STAGE_STEPS[stage],
                 all(cell % 2 ? 0.15f : 0.1f)};
}

typedef struct {
    triples position, normal, beyond_normal;
    floats beyond_depth;
} surface;

BN_INLINE surface surface_at(bn_row row, size_t x) {
    return (surface){get3(row, BN_SURFACE_POSITION, x), get3(row, BN_SURFACE_NORMAL, x),
                     get3(row, BN_SURFACE_BEYOND_NORMAL, x), get(row, BN_SURFACE_BEYOND_DEPTH, x)};
}

/* A pixel's surface, and the inverse squares of the lengths by which it measures others. */
typedef struct {
    surface own;
    floats per_width, per_depth;
} measure;

BN_INLINE measure measure_at(bn_row level, size_t x) {
    surface own = surface_at(level, x);
    return (measure){own, per(squared(get(level, BN_LEVEL_PIXEL_WIDTH, x))),
                     16 / (squared(own.beyond_depth) + TINY)};
}

/* How two surfaces differ, before the prices. */
typedef struct {
    floats normal, plane, mirror;
    floats outline; /* The cost of an outline in a flat mirror, which has a fixed price. */
    floats allowed; /* From 1 to 0, near the settings' limits. */
} difference;

BN_INLINE difference difference_from(const measure *m, surface other, const bn_borrow_rows *rows) {
    triples offset = minus(other.position, m->own.position);
    floats chord = apart_squared(other.normal, m->own.normal);
    floats used = greater(dot(offset, offset) * rows->per_distance, chord * rows->per_chord);
    floats beyond = squared(other.beyond_depth - m->own.beyond_depth) * m->per_depth;
    return (difference){
        .normal = chord,
        .plane = at_most(squared(dot(offset, m->own.normal)) * m->per_width, 16),
        .mirror = apart_squared(other.beyond_normal, m->own.beyond_normal) + at_most(beyond, 4),
        .outline = where(chord < FLAT_CHORD_SQUARED, at_most(0.6f * beyond, 8)),
        .allowed = at_most(at_least(4 - 4 * used, 0), 1),
    };
}

/* Where a tap's surface and estimate are. */
BN_INLINE bn_row surfaces_for(const bn_borrow_rows *rows, bn_stage stage, tap t) {
    return bn_row_at(stage == BN_STAGE_COARSER ? rows->coarser[t.row] : rows->level[t.row], 0,
                     t.offset);
}

BN_INLINE bn_row estimates_for(const bn_borrow_rows *rows, bn_stage stage, tap t) {
    return stage == BN_STAGE_COARSER
               ? bn_row_at(rows->coarser[t.row], BN_COARSER_ESTIMATE, t.offset)
               : bn_row_at(rows->estimates[t.row], 0, t.offset);
}

/* A pixel's controls for one kind of light in one stage. */
typedef struct {
    floats keys[2], normal, plane, mirror, gap;
} prices;

BN_INLINE size_t mirror_plane(bn_light_kind kind) {
    return BN_CONTROL_MIRROR_PRICE + (kind == BN_LIGHT_GLOSSY);
}

BN_INLINE prices prices_at(bn_row controls, bn_stage stage, bn_light_kind kind, size_t x) {
    return (prices){
        .keys = {get(controls, BN_CONTROL_KEYS + kind, x),
                 get(controls, BN_CONTROL_KEYS + BN_LIGHT_KINDS + kind, x)},
        .normal = get(controls, BN_CONTROL_NORMAL_PRICE + kind, x),
        .plane = get(controls, BN_CONTROL_PLANE_PRICE + kind, x),
        .mirror = get(controls, mirror_plane(kind), x),
        .gap = get(controls, bn_stage_controls(stage) + BN_STAGE_GAP_PRICE + kind, x),
    };
}

/* Coarser pixels have no controls at this level, and are judged by the pixel's own. */
BN_INLINE prices prices_for(const bn_borrow_rows *rows, bn_stage stage, bn_light_kind kind, tap t,
                            size_t x, prices own) {
    return stage == BN_STAGE_COARSER
               ? own
               : prices_at(bn_row_at(rows->controls[t.row], 0, t.offset), stage, kind, x);
}

/* A gap in light has the lower of the two prices: so a firefly is spread, rather than lost. */
BN_INLINE floats cost_of(bn_light_kind kind, prices own, prices other, difference d, floats gap) {
    floats cost = own.normal * d.normal + own.plane * d.plane +
                  lesser(own.gap, other.gap) * squared(gap) +
                  (squared(own.keys[0] - other.keys[0]) + squared(own.keys[1] - other.keys[1]));
    if (kind != BN_LIGHT_DIFFUSE) cost += own.mirror * d.mirror;
    return kind == BN_LIGHT_GLOSSY ? cost + d.outline : cost;
}
