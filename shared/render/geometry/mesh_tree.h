/* mesh_tree.h: box trees, and the placed meshes that they are built over. Both are shared
 * between the geometries of a scene before and after a change, and keep alive all that they point
 * into. Ownership: counted references. Threads:   immutable. Any number may be built at once. */
#pragma once

#include "shared/render/geometry/box_tree.h"
#include "shared/scene/blob.h"

typedef struct bn_mesh_tree bn_mesh_tree;

/* All that decides where a mesh's triangles are. It has no padding, and is compared as bytes. */
typedef struct {
    bn_hash mesh;
    double transform[12]; /* Three rows of four, to local space. */
    uint64_t instanced;   /* 1 if rays are transformed, not a copy of the vertices. */
} bn_placement_key;

typedef struct {
    atomic_uint references;
    bn_placement_key key;
    bn_blob *blob;
    bn_mesh mesh;
    bn_vec3 *positions;      /* Its own copy, in local space. NULL if it is instanced... */
    bn_mesh_tree *prototype; /* ...and then this holds the mesh as it is in its blob. */
    bn_vec3 reach;           /* Bounds the size of its coordinates, and so their rounding errors. */
    float area;              /* Only roughly, for an instance that is stretched. */
} bn_placed_mesh;

struct bn_mesh_tree {
    atomic_uint references;
    bn_box_tree triangles, instances;
    bn_placed_mesh **meshes; /* As those two number them. */
    uint32_t count;
    uint64_t size; /* The sum of their bn_placed_mesh_size. */
};

/* `mesh` points into `blob`. `prototype` is NULL unless the key is instanced. */
bn_placed_mesh *bn_placed_mesh_create(const bn_placement_key *key, bn_blob *blob,
                                      const bn_mesh *mesh, bn_mesh_tree *prototype);
bn_placed_mesh *bn_placed_mesh_retain(bn_placed_mesh *placed);
void bn_placed_mesh_release(bn_placed_mesh *placed); /* Accepts NULL. */
/* How many things it adds to a tree. */
static inline uint64_t bn_placed_mesh_size(const bn_placed_mesh *placed) {
    return placed->prototype ? 1 : placed->mesh.triangle_count;
}

bn_mesh_tree *bn_mesh_tree_create(bn_placed_mesh *const *meshes, uint32_t count,
                                  bn_tree_options options, bn_error *err);
/* A tree of one mesh in its own space. */
bn_mesh_tree *bn_mesh_tree_create_prototype(bn_blob *blob, const bn_mesh *mesh,
                                            bn_tree_options options, bn_error *err);
bn_mesh_tree *bn_mesh_tree_retain(bn_mesh_tree *tree);
void bn_mesh_tree_release(bn_mesh_tree *tree); /* Accepts NULL. */
