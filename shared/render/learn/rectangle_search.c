#include "shared/render/learn/rectangle_search.h"

enum { BINS = 48, PASSES = 6, INTERVAL_STEPS = 3 };

static const struct {
    float first_extent;  /* Of the first guess, in mean deviations of the light's crossings. */
    float growth;        /* How far beyond each end a pass looks, as a share of the side. */
    float doubted_rays;  /* A rectangle that so few rays vouch for is worth nothing. */
    float least_turn;    /* Radians. The edges are not turned by less. */
    float least_outside; /* Of the factor there: not all light that exists has been seen. */
} TUNING = {
    .first_extent = 2.5f,
    .growth = 0.4f,
    .doubted_rays = 4,
    .least_turn = 0.1f,
    .least_outside = 0.01f,
};

typedef struct {
    float low[2], high[2];
} box;

typedef struct {
    double light, expected;
} amounts;

static size_t cross_plane(const bn_search_input *input, const bn_rectangle *plane) {
    size_t count = 0;
    for (size_t i = 0; i < input->count; i++) {
        const bn_observation *ray = &input->rays[i];
        bn_vec3 from = bn_sub(ray->origin, plane->center);
        float distance = -bn_dot(from, plane->axes.z) / bn_dot(ray->direction, plane->axes.z);
        bn_vec3 point = bn_add_scaled(from, ray->direction, distance);
        input->scratch[count] =
            (bn_crossing){{bn_dot(point, plane->axes.x), bn_dot(point, plane->axes.y)},
                          ray->light,
                          input->expected[i]};
        count += (distance > 1e-3f * input->reach) & (distance < input->reach);
    }
    return count;
}

static float excess_of(const bn_crossing *c) { return bn_max(c->light - c->expected, 0); }

/* Around the light that is not expected. Returns false if there is none. */
static bool first_guess(const bn_crossing *crossings, size_t count, box *out) {
    double sum = 0, means[2] = {0}, deviations[2] = {0};
    for (const bn_crossing *c = crossings; c < crossings + count; c++) {
        sum += excess_of(c);
        for (int axis = 0; axis < 2; axis++) means[axis] += excess_of(c) * c->at[axis];
    }
    if (!(sum > 0)) return false;
    for (int axis = 0; axis < 2; axis++) means[axis] /= sum;
    for (const bn_crossing *c = crossings; c < crossings + count; c++)
        for (int axis = 0; axis < 2; axis++)
            deviations[axis] += excess_of(c) * fabs(c->at[axis] - means[axis]);
    for (int axis = 0; axis < 2; axis++) {
        double half = TUNING.first_extent * deviations[axis] / sum;
        out->low[axis] = (float)(means[axis] - half);
        out->high[axis] = (float)(means[axis] + half);
    }
    return out->low[0] < out->high[0] && out->low[1] < out->high[1];
}

static bn_search_result judge(amounts in, double total) {
    if (!(in.light > in.expected && in.expected > 0)) return (bn_search_result){0};
    double rest = fmax(total - in.light, 0), inside = in.light / in.expected;
    double outside = fmax(rest / fmax(total - in.expected, 1e-30), TUNING.least_outside);
    double gain = (in.light * log(inside) + rest * log(outside)) / total;
    return (bn_search_result){
        .gain = (float)gain, .inside = (float)inside, .outside = (float)outside};
}

/* With the two factors fixed, the gain is a sum over bins, and the best run of them is Kadane's. */
static amounts best_run(const amounts bins[BINS], double inside, double outside, int run[2]) {
    double reward = log(inside / outside), cost = inside - outside, best = 0, sum = 0;
    for (int start = 0, end = 0; end < BINS; end++) {
        if (sum <= 0) sum = 0, start = end;
        sum += bins[end].light * reward - bins[end].expected * cost;
        if (sum > best) best = sum, run[0] = start, run[1] = end + 1;
    }
    amounts in = {0};
    for (int bin = run[0]; bin < run[1]; bin++)
        in.light += bins[bin].light, in.expected += bins[bin].expected;
    return in;
}

/* Moves the two edges across one axis to their best places. `guess` has the factors so far. */
static bn_search_result move_edges(const bn_crossing *crossings, size_t count, double total,
                                   box *bounds, int axis, bn_search_result guess) {
    float side = bounds->high[axis] - bounds->low[axis];
    float start = bounds->low[axis] - TUNING.growth * side;
    float step = side * (1 + 2 * TUNING.growth) / BINS, per_step = 1 / step;
    float low = bounds->low[!axis], high = bounds->high[!axis];
    amounts bins[BINS] = {0};
    for (const bn_crossing *c = crossings; c < crossings + count; c++) {
        float place = (c->at[axis] - start) * per_step;
        if (!((place >= 0) & (place < BINS) & (c->at[!axis] >= low) & (c->at[!axis] <= high)))
            continue;
        bins[(int)place].light += c->light;
        bins[(int)place].expected += c->expected;
    }
    int run[2] = {0, 0};
    for (int i = 0; i < INTERVAL_STEPS && guess.inside > guess.outside; i++)
        guess = judge(best_run(bins, guess.inside, guess.outside, run), total);
    bounds->low[axis] = start + (float)run[0] * step;
    bounds->high[axis] = start + (float)run[1] * step;
    return guess;
}

static bool holds(const box *bounds, const bn_crossing *c) {
    return (c->at[0] >= bounds->low[0]) & (c->at[0] <= bounds->high[0]) &
           (c->at[1] >= bounds->low[1]) & (c->at[1] <= bounds->high[1]);
}

/* Sets the result's rays, and returns the angle from the axes to those of the light inside. */
static float survey(const bn_crossing *crossings, size_t count, const box *bounds,
                    bn_search_result *result) {
    double sum = 0, squares = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (const bn_crossing *c = crossings; c < crossings + count; c++) {
        if (!holds(bounds, c)) continue;
        double w = c->light, a = c->at[0] - bounds->low[0], b = c->at[1] - bounds->low[1];
        sum += w, squares += w * w, x += w * a, y += w * b;
        xx += w * a * a, xy += w * a * b, yy += w * b * b;
    }
    if (!(squares > 0)) return 0;
    result->rays = (float)(sum * sum / squares);
    float angle =
        bn_angle_of((float)(2 * (xy - x * y / sum)), (float)(xx - yy - (x * x - y * y) / sum)) / 2;
    return fabsf(angle) > BN_PI / 4 ? angle - copysignf(BN_PI / 2, angle) : angle;
}

/* `plane` gives the origin and axes of the crossings. */
static bn_search_result refine(const bn_search_input *input, size_t count,
                               const bn_rectangle *plane, box bounds, float *turn) {
    bn_search_result result = {.inside = 2, .outside = 1};
    for (int pass = 0; pass < PASSES; pass++) {
        result = move_edges(input->scratch, count, input->total, &bounds, !(pass & 1), result);
        if (!(result.gain > 0)) return (bn_search_result){0};
    }
    *turn = survey(input->scratch, count, &bounds, &result);
    result.gain *= bn_max(1 - TUNING.doubted_rays / result.rays, 0);
    bn_vec3 middle =
        bn_v3((bounds.low[0] + bounds.high[0]) / 2, (bounds.low[1] + bounds.high[1]) / 2, 0);
    result.rectangle = (bn_rectangle){
        bn_add(plane->center, bn_out_of_frame(plane->axes, middle)),
        plane->axes,
        {(bounds.high[0] - bounds.low[0]) / 2, (bounds.high[1] - bounds.low[1]) / 2}};
    return result;
}

static bn_rectangle turned(const bn_rectangle *r, float angle) {
    bn_vec2 around = bn_circle_point(angle / (2 * BN_PI) + (angle < 0));
    bn_vec3 x = bn_normalize(bn_out_of_frame(r->axes, bn_v3(around.x, around.y, 0)));
    return (bn_rectangle){r->center, {x, bn_cross(r->axes.z, x), r->axes.z}, r->half};
}

bn_search_result bn_rectangle_search(const bn_search_input *input,
                                     const bn_candidate_plane *plane) {
    bn_rectangle frame = {plane->point,
                          {plane->edge, bn_cross(plane->normal, plane->edge), plane->normal}};
    size_t count = cross_plane(input, &frame);
    box bounds;
    if (!first_guess(input->scratch, count, &bounds)) return (bn_search_result){0};
    float turn = 0;
    bn_search_result upright = refine(input, count, &frame, bounds, &turn);
    if (!(upright.gain > 0) || fabsf(turn) < TUNING.least_turn) return upright;

    frame = turned(&upright.rectangle, turn);
    bounds = (box){{-frame.half.x, -frame.half.y}, {frame.half.x, frame.half.y}};
    bn_search_result aslant = refine(input, cross_plane(input, &frame), &frame, bounds, &turn);
    return aslant.gain > upright.gain ? aslant : upright;
}
