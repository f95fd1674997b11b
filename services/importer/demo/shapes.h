/* shapes.h: the few shapes that the demo is furnished with. Lengths are in metres. */
#pragma once

#include "services/importer/raw/raw_scene.h"

/* Adds shapes to a raw scene, all in one frame, as parts of its latest object. A failure stays in
 * *err and clears `ok`. */
typedef struct {
    bn_raw_scene *raw;
    bn_affine frame;
    bool ok;
    bn_error *err;
} bn_shape_builder;

/* Leans back about X, then turns anticlockwise about Y, then moves. */
bn_affine bn_pose(bn_vec3 position, float turn_deg, float lean_deg);

/* The rectangle from `corner` along `across` and `up`, facing their cross product, with a whole
 * texture on it. */
void bn_shape_sheet(bn_shape_builder *builder, uint32_t material, bn_vec3 corner, bn_vec3 across,
                    bn_vec3 up);
/* A box whose edges are rounded to `radius`, which is above 0. */
void bn_shape_box(bn_shape_builder *builder, uint32_t material, bn_vec3 low, bn_vec3 high,
                  float radius);
/* Turns an outline of (radius, height) about the vertical through `base`. It runs upwards on the
 * outside, and a point that is given twice is a sharp edge. */
void bn_shape_turned(bn_shape_builder *builder, uint32_t material, bn_vec3 base,
                     const bn_vec2 *outline, size_t count);
void bn_shape_rod(bn_shape_builder *builder, uint32_t material, bn_vec3 base, float radius,
                  float height);
void bn_shape_ball(bn_shape_builder *builder, uint32_t material, bn_vec3 centre, float radius);
/* A leaf that rises from the origin and arches over towards +Z. */
void bn_shape_leaf(bn_shape_builder *builder, uint32_t material, float length, float width);
/* A hanging cloth with folds, from the origin along +Z. */
void bn_shape_curtain(bn_shape_builder *builder, uint32_t material, float width, float height);
