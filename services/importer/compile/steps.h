/* steps.h: the steps of bn_compile, in their order. Each fills its part of the manifest. */
#pragma once

#include "services/importer/compile/compile.h"
#include "shared/base/pool.h"

typedef struct {
    bn_draft *draft;
    bn_store_batch *store;
    bn_pool *pool;
    bn_affine to_world; /* From the file's units and axes. */
    Bn__Manifest *manifest;
} bn_compiling;

/* Leaves every mesh of the draft valid, or empty. */
void bn_compile_clean_meshes(bn_compiling *c);
/* Marks the materials that paint one side of a face whose other side has a face of its own. */
void bn_compile_find_doubled_faces(bn_compiling *c);
void bn_compile_show_inside_out_meshes(bn_compiling *c);
/* Also the meshes and materials that they use, and the bounds. */
bool bn_compile_instances(bn_compiling *c, bn_error *err);
void bn_compile_materials(bn_compiling *c);
bool bn_compile_textures(bn_compiling *c, bn_error *err);
void bn_compile_lights(bn_compiling *c);
void bn_compile_cameras(bn_compiling *c);

/* Stores `count` blobs, made on all threads. Returns references to them, which the draft owns. */
typedef bn_bytes bn_blob_maker(void *context, size_t index);
Bn__BlobRef **bn_compile_blobs(bn_compiling *c, size_t count, bn_blob_maker *make, void *context,
                               bn_error *err);

/* Takes a point of the file, or a direction, to the world. */
void bn_compile_move_point(const bn_compiling *c, Bn__Vec3 *point);
void bn_compile_turn_direction(const bn_compiling *c, Bn__Vec3 *direction);

/* The value within its range, or `otherwise` for a NaN. */
static inline float bn_tamed(float x, float low, float high, float otherwise) {
    return isnan(x) ? otherwise : bn_clamp(x, low, high);
}

/* Accepts NULL. */
static inline void bn_tame_rgb(Bn__Rgb *rgb, float high) {
    if (!rgb) return;
    rgb->r = bn_clamp(rgb->r, 0, high);
    rgb->g = bn_clamp(rgb->g, 0, high);
    rgb->b = bn_clamp(rgb->b, 0, high);
}
