#include "tests/training/backward_kernels.h"
#include "shared/gather/smooth/likeness_lanes.h"

BN_INLINE void add(bn_row row, size_t plane, size_t x, floats value) {
    put(row, plane, x, get(row, plane, x) + value);
}

BN_INLINE void add3(bn_row row, size_t plane, size_t x, triples value) {
    put3(row, plane, x, plus(get3(row, plane, x), value));
}

/* That of a gap's price is for its logarithm, since the price itself can be vast. */
BN_INLINE void add_keys_and_gap(bn_row controls, bn_stage stage, bn_light_kind kind, size_t x,
                                prices gradient) {
    add(controls, BN_CONTROL_KEYS + kind, x, gradient.keys[0]);
    add(controls, BN_CONTROL_KEYS + BN_LIGHT_KINDS + kind, x, gradient.keys[1]);
    add(controls, bn_stage_controls(stage) + BN_STAGE_GAP_PRICE + kind, x, gradient.gap);
}

/* The gradients for each tap's neighbour wait here until the row is done: added at once, the stores
 * of one tap would stall the overlapping loads of the next. */
enum {

    GIFT_KEYS_AND_GAP = BN_ESTIMATE_KIND_PLANES,
    GIFT_PLANES = GIFT_KEYS_AND_GAP + 3
};
static float gifts[BN_LIGHT_KINDS][MOST_TAPS][GIFT_PLANES][BN_TILE_STRIDE]
    __attribute__((aligned(64)));

BN_INLINE void hand_over(bn_stage stage, bn_light_kind kind, size_t index,
                         const bn_borrow_rows *gradients) {
    bn_row given = gifts[kind][index][0];
    const tap t = tap_of(gradients, stage, index, 0);
    bn_row estimates =
        bn_row_at(estimates_for(gradients, stage, t), kind * BN_ESTIMATE_KIND_PLANES, 0);
    for (size_t x = 0; x < gradients->width; x += LANES) {
        add3(estimates, BN_ESTIMATE_COLOR, x, get3(given, BN_ESTIMATE_COLOR, x));
        if (stage == BN_STAGE_COARSER) continue;
        add(estimates, BN_ESTIMATE_WEIGHT, x, get(given, BN_ESTIMATE_WEIGHT, x));
        triples rest = get3(given, GIFT_KEYS_AND_GAP, x);
        add_keys_and_gap(bn_row_at(gradients->controls[t.row], 0, t.offset), stage, kind, x,
                         (prices){{rest.x, rest.y}, .gap = rest.z});
    }
}

BN_INLINE void kind_backward(const bn_borrow_rows *rows, bn_stage stage, bn_light_kind kind,
                             size_t x, const difference *differences, bn_row out,
                             bn_row out_gradient, const bn_borrow_rows *gradients) {
    const size_t first = kind * BN_ESTIMATE_KIND_PLANES, weight_plane = first + BN_ESTIMATE_WEIGHT;
    const size_t openness_plane = bn_stage_controls(stage) + BN_STAGE_OPENNESS + kind;
    const triples color = get3(rows->estimates[1], first, x), result = get3(out, first, x);
    const floats weight = get(rows->estimates[1], weight_plane, x),
                 openness = get(rows->controls[1], openness_plane, x);
    const floats result_weight = get(out, weight_plane, x);
    const prices own = prices_at(rows->controls[1], stage, kind, x);
    /* For the weighted sum of colours, and for the sum of weights apart from that. */
    const triples by_color =
        scaled(get3(out_gradient, first, x),
               where(result_weight > 1e-15f, per(result_weight * (1 + openness))));
    const floats by_sum = get(out_gradient, weight_plane, x) / (1 + openness);

    prices own_gradient = {0};
    triples color_gradient = scaled(by_color, weight);
    floats openness_gradient = -by_sum * result_weight;
    UNROLLED for (size_t i = 0; i < taps_of(stage); i++) {
        tap t = tap_of(rows, stage, i, x);
        difference d = differences[i];
        triples other_color = get3(estimates_for(rows, stage, t), first, x);
        floats other_weight = get(estimates_for(rows, stage, t), weight_plane, x),
               gap = other_color.y - color.y;
        prices other = prices_for(rows, stage, kind, t, x, own);
        floats base = likeness_root(cost_of(kind, own, other, d, gap));
        floats slope = squared(squared(base)) * squared(base) * base * d.allowed,
               likeness = slope * base;
        if (stage == BN_STAGE_COARSER) likeness += where(weight == 0, all(LAST_RESORT));
        floats by_weight = (by_sum + dot(by_color, minus(other_color, result))) * t.prior;
        floats by_cost = -by_weight * openness * other_weight * slope;
        floats priced_gap = where(base > 0, lesser(own.gap, other.gap) * gap);
        floats by_gap = 2 * by_cost * priced_gap, by_price = by_cost * priced_gap * gap;
        floats by_keys[2] = {2 * by_cost * (own.keys[0] - other.keys[0]),
                             2 * by_cost * (own.keys[1] - other.keys[1])};

        openness_gradient += by_weight * likeness * other_weight;
        color_gradient.y -= by_gap;
        own_gradient.normal += by_cost * d.normal;
        own_gradient.plane += by_cost * d.plane;
        own_gradient.mirror += by_cost * d.mirror;
        own_gradient.keys[0] += by_keys[0];
        own_gradient.keys[1] += by_keys[1];
        own_gradient.gap += where(own.gap <= other.gap, by_price);
        triples other_gradient = scaled(by_color, openness * t.prior * likeness * other_weight);
        other_gradient.y += by_gap;
        bn_row given = gifts[kind][i][0];
        put3(given, BN_ESTIMATE_COLOR, x, other_gradient);
        if (stage == BN_STAGE_COARSER) continue;
        put(given, BN_ESTIMATE_WEIGHT, x, by_weight * openness * likeness);
        put3(given, GIFT_KEYS_AND_GAP, x,
             (triples){-by_keys[0], -by_keys[1], where(own.gap > other.gap, by_price)});
    }
    bn_row controls = gradients->controls[1];
    add3(gradients->estimates[1], first, x, color_gradient);
    add(gradients->estimates[1], weight_plane, x, by_sum + dot(by_color, minus(color, result)));
    add(controls, openness_plane, x, openness_gradient * openness);
    add(controls, BN_CONTROL_NORMAL_PRICE + kind, x, own_gradient.normal * own.normal);
    add(controls, BN_CONTROL_PLANE_PRICE + kind, x, own_gradient.plane * own.plane);
    if (kind != BN_LIGHT_DIFFUSE)
        add(controls, mirror_plane(kind), x, own_gradient.mirror * own.mirror);
    add_keys_and_gap(controls, stage, kind, x, own_gradient);
}

BN_INLINE void row_backward(const bn_borrow_rows *shared_rows, bn_stage stage, bn_row out,
                            bn_row out_gradient, const bn_borrow_rows *shared_gradients) {
    const bn_borrow_rows rows = *shared_rows, gradients = *shared_gradients;
    for (size_t x = 0; x < rows.width; x += LANES) {
        measure m = measure_at(rows.level[1], x);
        difference differences[MOST_TAPS];
        UNROLLED for (size_t i = 0; i < taps_of(stage); i++) differences[i] = difference_from(
            &m, surface_at(surfaces_for(&rows, stage, tap_of(&rows, stage, i, x)), x), &rows);
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
            kind_backward(&rows, stage, kind, x, differences, out, out_gradient, &gradients);
    }
    for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
        for (size_t i = 0; i < taps_of(stage); i++) hand_over(stage, kind, i, &gradients);
}

BN_VECTOR_KERNEL(void, bn_borrow_backward,
                 (const bn_borrow_rows *rows, bn_stage stage, bn_row out, bn_row out_gradient,
                  const bn_borrow_rows *gradients),
                 (rows, stage, out, out_gradient, gradients), BN_MAX_LANES) {
    if (stage == BN_STAGE_COARSER)
        row_backward(rows, BN_STAGE_COARSER, out, out_gradient, gradients);
    else
        row_backward(rows, stage, out, out_gradient, gradients);
}

/* So far the gradients are for the logarithms of the controls. One whose input is out of range is
 * only drawn back. */
BN_VECTOR_KERNEL(void, bn_borrow_begin_backward,
                 (const bn_borrow_rows *rows, size_t planes, const bn_borrow_rows *gradients),
                 (rows, planes, gradients), BN_MAX_LANES) {
    bn_row controls = gradients->controls[1];
    for (size_t x = 0; x < rows->width; x += LANES) {
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t weight = kind * BN_ESTIMATE_KIND_PLANES + BN_ESTIMATE_WEIGHT;
            add(controls, BN_CONTROL_TRUST + kind, x,
                get(gradients->estimates[1], weight, x) * get(rows->estimates[1], weight, x));
        }
        for (size_t plane = 0; plane < planes; plane++) {
            if (plane >= BN_CONTROL_KEYS && plane < BN_CONTROL_TRUST) continue;
            floats value = get(rows->controls[1], plane, x), gradient = get(controls, plane, x);
            size_t in_stage = (plane - BN_CONTROL_STAGES) % BN_STAGE_CONTROLS;
            if (plane >= BN_CONTROL_STAGES && in_stage >= BN_STAGE_GAP_PRICE)
                value *=
                    get(rows->yardsticks, BN_YARDSTICK_NOISE + in_stage - BN_STAGE_GAP_PRICE, x) +
                    TINY;
            floats base = root(root(root(root(value))));
            ints stuck = ((base > 0.999f + MOST_LOGARITHM / 16) & (gradient < 0)) |
                         ((base < 1.001f + LEAST_LOGARITHM / 16) & (gradient > 0));
            put(controls, plane, x, pick(stuck, all(0), gradient * per(base)));
        }
    }
}

BN_VECTOR_KERNEL(void, bn_rectify_backward,
                 (bn_row out, bn_row skip, bn_row gradient, size_t width, bn_row masked),
                 (out, skip, gradient, width, masked), BN_MAX_LANES) {
    for (size_t plane = 0; plane < BN_HIDDEN; plane++)
        for (size_t x = 0; x < width; x += LANES)
            put(masked, plane, x,
                where(get(out, plane, x) > (skip ? get(skip, plane, x) : all(0)),
                      get(gradient, plane, x)));
}

BN_INLINE void add_sum(float *sums, size_t weight, floats value) {
    add(sums, 0, weight * BN_MAX_LANES, value);
}

enum { INPUTS = 3, OUTPUTS = 6 };
_Static_assert(BN_FEATURES % INPUTS == 0 && BN_HIDDEN % INPUTS == 0,
               "inputs are taken three at a time");

BN_VECTOR_KERNEL(void, bn_mix_weights_backward,
                 (const bn_layer_mix *layer, bn_row in, bn_row out_gradient, size_t width,
                  float *sums),
                 (layer, in, out_gradient, width, sums), BN_MAX_LANES) {

    for (size_t output = 0; output < layer->outputs; output += OUTPUTS)
        for (size_t input = 0; input < layer->inputs; input += INPUTS) {
            floats products[INPUTS][OUTPUTS] = {0};
            for (size_t x = 0; x < width; x += LANES)
                UNROLLED for (size_t i = 0; i < INPUTS; i++)
                    UNROLLED for (size_t o = 0; o < OUTPUTS; o++) products[i][o] +=
                    get(in, input + i, x) * get(out_gradient, output + o, x);
            UNROLLED for (size_t i = 0; i < INPUTS; i++)
                UNROLLED for (size_t o = 0; o < OUTPUTS; o++)
                    add_sum(sums, (input + i) * layer->weight_stride + output + o, products[i][o]);
        }
    for (size_t output = 0; output < layer->outputs; output++) {
        floats sum = all(0);
        for (size_t x = 0; x < width; x += LANES) sum += get(out_gradient, output, x);
        add_sum(sums, layer->inputs * layer->weight_stride + output, sum);
    }
}

BN_VECTOR_KERNEL(void, bn_blur_weights_backward,
                 (const bn_row in[3], size_t step, bn_row out_gradient, size_t width, float *sums),
                 (in, step, out_gradient, width, sums), BN_MAX_LANES) {
    for (size_t channel = 0; channel < BN_HIDDEN; channel++) {
        floats products[BN_BLUR_TAPS] = {0};
        for (size_t x = 0; x < width; x += LANES)
            UNROLLED for (size_t i = 0; i < BN_BLUR_TAPS; i++) products[i] +=
                get(out_gradient, channel, x) *
                get(bn_row_at(in[i / 3], 0, ((ptrdiff_t)(i % 3) - 1) * (ptrdiff_t)step), channel,
                    x);
        UNROLLED for (size_t i = 0; i < BN_BLUR_TAPS; i++)
            add_sum(sums, channel * BN_BLUR_TAPS + i, products[i]);
    }
}

BN_VECTOR_KERNEL(void, bn_add_planes, (bn_row from, size_t planes, size_t width, bn_row to),
                 (from, planes, width, to), BN_MAX_LANES) {
    for (size_t plane = 0; plane < planes; plane++)
        for (size_t x = 0; x < width; x += LANES) add(to, plane, x, get(from, plane, x));
}
