/* false_color.h: colours for the passes that are not light. *out already has the picture's size. */
#pragma once

#include "shared/base/vec.h"
#include "shared/display/display.h"

/* Colours here are sRGB, from 0 to 255. */
static inline void bn_bitmap_put(bn_bitmap *out, size_t pixel, bn_vec3 srgb) {
    uint8_t *bytes = out->rgbx + 4 * pixel;
    bytes[0] = (uint8_t)(bn_clamp(srgb.x, 0, 255) + 0.5f);
    bytes[1] = (uint8_t)(bn_clamp(srgb.y, 0, 255) + 0.5f);
    bytes[2] = (uint8_t)(bn_clamp(srgb.z, 0, 255) + 0.5f);
    bytes[3] = 255;
}

/* The colour so far along the scale, from 0 to 1. */
bn_vec3 bn_false_color_ramp(float share);
/* Paints the first plane on a logarithmic scale between two powers of ten, which it returns. */
bn_legend bn_false_color_amounts(bn_pool *pool, const bn_picture *amounts, bn_bitmap *out);
/* Red, green and blue run from -1 to 1 along x, y and z. */
void bn_false_color_normals(bn_pool *pool, const bn_picture *normals, bn_bitmap *out);
/* The same, across the bounds of what is seen. */
void bn_false_color_positions(bn_pool *pool, const bn_picture *positions, bn_bitmap *out);
