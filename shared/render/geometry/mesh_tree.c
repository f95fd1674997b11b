#include "shared/render/geometry/mesh_tree.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/render/math/directions.h"

static void measure(bn_placed_mesh *placed) {
    const bn_vec3 *at = placed->mesh.positions;
    for (uint32_t i = 0; i < placed->mesh.vertex_count; i++)
        placed->reach = bn_highest(placed->reach, bn_abs(at[i]));
    double twice = 0;
    for (size_t i = 0; i < placed->mesh.triangle_count; i++) {
        const uint32_t *corner = &placed->mesh.indices[3 * i];
        twice += bn_length(
            bn_cross(bn_sub(at[corner[1]], at[corner[0]]), bn_sub(at[corner[2]], at[corner[0]])));
    }
    placed->area = (float)(twice / 2);
}

static void copy_positions(bn_placed_mesh *placed) {
    placed->positions = bn_alloc(placed->mesh.vertex_count, sizeof(bn_vec3));
    for (uint32_t i = 0; i < placed->mesh.vertex_count; i++)
        placed->positions[i] = bn_transformed(placed->key.transform, placed->mesh.positions[i]);
    placed->mesh.positions = placed->positions;
    measure(placed);
}

static void measure_instance(bn_placed_mesh *placed) {
    const bn_placed_mesh *original = placed->prototype->meshes[0];
    double sizes[12], squares = 0;
    for (int i = 0; i < 12; i++) {
        sizes[i] = fabs(placed->key.transform[i]);
        if (i % 4 != 3) squares += sizes[i] * sizes[i];
    }
    placed->reach = bn_transformed(sizes, original->reach);
    placed->area = (float)(original->area * squares / 3);
}

static bn_placed_mesh *create_unplaced(bn_blob *blob, const bn_mesh *mesh) {
    bn_placed_mesh *placed = bn_alloc(1, sizeof *placed);
    placed->references = 1;
    placed->blob = bn_blob_retain(blob);
    placed->mesh = *mesh;
    return placed;
}

bn_placed_mesh *bn_placed_mesh_create(const bn_placement_key *key, bn_blob *blob,
                                      const bn_mesh *mesh, bn_mesh_tree *prototype) {
    bn_placed_mesh *placed = create_unplaced(blob, mesh);
    placed->key = *key;
    if (prototype) {
        placed->prototype = bn_mesh_tree_retain(prototype);
        measure_instance(placed);
    } else {
        copy_positions(placed);
    }
    return placed;
}

bn_placed_mesh *bn_placed_mesh_retain(bn_placed_mesh *placed) {
    atomic_fetch_add(&placed->references, 1);
    return placed;
}

void bn_placed_mesh_release(bn_placed_mesh *placed) {
    if (!placed || atomic_fetch_sub(&placed->references, 1) > 1) return;
    bn_mesh_tree_release(placed->prototype);
    bn_blob_release(placed->blob);
    free(placed->positions);
    free(placed);
}

bn_mesh_tree *bn_mesh_tree_create(bn_placed_mesh *const *meshes, uint32_t count,
                                  bn_tree_options options, bn_error *err) {
    bn_mesh_tree *tree = bn_alloc(1, sizeof *tree);
    *tree = (bn_mesh_tree){
        .references = 1, .meshes = bn_alloc(count, sizeof(bn_placed_mesh *)), .count = count};
    bn_tree_source *sources = bn_alloc(count, sizeof *sources);
    for (uint32_t i = 0; i < count; i++) {
        tree->meshes[i] = bn_placed_mesh_retain(meshes[i]);
        tree->size += bn_placed_mesh_size(meshes[i]);
        const bn_mesh_tree *prototype = meshes[i]->prototype;
        sources[i] = (bn_tree_source){&meshes[i]->mesh, prototype ? &prototype->triangles : NULL,
                                      meshes[i]->key.transform};
    }
    bool ok = bn_box_tree_of_triangles(&tree->triangles, sources, count, options, err) &&
              bn_box_tree_of_instances(&tree->instances, sources, count, options, err);
    free(sources);
    if (ok) return tree;
    bn_mesh_tree_release(tree);
    return NULL;
}

bn_mesh_tree *bn_mesh_tree_create_prototype(bn_blob *blob, const bn_mesh *mesh,
                                            bn_tree_options options, bn_error *err) {
    bn_placed_mesh *original = create_unplaced(blob, mesh);
    measure(original);
    bn_mesh_tree *tree = bn_mesh_tree_create(&original, 1, options, err);
    bn_placed_mesh_release(original);
    return tree;
}

bn_mesh_tree *bn_mesh_tree_retain(bn_mesh_tree *tree) {
    atomic_fetch_add(&tree->references, 1);
    return tree;
}

void bn_mesh_tree_release(bn_mesh_tree *tree) {
    if (!tree || atomic_fetch_sub(&tree->references, 1) > 1) return;
    bn_box_tree_clear(&tree->triangles);
    bn_box_tree_clear(&tree->instances);
    for (uint32_t i = 0; i < tree->count; i++) bn_placed_mesh_release(tree->meshes[i]);
    free(tree->meshes);
    free(tree);
}
