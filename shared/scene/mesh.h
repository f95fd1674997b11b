/* mesh.h: triangles with one material, and their form as a blob. */
#pragma once

#include "shared/base/file.h"
#include "shared/base/vec.h"

/* The largest magnitudes in a compiled scene. A position obeys it in the mesh and in the world. */
#define BN_MAX_COORDINATE 1e10f
#define BN_MAX_UV 1e6f

typedef struct {
    bn_vec3 direction;
    float sign; /* bitangent = sign * cross(normal, direction), as in glTF. */
} bn_tangent;

typedef struct {
    uint16_t r, g, b, a; /* Linear; 65535 is 1. */
} bn_vertex_color;

/* Borrows its arrays. All but the first two may be NULL; without normals it is shaded flat. */
typedef struct {
    uint32_t vertex_count, triangle_count;
    const bn_vec3 *positions;
    const uint32_t *indices; /* Three a triangle, anticlockwise from the front. */
    const bn_vec3 *normals;
    const bn_tangent *tangents;
    const bn_vec2 *uvs[2];
    const bn_vertex_color *colors;
} bn_mesh;

bn_bytes bn_mesh_pack(const bn_mesh *mesh);
/* Points *out into `data`, after checking its sizes and indices, that its numbers are in range,
 * and that its normals and tangents are unit vectors. */
bool bn_mesh_open(const uint8_t *data, size_t size, bn_mesh *out, bn_error *err);

typedef struct {
    bn_vec3 low, high;
} bn_mesh_box;

bn_mesh_box bn_mesh_bounds(const bn_mesh *mesh);
