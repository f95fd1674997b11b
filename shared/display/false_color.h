/* false_color.h: colours for the passes that are not light. *out already has the picture's size. */
#pragma once

#include "shared/base/vec.h"
#include "shared/display/display.h"

/* The sRGB, from 0 to 255, of a place on the scale from 0 to 1. */
bn_vec3 bn_false_color_ramp(float share);
/* Paints the first plane on a logarithmic scale between two powers of ten, which it returns. */
bn_legend bn_false_color_amounts(bn_pool *pool, const bn_picture *amounts, bn_bitmap *out);
/* Red, green and blue run from -1 to 1 along x, y and z. */
void bn_false_color_normals(bn_pool *pool, const bn_picture *normals, bn_bitmap *out);
/* The same, across the bounds of what is seen. */
void bn_false_color_positions(bn_pool *pool, const bn_picture *positions, bn_bitmap *out);
