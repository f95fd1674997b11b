/* faces.h: meshes as all formats but glTF have them: faces of any shape, whose corners each pick a
 * position, a normal, a UV and a colour from lists that several meshes may share. Both structs
 * start zeroed. No index needs checking, or has to be valid before bn_faces_finish. */
#pragma once

#include "services/importer/raw/raw_scene.h"

#define BN_NO_INDEX UINT32_MAX

typedef struct {
    BN_LIST(bn_point) positions;
    BN_LIST(bn_vec3) normals;
    BN_LIST(bn_vec2) uvs; /* With v counted from the bottom of an image. */
    BN_LIST(bn_vertex_color) colors;
    bn_affine *poses; /* NULL, or what a skin does to each position. */

    /* For bn_faces_finish, from its first call on. */
    bn_point origin;
    uint32_t *latest; /* For each position, what was last made of it. */
} bn_vertices;

typedef struct {
    uint32_t position, normal, uv, color;
} bn_corner;

typedef struct {
    uint32_t end; /* In the corners. */
    uint32_t smoothing_group : 31, is_hole : 1;
} bn_ring;

typedef struct {
    BN_LIST(bn_corner) corners;
    BN_LIST(bn_ring) rings;
} bn_faces;

/* An index as a file gives it. */
static inline uint32_t bn_index_of(double number) {
    return number >= 0 && number < BN_NO_INDEX ? (uint32_t)number : BN_NO_INDEX;
}

void bn_vertices_add_srgb(bn_vertices *vertices, bn_vec3 srgb);
void bn_vertices_free(bn_vertices *vertices);

/* Makes a face of the corners appended since the last. Where it has no normals, it is smoothed with
 * its neighbours in the same group, unless that is 0. Fails past the limit on triangles. */
bool bn_faces_end_face(bn_raw_scene *raw, bn_faces *faces, uint32_t smoothing_group, bn_error *err);
/* The same for a hole in the last face. */
bool bn_faces_end_hole(bn_raw_scene *raw, bn_faces *faces, bn_error *err);

/* Adds a mesh, returns its index, and frees the faces. */
uint32_t bn_faces_finish(bn_raw_scene *raw, bn_faces *faces, bn_vertices *vertices);
void bn_faces_free(bn_faces *faces);
