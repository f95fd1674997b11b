#include "shared/render/geometry/box_tree.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "shared/base/memory.h"
#include "shared/render/math/directions.h"

enum { MAX_ITEMS = 1 << 27, HASTY_WIDTH = 8 };

/* Of its size. A ray's test against a triangle errs by less, so none slips past a box. */
static const float BOX_PADDING = 0x1p-21f;

static bool explain(enum RTCError error, bn_error *err) {
    if (error == RTC_ERROR_NONE) return true;
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return bn_fail(err, "not enough memory to trace this scene: raise the memory limit");
    if (error == RTC_ERROR_UNSUPPORTED_CPU)
        return bn_fail(err, "Embree does not support this processor");
    return bn_fail(err, "Embree failed with error %d", (int)error);
}

RTCDevice bn_tree_device_create(uint32_t threads, bn_error *err) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", threads);
    RTCDevice device = rtcNewDevice(settings);
    if (!device) explain(rtcGetDeviceError(NULL), err);
    return device;
}

RTCDevice bn_tree_device_retain(RTCDevice device) {
    rtcRetainDevice(device);
    return device;
}

void bn_tree_device_release(RTCDevice device) {
    if (device) rtcReleaseDevice(device);
}

/* A node or a leaf as Embree's threads make it, in their own memory. */
typedef struct branch {
    uint32_t leaf; /* Its link, or 0 for a node. */
    uint32_t count;
    struct {
        const struct branch *branch;
        bn_mesh_box box;
    } children[];
} branch;

typedef struct {
    bn_box_tree *tree;
    const bn_tree_source *sources;
    struct RTCBuildPrimitive *items;
    size_t item_count;
    atomic_uint placed_items, nodes;
    atomic_uint calls;
} builder;

/* Orders the callbacks where ThreadSanitizer can see it, as it cannot within Embree. */
static builder *synchronize(void *context) {
    builder *b = context;
    atomic_fetch_add(&b->calls, 1);
    return b;
}

static void *create_node(RTCThreadLocalAllocator memory, unsigned count, void *context) {
    atomic_fetch_add(&synchronize(context)->nodes, 1);
    return rtcThreadLocalAlloc(memory, offsetof(branch, children[count]), _Alignof(branch));
}

static void set_children(void *memory, void **children, unsigned count, void *context) {
    synchronize(context);
    branch *node = memory;
    *node = (branch){.count = count};
    for (unsigned i = 0; i < count; i++) node->children[i].branch = children[i];
    synchronize(context);
}

static void set_boxes(void *memory, const struct RTCBounds **boxes, unsigned count, void *context) {
    synchronize(context);
    branch *node = memory;
    for (unsigned i = 0; i < count; i++)
        node->children[i].box =
            (bn_mesh_box){bn_v3(boxes[i]->lower_x, boxes[i]->lower_y, boxes[i]->lower_z),
                          bn_v3(boxes[i]->upper_x, boxes[i]->upper_y, boxes[i]->upper_z)};
    synchronize(context);
}

static void place_triangles(const builder *b, const struct RTCBuildPrimitive *items, size_t count,
                            size_t first) {
    for (size_t i = 0; i < count; i++) {
        const bn_mesh *mesh = b->sources[items[i].geomID].mesh;
        b->tree->ids[first + i] = (bn_triangle_id){items[i].geomID, items[i].primID};
        float *to = &b->tree->corners[9 * first + i];
        for (size_t corner = 0; corner < 3; corner++, to += 3 * count) {
            bn_vec3 at = mesh->positions[mesh->indices[3 * (size_t)items[i].primID + corner]];
            to[0] = at.x, to[count] = at.y, to[2 * count] = at.z;
        }
    }
}

static bn_tree_instance instance_of(const bn_tree_source *source, uint32_t mesh) {
    const double(*m)[4] = (const double(*)[4])source->transform;
    bn_tree_instance instance = {source->prototype, mesh, {{0}}, {m[0][3], m[1][3], m[2][3]}};
    double cofactors[3][3], determinant = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            cofactors[i][j] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                              m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    for (int j = 0; j < 3; j++) determinant += m[0][j] * cofactors[0][j];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) instance.inverse[i][j] = cofactors[j][i] / determinant;
    return instance;
}

static void *create_leaf(RTCThreadLocalAllocator memory, const struct RTCBuildPrimitive *items,
                         size_t count, void *context) {
    builder *b = synchronize(context);
    uint32_t first = atomic_fetch_add(&b->placed_items, (uint32_t)count);
    if (b->tree->instances)
        b->tree->instances[first] = instance_of(&b->sources[items->geomID], items->geomID);
    else
        place_triangles(b, items, count, first);
    branch *leaf = rtcThreadLocalAlloc(memory, sizeof *leaf, _Alignof(branch));
    *leaf = (branch){BN_LEAF | first << 4 | (uint32_t)(count - 1)};
    synchronize(context);
    return leaf;
}

static bn_box_node *add_node(bn_box_tree *tree, uint32_t *count) {
    bn_box_node *node = &tree->nodes[(*count)++];
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < BN_NODE_BOXES; i++)
            node->planes[axis][0][i] = INFINITY, node->planes[axis][1][i] = -INFINITY;
    return node;
}

static void set_child(bn_box_node *node, size_t i, bn_mesh_box box, uint32_t link) {
    node->planes[0][0][i] = box.low.x, node->planes[0][1][i] = box.high.x;
    node->planes[1][0][i] = box.low.y, node->planes[1][1][i] = box.high.y;
    node->planes[2][0][i] = box.low.z, node->planes[2][1][i] = box.high.z;
    node->links[i] = link;
}

/* Returns its link. NOLINTNEXTLINE(misc-no-recursion): at most BN_MAX_TREE_DEPTH deep. */
static uint32_t lay_out(bn_box_tree *tree, const branch *from, uint32_t *count) {
    if (from->leaf) return from->leaf;
    uint32_t link = *count;
    bn_box_node *node = add_node(tree, count);
    for (uint32_t i = 0; i < from->count; i++)
        set_child(node, i, from->children[i].box, lay_out(tree, from->children[i].branch, count));
    return link;
}

static bool build(builder *b, bn_tree_options options, bn_error *err) {
    bn_box_tree *tree = b->tree;
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = options.hasty ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxBranchingFactor = options.hasty ? HASTY_WIDTH : BN_NODE_BOXES;
    arguments.maxDepth = BN_MAX_TREE_DEPTH;
    arguments.sahBlockSize = tree->instances ? 1 : BN_LEAF_TRIANGLES / 2;
    arguments.minLeafSize = tree->instances ? 1 : BN_LEAF_TRIANGLES / 2;
    arguments.maxLeafSize = tree->instances ? 1 : BN_LEAF_TRIANGLES;
    arguments.bvh = rtcNewBVH(options.device);
    arguments.primitives = b->items;
    arguments.primitiveCount = arguments.primitiveArrayCapacity = b->item_count;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_boxes;
    arguments.createLeaf = create_leaf;
    arguments.userPtr = synchronize(b);
    const branch *root = rtcBuildBVH(&arguments);
    free(synchronize(b)->items);
    bool ok = explain(rtcGetDeviceError(options.device), err);
    if (ok) {
        uint32_t count = 0;
        tree->nodes = bn_alloc_aligned(b->nodes, sizeof *tree->nodes);
        if (root->leaf) set_child(add_node(tree, &count), 0, tree->box, root->leaf);
        lay_out(tree, root, &count);
    }
    rtcReleaseBVH(arguments.bvh);
    return ok;
}

static void include(bn_mesh_box *box, bn_vec3 point) {
    *box = (bn_mesh_box){bn_lowest(box->low, point), bn_highest(box->high, point)};
}

static void add_item(builder *b, bn_mesh_box box, float size, bn_triangle_id id) {
    bn_vec3 padding = bn_splat(BOX_PADDING * size);
    bn_vec3 low = bn_sub(box.low, padding), high = bn_add(box.high, padding);
    if (b->item_count == 0) b->tree->box = box;
    include(&b->tree->box, low);
    include(&b->tree->box, high);
    b->items[b->item_count++] = (struct RTCBuildPrimitive){low.x,  low.y,  low.z,  id.mesh,
                                                           high.x, high.y, high.z, id.triangle};
}

static void add_triangles(builder *b, uint32_t source) {
    const bn_mesh *mesh = b->sources[source].mesh;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * (size_t)i];
        bn_mesh_box box = {mesh->positions[corners[0]], mesh->positions[corners[0]]};
        include(&box, mesh->positions[corners[1]]);
        include(&box, mesh->positions[corners[2]]);
        add_item(b, box, bn_max_component(bn_sub(box.high, box.low)), (bn_triangle_id){source, i});
    }
}

bool bn_box_tree_of_triangles(bn_box_tree *tree, const bn_tree_source *sources, uint32_t count,
                              bn_tree_options options, bn_error *err) {
    *tree = (bn_box_tree){0};
    size_t triangles = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!sources[i].prototype) triangles += sources[i].mesh->triangle_count;
    if (triangles == 0) return true;
    if (triangles >= MAX_ITEMS)
        return bn_fail(err, "the scene has more than %d triangles", MAX_ITEMS - 1);
    /* A vector is read whole, though a leaf may end in it. */
    tree->corners = bn_alloc(9 * triangles + BN_LEAF_TRIANGLES, sizeof *tree->corners);
    tree->ids = bn_alloc(triangles, sizeof *tree->ids);
    builder b = {tree, sources, bn_alloc_aligned(triangles, sizeof *b.items), .nodes = 1};
    for (uint32_t i = 0; i < count; i++)
        if (!sources[i].prototype) add_triangles(&b, i);
    return build(&b, options, err);
}

static void add_instance(builder *b, uint32_t source) {
    bn_mesh_box own = b->sources[source].prototype->box;
    bn_mesh_box box = {bn_splat(INFINITY), bn_splat(-INFINITY)};
    for (int i = 0; i < 8; i++) {
        bn_vec3 corner = bn_v3((i & 1 ? own.high : own.low).x, (i & 2 ? own.high : own.low).y,
                               (i & 4 ? own.high : own.low).z);
        include(&box, bn_transformed(b->sources[source].transform, corner));
    }
    float reach = bn_max_component(bn_highest(bn_abs(box.low), bn_abs(box.high)));
    add_item(b, box, reach, (bn_triangle_id){source, 0});
}

bool bn_box_tree_of_instances(bn_box_tree *tree, const bn_tree_source *sources, uint32_t count,
                              bn_tree_options options, bn_error *err) {
    *tree = (bn_box_tree){0};
    size_t instances = 0;
    for (uint32_t i = 0; i < count; i++)
        instances += sources[i].prototype && sources[i].prototype->nodes;
    if (instances == 0) return true;
    tree->instances = bn_alloc(instances, sizeof *tree->instances);
    builder b = {tree, sources, bn_alloc_aligned(instances, sizeof *b.items), .nodes = 1};
    for (uint32_t i = 0; i < count; i++)
        if (sources[i].prototype && sources[i].prototype->nodes) add_instance(&b, i);
    return build(&b, options, err);
}

void bn_box_tree_clear(bn_box_tree *tree) {
    free(tree->nodes);
    free(tree->corners);
    free(tree->ids);
    free(tree->instances);
}
