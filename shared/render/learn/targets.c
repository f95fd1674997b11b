#include "shared/render/learn/targets.h"

#include <string.h>

/* The kernels work on one vector's worth of receivers at a time, through all the targets. */
enum { WIDTH = 16 };

typedef struct {
    float x[WIDTH], y[WIDTH], z[WIDTH];
} points;

BN_INLINE points load(const bn_vectors *from, uint32_t first) {
    points p;
    memcpy(p.x, &from->x[first], sizeof p.x);
    memcpy(p.y, &from->y[first], sizeof p.y);
    memcpy(p.z, &from->z[first], sizeof p.z);
    return p;
}

BN_INLINE bn_vec3 at(const points *p, int i) { return bn_v3(p->x[i], p->y[i], p->z[i]); }

BN_KERNEL(weigh, bn_target_mixture *mixture, mixture) {
    const bn_targets *targets = mixture->targets;
    for (uint32_t first = 0; first < mixture->receivers.count; first += WIDTH) {
        points position = load(mixture->receivers.position, first);
        points normal = load(mixture->receivers.normal, first);
        const uint32_t *cell = &mixture->receivers.cell[first];
        float light[BN_MAX_TARGETS][WIDTH], sum[WIDTH] = {0}, scale[WIDTH];
        for (uint32_t k = 0; k < targets->count; k++) {
            bn_rectangle rectangle = targets->rectangles[k];
            float radiance[WIDTH];
            for (int i = 0; i < WIDTH; i++) radiance[i] = targets->radiance[k][cell[i]];
            for (int i = 0; i < WIDTH; i++) {
                float seen = bn_rectangle_form_factor(&rectangle, at(&position, i), at(&normal, i));
                light[k][i] = radiance[i] * bn_max(seen, 0);
                sum[i] += light[k][i];
            }
        }
        for (int i = 0; i < WIDTH; i++) scale[i] = targets->background[cell[i]];
        float *total = &mixture->total[first];
        for (int i = 0; i < WIDTH; i++) {
            scale[i] = total[i] / (sum[i] + scale[i]);
            total[i] = sum[i] * scale[i];
        }
        for (uint32_t k = 0; k < targets->count; k++) {
            float *chances = &mixture->chances[k][first];
            for (int i = 0; i < WIDTH; i++) chances[i] = light[k][i] * scale[i];
        }
    }
}

void bn_mixture_weigh(bn_target_mixture *mixture, const bn_targets *targets,
                      bn_target_receivers receivers) {
    mixture->targets = targets;
    mixture->receivers = receivers;
    weigh(mixture);
}

typedef struct {
    bn_target_mixture *mixture;
    float *u;
    const float *v;
    bn_vectors *direction;
} sampling;

/* For each receiver, the target that its number has fallen on. */
typedef struct {
    int32_t target[WIDTH];
    float start[WIDTH], chance[WIDTH];
} choices;

BN_INLINE choices choose(const bn_target_mixture *mixture, uint32_t first, const float *u) {
    choices chosen = {0};
    float start[WIDTH] = {0};
    for (uint32_t k = 0; k < mixture->targets->count; k++) {
        const float *chances = &mixture->chances[k][first];
        for (int i = 0; i < WIDTH; i++) {
            bool reached = (u[i] >= start[i]) & (chances[i] > 0);
            chosen.target[i] = reached ? (int32_t)k : chosen.target[i];
            chosen.start[i] = reached ? start[i] : chosen.start[i];
            chosen.chance[i] = reached ? chances[i] : chosen.chance[i];
            start[i] += chances[i];
        }
    }
    return chosen;
}

/* The rectangles that receivers have chosen. */
typedef struct {
    points center, x, y;
    float half_x[WIDTH], half_y[WIDTH];
} chosen_rectangles;

BN_INLINE void set(points *p, int i, bn_vec3 v) { p->x[i] = v.x, p->y[i] = v.y, p->z[i] = v.z; }

BN_INLINE chosen_rectangles fetch(const bn_targets *targets, const choices *chosen) {
    chosen_rectangles out = {0};
    for (uint32_t k = 0; k < targets->count; k++) {
        bn_rectangle r = targets->rectangles[k];
        for (int i = 0; i < WIDTH; i++) {
            bool taken = chosen->target[i] == (int32_t)k;
            set(&out.center, i, bn_select(taken, r.center, at(&out.center, i)));
            set(&out.x, i, bn_select(taken, r.axes.x, at(&out.x, i)));
            set(&out.y, i, bn_select(taken, r.axes.y, at(&out.y, i)));
            out.half_x[i] = taken ? r.half.x : out.half_x[i];
            out.half_y[i] = taken ? r.half.y : out.half_y[i];
        }
    }
    return out;
}

BN_KERNEL(sample, const sampling *work, work) {
    bn_target_mixture *mixture = work->mixture;
    for (uint32_t first = 0; first < mixture->receivers.count; first += WIDTH) {
        points position = load(mixture->receivers.position, first), direction;
        float u[WIDTH], v[WIDTH], total[WIDTH], density[WIDTH];
        memcpy(u, &work->u[first], sizeof u);
        memcpy(v, &work->v[first], sizeof v);
        memcpy(total, &mixture->total[first], sizeof total);
        choices chosen = choose(mixture, first, u);
        chosen_rectangles r = fetch(mixture->targets, &chosen);
        for (int i = 0; i < WIDTH; i++) {
            bn_frame axes = {at(&r.x, i), at(&r.y, i), bn_cross(at(&r.x, i), at(&r.y, i))};
            bn_vec3 to = bn_into_frame(axes, bn_sub(at(&r.center, i), at(&position, i)));
            bn_vec2 within = {bn_reuse_number(u[i], chosen.start[i], chosen.chance[i]), v[i]};
            float own = 0;
            to = bn_rectangle_sample(to, (bn_vec2){r.half_x[i], r.half_y[i]}, within, &own);
            set(&direction, i, bn_normalize_or(bn_out_of_frame(axes, to), axes.z));
            density[i] = u[i] < total[i] ? bn_clamp(chosen.chance[i] * own, 1e-20f, 1e20f) : 0;
            u[i] = bn_reuse_number(u[i], total[i], 1 - total[i]);
        }
        memcpy(&work->direction->x[first], direction.x, sizeof direction.x);
        memcpy(&work->direction->y[first], direction.y, sizeof direction.y);
        memcpy(&work->direction->z[first], direction.z, sizeof direction.z);
        memcpy(&mixture->density[first], density, sizeof density);
        memcpy(&work->u[first], u, sizeof u);
    }
}

void bn_mixture_sample(bn_target_mixture *mixture, float *u, const float *v,
                       bn_vectors *direction) {
    sample(&(sampling){mixture, u, v, direction});
}

typedef struct {
    bn_target_mixture *mixture;
    const bn_vectors *direction;
    bool sampled;
} evaluation;

BN_KERNEL(evaluate, const evaluation *work, work) {
    bn_target_mixture *mixture = work->mixture;
    for (uint32_t first = 0; first < mixture->receivers.count; first += WIDTH) {
        points position = load(mixture->receivers.position, first);
        points direction = load(work->direction, first);
        float sum[WIDTH] = {0}, *density = &mixture->density[first];
        for (uint32_t k = 0; k < mixture->targets->count; k++) {
            bn_rectangle r = mixture->targets->rectangles[k];
            const float *chances = &mixture->chances[k][first];
            for (int i = 0; i < WIDTH; i++)
                sum[i] +=
                    chances[i] * bn_rectangle_density(&r, at(&position, i), at(&direction, i));
        }
        if (!work->sampled) memset(density, 0, sizeof sum);
        for (int i = 0; i < WIDTH; i++) density[i] = bn_max(sum[i], density[i]);
    }
}

void bn_mixture_density(bn_target_mixture *mixture, const bn_vectors *direction, bool sampled) {
    evaluate(&(evaluation){mixture, direction, sampled});
}
