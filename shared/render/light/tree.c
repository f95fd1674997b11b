#include "shared/render/light/tree.h"

#include "shared/render/simd.h"

/* The cosine of the first angle less the second, or 1 if that is not above 0. */
BN_INLINE float cos_beyond(float cos_a, float cos_b, float sin_b) {
    float cosine = cos_a * cos_b + bn_other_leg(cos_a) * sin_b;
    return cos_a < cos_b ? cosine : 1;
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

    float cos_spread = node->cos_spread[lane];
    float sent = cos_beyond(bn_dot(axis, away) * inverse, cos_spread, bn_other_leg(cos_spread));
    sent = cos_beyond(sent, sin_size < 1 ? bn_other_leg(sin_size) : -1, sin_size);
    sent = sent >= node->cos_falloff[lane] ? sent : 0;
    return node->intensity[lane] * received * sent / (squared + 0.25f * radius * radius);
}

/* Fills in the running totals of the children's importance, from 0. */
BN_INLINE void weigh(const bn_tree_node *node, bn_receiver receiver,
                     float totals[BN_TREE_WIDTH + 1]) {
    float lift = bn_dot(receiver.normal, receiver.normal) == 0 ? 1 : 0, weights[BN_TREE_WIDTH];
    for (int lane = 0; lane < BN_TREE_WIDTH; lane++)
        weights[lane] = importance(node, lane, receiver, lift);
    totals[0] = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < BN_TREE_WIDTH; lane++)
        totals[lane + 1] = totals[lane] + weights[lane];
}

/* Returns whether the choice has further to go. */
BN_INLINE bool step_down(const bn_tree_node *nodes, bn_light_choice *choice) {
    const bn_tree_node *node = &nodes[choice->node];
    float totals[BN_TREE_WIDTH + 1];
    weigh(node, choice->receiver, totals);
    float total = totals[BN_TREE_WIDTH], mark = bn_min(choice->u, 0.9999998f) * total;
    if (!(total > 1e-35f)) {
        choice->node = -1;
        return false;
    }
    int lane = 0;
#pragma GCC unroll 8
    for (int i = 1; i < BN_TREE_WIDTH; i++) lane += totals[i] <= mark;
    float weight = totals[lane + 1] - totals[lane];
    choice->u = bn_reuse_number(mark, totals[lane], weight);
    choice->chance *= weight / total;
    choice->node = node->children[lane];
    if (choice->node < 0) {
        choice->light = (uint32_t)~choice->node;
        return false;
    }
    for (unsigned line = 0; line < sizeof *node; line += 64)
        __builtin_prefetch((const char *)&nodes[choice->node] + line);
    return true;
}

typedef struct {
    const bn_tree_node *nodes;
    bn_light_choice *choices;
    uint32_t count;
} descent;

BN_KERNEL(descend, const descent *work, work) {
    for (bool unfinished = true; unfinished;) {
        unfinished = false;
        for (uint32_t i = 0; i < work->count; i++)
            if (work->choices[i].node >= 0) unfinished |= step_down(work->nodes, &work->choices[i]);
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
    const bn_tree_node *nodes;
    bn_receiver receiver;
    uint32_t place;
    float chance;
} ascent;

BN_KERNEL(ascend, ascent *work, work) {
    for (uint32_t place = work->place;;) {
        uint32_t node = place / BN_TREE_WIDTH, lane = place % BN_TREE_WIDTH;
        float totals[BN_TREE_WIDTH + 1];
        weigh(&work->nodes[node], work->receiver, totals);
        work->chance *= (totals[lane + 1] - totals[lane]) / bn_max(totals[BN_TREE_WIDTH], 1e-35f);
        if (node == 0) return;
        place = work->nodes[node].place;
    }
}

float bn_light_tree_chance(const bn_light_tree *tree, const bn_receiver *receiver, uint32_t light) {
    ascent work = {tree->nodes, *receiver, tree->places[light], 1};
    ascend(&work);
    return work.chance;
}
