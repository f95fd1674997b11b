/* The tree of nodes, and which of them the scene shows. */
#include <stdlib.h>

#include "services/importer/gltf/document.h"
#include "shared/base/memory.h"

typedef struct {
    bool has_parent, placed, shown;
} node_state;

static size_t node_at(const json_t *list, size_t i) {
    return bn_gltf_whole(json_array_get(list, i), BN_GLTF_NONE);
}

static bool find_parents(const bn_gltf *gltf, node_state *nodes, bn_error *err) {
    for (size_t parent = 0; parent < bn_gltf_count(gltf, "nodes"); parent++) {
        const json_t *node = bn_gltf_item(gltf, "nodes", parent, err);
        if (!node) return false;
        const json_t *children = json_object_get(node, "children");
        for (size_t i = 0; i < json_array_size(children); i++) {
            size_t child = node_at(children, i);
            if (!bn_gltf_item(gltf, "nodes", child, err)) return false;
            if (nodes[child].has_parent)
                return bn_fail(err, "nodes[%zu] has two parents, or is part of a cycle", child);
            nodes[child].has_parent = true;
        }
    }
    return true;
}

static bn_affine local_transform(const json_t *node) {
    double columns[16];
    if (bn_gltf_numbers(node, "matrix", columns, 16)) return bn_affine_from_columns(columns);
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    bn_gltf_numbers(node, "translation", translation, 3);
    bn_gltf_numbers(node, "rotation", rotation, 4);
    bn_gltf_numbers(node, "scale", scale, 3);
    return bn_affine_compose(translation, rotation, scale);
}

static bool place_tree(bn_gltf *gltf, node_state *nodes, size_t index, const bn_affine *parent,
                       uint32_t depth, bn_error *err) {
    if (!bn_limit_check(gltf->raw->options, BN_LIMIT_NESTING, depth, err)) return false;
    const json_t *node = bn_gltf_item(gltf, "nodes", index, err);
    bn_affine local = local_transform(node);
    gltf->world[index] = bn_affine_multiply(parent, &local);
    nodes[index].placed = true;
    const json_t *children = json_object_get(node, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        if (!place_tree(gltf, nodes, node_at(children, i), &gltf->world[index], depth + 1, err))
            return false;
    return true;
}

/* Every node is placed, since a skin's joints need not be in the scene. */
static bool place_all(bn_gltf *gltf, node_state *nodes, bn_error *err) {
    size_t count = bn_gltf_count(gltf, "nodes");
    for (size_t i = 0; i < count; i++)
        if (!nodes[i].has_parent && !place_tree(gltf, nodes, i, &BN_AFFINE_IDENTITY, 1, err))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!nodes[i].placed) return bn_fail(err, "nodes[%zu] is part of a cycle of nodes", i);
    return true;
}

static bool show_tree(bn_gltf *gltf, node_state *nodes, size_t index, const char *group,
                      bn_error *err) {
    const json_t *node = bn_gltf_item(gltf, "nodes", index, err);
    if (!node) return false;
    const json_t *visibility = bn_gltf_extension(node, "KHR_node_visibility");
    if (nodes[index].shown || json_is_false(json_object_get(visibility, "visible"))) return true;
    nodes[index].shown = true;
    if (!bn_gltf_read_contents(gltf, node, group, &gltf->world[index], err)) return false;
    if (*bn_gltf_text(node, "name")) group = bn_gltf_text(node, "name");
    const json_t *children = json_object_get(node, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        if (!show_tree(gltf, nodes, node_at(children, i), group, err)) return false;
    return true;
}

static bool show_scene(bn_gltf *gltf, node_state *nodes, bn_error *err) {
    size_t scenes = bn_gltf_count(gltf, "scenes"), index = bn_gltf_size(gltf->root, "scene", 0);
    if (scenes == 0) {
        for (size_t i = 0; i < bn_gltf_count(gltf, "nodes"); i++)
            if (!nodes[i].has_parent && !show_tree(gltf, nodes, i, NULL, err)) return false;
        return true;
    }
    const json_t *scene = bn_gltf_item(gltf, "scenes", index, err);
    if (!scene) return false;
    if (scenes > 1)
        bn_raw_note(gltf->raw, "The file has %zu scenes; all but its default one are ignored.",
                    scenes);
    const json_t *roots = json_object_get(scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++)
        if (!show_tree(gltf, nodes, node_at(roots, i), NULL, err)) return false;
    return true;
}

bool bn_gltf_read_nodes(bn_gltf *gltf, bn_error *err) {
    node_state *nodes = bn_alloc(bn_gltf_count(gltf, "nodes"), sizeof *nodes);
    bool ok = find_parents(gltf, nodes, err) && place_all(gltf, nodes, err) &&
              show_scene(gltf, nodes, err);
    free(nodes);
    return ok;
}
