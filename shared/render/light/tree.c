#include "shared/render/light/tree.h"

#include "shared/simd/simd.h"

/* Choices take a step in flocks of this many, so that their long chains of arithmetic overlap. */
enum { FLOCK = 16 };

/* The cosine of the least angle at which any light of the child can send to the receiver. */
BN_INLINE float best_cosine(const bn_tree_node *node, int lane, float cos_axis, float sin_size) {
    float cos_size = bn_other_leg(sin_size);
    float cos_reach = node->cos_spread[lane] * cos_size - node->sin_spread[lane] * sin_size;
    float sin_reach = node->sin_spread[lane] * cos_size + node->cos_spread[lane] * sin_size;
    float beyond = cos_axis * cos_reach + bn_other_leg(cos_axis) * sin_reach;
    bool out_of_reach = (sin_size < 1) & (sin_reach > 0) & (cos_axis < cos_reach);
    return out_of_reach ? beyond : 1;
}

/* Intensity times both cosines, at their most favourable, over the squared distance. It is 0 only
 * if no light of the child reaches the receiver. */
BN_INLINE float importance(const bn_tree_node *node, int lane, bn_receiver receiver, float lift) {
    bn_vec3 center = bn_v3(node->center[0][lane], node->center[1][lane], node->center[2][lane]);
    bn_vec3 axis = bn_v3(node->axis[0][lane], node->axis[1][lane], node->axis[2][lane]);
    bn_vec3 away = bn_sub(receiver.position, center);
    float squared = bn_max(bn_dot(away, away), 1e-24f), inverse = 1 / sqrtf(squared);
    float radius = node->radius[lane], sin_size = radius * inverse;
    float received = bn_clamp(lift + sin_size - bn_dot(receiver.normal, away) * inverse, 0, 1);
    float sent = best_cosine(node, lane, bn_dot(axis, away) * inverse, sin_size);
    sent = sent >= node->cos_falloff[lane] ? sent : 0;
    return received * sent * (node->intensity[lane] / (squared + 0.25f * radius * radius));
}

BN_INLINE void weigh(const bn_tree_node *node, bn_receiver receiver,
                     float weights[restrict BN_TREE_WIDTH]) {
    float lift = bn_dot(receiver.normal, receiver.normal) == 0 ? 1 : 0;
    for (int lane = 0; lane < BN_TREE_WIDTH; lane++)
        weights[lane] = importance(node, lane, receiver, lift);
}

/* The running totals of the weights, from 0. */
BN_INLINE void add_up(const float weights[BN_TREE_WIDTH], float totals[BN_TREE_WIDTH + 1]) {
    totals[0] = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < BN_TREE_WIDTH; lane++)
        totals[lane + 1] = totals[lane] + weights[lane];
}

typedef struct {
    bn_light_choice *choices[FLOCK];
    float weights[FLOCK][BN_TREE_WIDTH];
    float u[FLOCK], chance[FLOCK];
    int32_t lane[FLOCK]; /* Negative where no child gives light. */
} flock;

BN_INLINE void draw_lanes(flock *f) {
    for (int i = 0; i < FLOCK; i++) {
        float totals[BN_TREE_WIDTH + 1];
        add_up(f->weights[i], totals);
        float total = totals[BN_TREE_WIDTH], mark = bn_min(f->u[i], 0.9999998f) * total;
        float low = 0, high = totals[1];
        int32_t lane = 0;
#pragma GCC unroll 8
        for (int next = 1; next < BN_TREE_WIDTH; next++) {
            bool passed = totals[next] <= mark;
            lane += passed;
            low = passed ? totals[next] : low;
            high = passed ? totals[next + 1] : high;
        }
        f->lane[i] = total > 1e-35f ? lane : -1;
        f->u[i] = bn_reuse_number(mark, low, high - low);
        f->chance[i] = (high - low) / total;
    }
}

BN_INLINE void enter(const bn_tree_node *nodes, bn_light_choice *choice, int32_t lane) {
    choice->node = lane < 0 ? -1 : nodes[choice->node].children[lane];
    if (choice->node >= 0) {
        for (unsigned line = 0; line < sizeof *nodes; line += 64)
            __builtin_prefetch((const char *)&nodes[choice->node] + line);
    } else if (lane >= 0) {
        choice->light = (uint32_t)~choice->node;
    }
}

BN_INLINE void step_down(const bn_tree_node *nodes, flock *f, int count) {
    for (int i = 0; i < count; i++) {
        weigh(&nodes[f->choices[i]->node], f->choices[i]->receiver, f->weights[i]);
        f->u[i] = f->choices[i]->u;
    }
    draw_lanes(f);
    for (int i = 0; i < count; i++) {
        f->choices[i]->u = f->u[i];
        f->choices[i]->chance *= f->chance[i];
        enter(nodes, f->choices[i], f->lane[i]);
    }
}

typedef struct {
    const bn_tree_node *nodes;
    bn_light_choice *choices;
    uint32_t count;
} descent;

BN_KERNEL(descend, const descent *work, work) {
    flock f = {0};
    for (bool unfinished = true; unfinished;) {
        unfinished = false;
        for (uint32_t i = 0; i < work->count;) {
            int count = 0;
            for (; i < work->count && count < FLOCK; i++) {
                f.choices[count] = &work->choices[i];
                count += work->choices[i].node >= 0;
            }
            if (count > 0) step_down(work->nodes, &f, count);
            unfinished |= count > 0;
        }
    }
}

void bn_light_tree_choose(const bn_light_tree *tree, bn_light_choice *choices, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        choices[i].light = BN_NO_LIGHT;
        choices[i].chance = 1;
        choices[i].node = 0;
    }
    descend(&(descent){tree->nodes, choices, count});
}

typedef struct {
    const bn_light_tree *tree;
    bn_receiver receiver;
    uint32_t place;
    float chance;
} ascent;

BN_KERNEL(ascend, ascent *work, work) {
    for (uint32_t place = work->place;;) {
        uint32_t node = place / BN_TREE_WIDTH, lane = place % BN_TREE_WIDTH;
        float weights[BN_TREE_WIDTH], totals[BN_TREE_WIDTH + 1];
        weigh(&work->tree->nodes[node], work->receiver, weights);
        add_up(weights, totals);
        work->chance *= (totals[lane + 1] - totals[lane]) / bn_max(totals[BN_TREE_WIDTH], 1e-35f);
        if (node == 0) return;
        place = work->tree->node_places[node];
    }
}

float bn_light_tree_chance(const bn_light_tree *tree, const bn_receiver *receiver, uint32_t light) {
    ascent work = {tree, *receiver, tree->light_places[light], 1};
    ascend(&work);
    return work.chance;
}
