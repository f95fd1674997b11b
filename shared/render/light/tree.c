#include "shared/render/light/tree.h"

#include "shared/simd/simd.h"

/* Choices take a step in groups of this many, so that their long chains of arithmetic overlap. */
enum { GROUP_SIZE = 16 };

/* The cosine of the least angle at which any light of the child can send to the receiver. */
BN_INLINE float best_cosine(const bn_tree_node *node, int child, float cos_axis, float sin_size) {
    float cos_size = bn_sine_from_cosine(sin_size);
    float cos_reach = node->cos_spread[child] * cos_size - node->sin_spread[child] * sin_size;
    float sin_reach = node->sin_spread[child] * cos_size + node->cos_spread[child] * sin_size;
    float beyond = cos_axis * cos_reach + bn_sine_from_cosine(cos_axis) * sin_reach;
    bool out_of_reach = (sin_size < 1) & (sin_reach > 0) & (cos_axis < cos_reach);
    return out_of_reach ? beyond : 1;
}

/* Intensity times both cosines, at their most favourable, over the squared distance. It is 0 only
 * if no light of the child reaches the receiver. */
BN_INLINE float importance(const bn_tree_node *node, int child, bn_receiver receiver, float lift) {
    bn_vec3 center = bn_v3(node->center[0][child], node->center[1][child], node->center[2][child]);
    bn_vec3 axis = bn_v3(node->axis[0][child], node->axis[1][child], node->axis[2][child]);
    bn_vec3 away = bn_sub(receiver.position, center);
    float squared = bn_max(bn_dot(away, away), 1e-24f), inverse = 1 / sqrtf(squared);
    float radius = node->radius[child], sin_size = radius * inverse;
    float received = bn_clamp(lift + sin_size - bn_dot(receiver.normal, away) * inverse, 0, 1);
    float sent = best_cosine(node, child, bn_dot(axis, away) * inverse, sin_size);
    sent = sent >= node->cos_falloff[child] ? sent : 0;
    return received * sent * (node->intensity[child] / (squared + 0.25f * radius * radius));
}

BN_INLINE void weigh(const bn_tree_node *node, bn_receiver receiver,
                     float weights[restrict BN_TREE_WIDTH]) {
    float lift = bn_dot(receiver.normal, receiver.normal) == 0 ? 1 : 0;
    for (int child = 0; child < BN_TREE_WIDTH; child++)
        weights[child] = importance(node, child, receiver, lift);
}

/* The running totals of the weights, from 0. */
BN_INLINE void add_up(const float weights[BN_TREE_WIDTH], float totals[BN_TREE_WIDTH + 1]) {
    totals[0] = 0;
#pragma GCC unroll 8
    for (int child = 0; child < BN_TREE_WIDTH; child++)
        totals[child + 1] = totals[child] + weights[child];
}

typedef struct {
    bn_light_choice *choices[GROUP_SIZE];
    float weights[GROUP_SIZE][BN_TREE_WIDTH];
    float u[GROUP_SIZE], chance[GROUP_SIZE];
    int32_t child[GROUP_SIZE]; /* Negative where no child gives light. */
} choice_group;

BN_INLINE void choose_children(choice_group *group) {
    for (int i = 0; i < GROUP_SIZE; i++) {
        float totals[BN_TREE_WIDTH + 1];
        add_up(group->weights[i], totals);
        float total = totals[BN_TREE_WIDTH], mark = bn_min(group->u[i], 0.9999998f) * total;
        float low = 0, high = totals[1];
        int32_t child = 0;
#pragma GCC unroll 8
        for (int next = 1; next < BN_TREE_WIDTH; next++) {
            bool passed = totals[next] <= mark;
            child += passed;
            low = passed ? totals[next] : low;
            high = passed ? totals[next + 1] : high;
        }
        group->child[i] = total > 1e-35f ? child : -1;
        group->u[i] = bn_reuse_number(mark, low, high - low);
        group->chance[i] = (high - low) / total;
    }
}

BN_INLINE void enter(const bn_tree_node *nodes, bn_light_choice *choice, int32_t child) {
    choice->node = child < 0 ? -1 : nodes[choice->node].children[child];
    if (choice->node >= 0) {
        for (unsigned line = 0; line < sizeof *nodes; line += 64)
            __builtin_prefetch((const char *)&nodes[choice->node] + line);
    } else if (child >= 0) {
        choice->light = (uint32_t)~choice->node;
    }
}

BN_INLINE void step_down(const bn_tree_node *nodes, choice_group *group, int count) {
    for (int i = 0; i < count; i++) {
        weigh(&nodes[group->choices[i]->node], group->choices[i]->receiver, group->weights[i]);
        group->u[i] = group->choices[i]->u;
    }
    choose_children(group);
    for (int i = 0; i < count; i++) {
        group->choices[i]->u = group->u[i];
        group->choices[i]->chance *= group->chance[i];
        enter(nodes, group->choices[i], group->child[i]);
    }
}

typedef struct {
    const bn_tree_node *nodes;
    bn_light_choice *choices;
    uint32_t count;
} descent;

BN_KERNEL(descend, const descent *work, work) {
    choice_group group = {0};
    for (bool unfinished = true; unfinished;) {
        unfinished = false;
        for (uint32_t i = 0; i < work->count;) {
            int count = 0;
            for (; i < work->count && count < GROUP_SIZE; i++) {
                group.choices[count] = &work->choices[i];
                count += work->choices[i].node >= 0;
            }
            if (count > 0) step_down(work->nodes, &group, count);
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
        uint32_t node = place / BN_TREE_WIDTH, child = place % BN_TREE_WIDTH;
        float weights[BN_TREE_WIDTH], totals[BN_TREE_WIDTH + 1];
        weigh(&work->tree->nodes[node], work->receiver, weights);
        add_up(weights, totals);
        work->chance *= (totals[child + 1] - totals[child]) / bn_max(totals[BN_TREE_WIDTH], 1e-35f);
        if (node == 0) return;
        place = work->tree->node_places[node];
    }
}

float bn_light_tree_chance(const bn_light_tree *tree, const bn_receiver *receiver, uint32_t light) {
    ascent work = {tree, *receiver, tree->light_places[light], 1};
    ascend(&work);
    return work.chance;
}
