/* box_tree.h: a bounding volume hierarchy of sixteen boxes to a node, over triangles or over
 * instances of other such trees. Embree decides what goes in which box; the layout is our own, for
 * the vectors of tree_walk.h.
 * Threads: immutable. Any number may be built at once. */
#pragma once

#include "shared/scene/mesh.h"

enum { BN_NODE_BOXES = 16, BN_LEAF_TRIANGLES = 16, BN_MAX_TREE_DEPTH = 20 };

/* A link is a node's index; or, with BN_LEAF, the first item << 4 | their count less one. */
#define BN_LEAF 0x80000000u
static inline uint32_t bn_leaf_first(uint32_t link) { return (link & ~BN_LEAF) >> 4; }
static inline uint32_t bn_leaf_count(uint32_t link) { return (link & 15) + 1; }

/* The boxes of unused children are inside out. */
typedef struct {
    float planes[3][2][BN_NODE_BOXES]; /* For each axis, the low sides and the high. */
    uint32_t links[BN_NODE_BOXES];
} bn_box_node;

typedef struct {
    uint32_t mesh, triangle;
} bn_triangle_id;

typedef struct bn_box_tree bn_box_tree;

typedef struct {
    const bn_box_tree *prototype; /* Of triangles. */
    uint32_t mesh;                /* Stands in for that of the prototype's triangles. */
    double inverse[3][3], translation[3];
} bn_tree_instance;

struct bn_box_tree {
    bn_box_node *nodes; /* The first is the root. NULL if the tree is empty. */
    bn_mesh_box box;
    /* Nine floats an item. A leaf has the x of all its first corners, then their y, and so on. */
    float *corners;
    bn_triangle_id *ids;
    bn_tree_instance *instances; /* In place of those two. Each is a leaf. */
};

typedef struct {
    struct RTCDeviceTy *device;
    bool hasty; /* Trades speed for a quicker build. */
} bn_tree_options;

/* Builds on up to `threads` threads; what rays find does not depend on them. */
struct RTCDeviceTy *bn_tree_device_create(uint32_t threads, bn_error *err);
struct RTCDeviceTy *bn_tree_device_retain(struct RTCDeviceTy *device);
void bn_tree_device_release(struct RTCDeviceTy *device); /* Accepts NULL. */

/* A mesh as a tree takes it: with a prototype, as an instance, and otherwise as triangles. */
typedef struct {
    const bn_mesh *mesh;
    const bn_box_tree *prototype;
    const double *transform; /* Of an instance: three rows of four, which can be inverted. */
} bn_tree_source;

/* Each takes its kind of source, and calls it by its index. Whether it fails or not, *tree is then
 * for bn_box_tree_clear. */
bool bn_box_tree_of_triangles(bn_box_tree *tree, const bn_tree_source *sources, uint32_t count,
                              bn_tree_options options, bn_error *err);
bool bn_box_tree_of_instances(bn_box_tree *tree, const bn_tree_source *sources, uint32_t count,
                              bn_tree_options options, bn_error *err);
void bn_box_tree_clear(bn_box_tree *tree);
