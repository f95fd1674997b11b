/* texture.h: an image with its mip levels, and their form as a blob. */
#pragma once

#include "shared/base/file.h"

enum { BN_MAX_TEXTURE_LEVELS = 16, BN_MAX_TEXTURE_SIDE = 1 << (BN_MAX_TEXTURE_LEVELS - 1) };

/* The brightest light in a compiled scene, in any unit. The sun has 2e9 nits. */
#define BN_MAX_LIGHT 1e15f

typedef enum {
    BN_TEXELS_SRGB,   /* 4 bytes: sRGB colour and linear, straight alpha. */
    BN_TEXELS_LINEAR, /* 4 bytes, all linear. */
    BN_TEXELS_FLOAT,  /* 3 finite floats, none negative: an environment map. Has one level. */
} bn_texel_format;

/* Rows run from the top. */
typedef struct {
    uint32_t width, height;
    const void *texels;
} bn_texture_level;

/* Borrows its texels. Each level is half the one before, rounded down, and the last is 1 x 1. */
typedef struct {
    bn_texel_format format;
    uint32_t level_count;
    bn_texture_level levels[BN_MAX_TEXTURE_LEVELS];
} bn_texture;

/* The size of the blob for such an image. */
size_t bn_texture_bytes(bn_texel_format format, uint32_t width, uint32_t height);
/* Writes the next smaller level to `texels`, which may be the image's own, and returns it. */
bn_texture_level bn_texture_halve(bn_texel_format format, bn_texture_level image, void *texels);
/* Makes the smaller levels, averaging in linear light. */
bn_bytes bn_texture_pack(bn_texel_format format, bn_texture_level image);
/* Points *out into `data`, after checking it. */
bool bn_texture_open(const uint8_t *data, size_t size, bn_texture *out, bn_error *err);
