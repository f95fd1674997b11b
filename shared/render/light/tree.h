/* tree.h: choosing one of many lights, by an estimate of what each gives a point.
 * A node has eight children, which are weighed in the lanes of one vector, so a choice among
 * 100,000 lights takes about six steps.
 * Threads: immutable. */
#pragma once

#include <stdint.h>

#include "shared/render/math/directions.h"

enum { BN_TREE_WIDTH = 8 };
#define BN_NO_LIGHT UINT32_MAX

/* Bounds on where a light, or a group of them, is and which way it shines. */
typedef struct {
    bn_vec3 center;
    float radius;
    bn_vec3 axis;
    float spread;    /* Within this angle of the axis it may be at its brightest... */
    float falloff;   /* ...and this much further on, at most a right angle, it is dark. */
    float intensity; /* Candela, at the brightest. Above 0. */
} bn_light_bounds;

typedef struct {
    _Alignas(64) float center[3][BN_TREE_WIDTH];
    float radius[BN_TREE_WIDTH];
    float axis[3][BN_TREE_WIDTH];
    float cos_spread[BN_TREE_WIDTH], sin_spread[BN_TREE_WIDTH], cos_falloff[BN_TREE_WIDTH];
    float intensity[BN_TREE_WIDTH];  /* Relative to all lights; 0 for a missing child. */
    int32_t children[BN_TREE_WIDTH]; /* A node, or the complement of a light. */
} bn_tree_node;

typedef struct {
    bn_tree_node *nodes; /* The first is the root; NULL without lights. */
    /* A place is the parent node * BN_TREE_WIDTH + the index of the child. */
    uint32_t *light_places, *node_places;
    struct bn_tree_input *input; /* What it was built from; counts the trees that share it all. */
} bn_light_tree;

/* A point that light is wanted at. A zero normal accepts it from all sides. */
typedef struct {
    bn_vec3 position, normal;
} bn_receiver;

typedef struct {
    bn_receiver receiver;
    float u;        /* In: a uniform number. Out: what is left of it. */
    uint32_t light; /* Out: BN_NO_LIGHT if none can reach the receiver. */
    float chance;   /* Out. */
    int32_t node;   /* Where it is on the way down. */
} bn_light_choice;

bn_light_tree bn_light_tree_build(const bn_light_bounds *lights, uint32_t count);
/* The same, but shares `previous` if that has the same lights. It may be NULL. */
bn_light_tree bn_light_tree_rebuild(const bn_light_tree *previous, const bn_light_bounds *lights,
                                    uint32_t count);
void bn_light_tree_free(bn_light_tree *tree);

/* These two need a tree with lights. Choices descend together, which hides the wait for memory. */
void bn_light_tree_choose(const bn_light_tree *tree, bn_light_choice *choices, uint32_t count);
float bn_light_tree_chance(const bn_light_tree *tree, const bn_receiver *receiver, uint32_t light);
