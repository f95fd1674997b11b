/* context.h: what the steps of bn_compile share. */
#pragma once

#include "services/importer/compile/extent.h"
#include "services/importer/raw/raw_scene.h"
#include "shared/base/pool.h"
#include "shared/scene/store.h"

typedef struct {
    bn_raw_scene *raw;
    bn_store_batch *store;
    bn_pool *pool;
    bn_affine to_world; /* From the file's units and axes. */
    Bn__Manifest *manifest;
    bn_subject subject; /* In the world. */
} bn_compiling;

/* Hashes the bytes, adds them to `store` unless that is NULL, and frees them. */
bool bn_compile_put(bn_store_batch *store, bn_bytes blob, bn_hash *out, bn_error *err);

/* Stores `count` blobs, made on all threads. Returns references to them, which the raw scene owns.
 * For a blob that is in the store already, a maker gives no bytes, and fills in *stored. */
typedef bn_bytes bn_blob_maker(void *context, size_t index, Bn__BlobRef *stored);
Bn__BlobRef **bn_compile_blobs(bn_compiling *c, size_t count, bn_blob_maker *make, void *context,
                               bn_error *err);

/* Takes a point of the file, or a direction, to the world. */
void bn_compile_move_point(const bn_compiling *c, Bn__Vec3 *point);
void bn_compile_turn_direction(const bn_compiling *c, Bn__Vec3 *direction);

/* The value within its range, or `otherwise` for a NaN. */
static inline float bn_clamp_or(float x, float low, float high, float otherwise) {
    return isnan(x) ? otherwise : bn_clamp(x, low, high);
}

/* Accepts NULL. */
static inline void bn_clamp_rgb(Bn__Rgb *rgb, float high) {
    if (!rgb) return;
    rgb->r = bn_clamp(rgb->r, 0, high);
    rgb->g = bn_clamp(rgb->g, 0, high);
    rgb->b = bn_clamp(rgb->b, 0, high);
}
