/* raw_mesh.h: a mesh that can still be changed. It owns its arrays. */
#pragma once

#include "services/importer/raw/affine.h"
#include "shared/scene/blob.h"
#include "shared/scene/mesh.h"

enum { BN_RAW_MESH_ATTRIBUTES = 6 };

/* A mesh that is in the store already. */
typedef struct {
    bn_hash hash;
    uint64_t size;
    uint32_t triangle_count;
} bn_compiled_mesh;

/* As bn_mesh, but until it is cleaned any index or number may be wrong. */
typedef struct {
    uint32_t vertex_count, triangle_count;
    uint32_t *indices;
    union {
        struct {
            bn_vec3 *positions, *normals;
            bn_tangent *tangents;
            bn_vec2 *uvs[2];
            bn_vertex_color *colors;
        };
        void *attributes[BN_RAW_MESH_ATTRIBUTES];
    };
    bool needs_welding; /* Triangles that meet have copies of their vertices. */
    bn_point origin;    /* What was taken off the positions, so that floats could hold them. */
    float uv_length; /* Once it is cleaned: what a unit of its first UVs spans; 0 if that varies. */
    bn_mesh_box box; /* Once it is cleaned. */
    bn_compiled_mesh *compiled; /* Borrowed. If it is set, the rest is only a box around that. */
} bn_raw_mesh;

void bn_raw_mesh_free(bn_raw_mesh *geometry);
bn_mesh bn_raw_mesh_view(const bn_raw_mesh *geometry);
bn_vertex_color bn_vertex_color_of(bn_vec3 linear, float alpha);

/* The rest need indices that are in range. */

/* Points to the triangle's front, with twice its area as length. */
bn_point bn_raw_mesh_area_vector(const bn_raw_mesh *geometry, size_t triangle);
/* Replaces the vertices by the `count` that `sources` lists. The indices are left to the caller. */
void bn_raw_mesh_gather(bn_raw_mesh *geometry, const uint32_t *sources, uint32_t count);
/* Drops unused vertices and, if it needs welding, merges equal ones. */
void bn_raw_mesh_compact(bn_raw_mesh *geometry);
