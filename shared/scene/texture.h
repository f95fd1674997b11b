/* texture.h: an image with its mip levels, and their form as a blob. */
#pragma once

#include "shared/base/file.h"

enum { BN_MAX_TEXTURE_LEVELS = 16 };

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

/* Makes the smaller levels, averaging in linear light. */
bn_bytes bn_texture_pack(bn_texel_format format, bn_texture_level image);
/* Points *out into `data`, after checking it. */
bool bn_texture_open(const uint8_t *data, size_t size, bn_texture *out, bn_error *err);
