/* recipe.h: how a texture is made from a file's images. Readers only write recipes down, so that
 * the images can be decoded a few at a time, once the memory budget is known. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BN_NO_IMAGE = -1 };

typedef struct {
    const char *name;    /* For notes. Without `data`, it is the file to look for. */
    const uint8_t *data; /* An image file or, given a width, rows of RGBA. */
    size_t size;
    uint32_t width, height;
    uint8_t only_channel; /* 1 to 4 makes it an opaque grey of its red, green, blue or alpha. */
    bool named_by_hash;   /* Then what is made of it can be remembered. */
} bn_image_source;

typedef enum {
    BN_RECIPE_COLOR,       /* sRGB, with its alpha ignored. */
    BN_RECIPE_EMISSION,    /* The same, but black if the image is missing. */
    BN_RECIPE_COLOR_ALPHA, /* sRGB. A second image gives the alpha, by its own or its grey. */
    BN_RECIPE_CUT_OUT, /* sRGB with its own alpha. If it has none, its material is made opaque. */
    BN_RECIPE_DATA,    /* Linear, as it is. */
    BN_RECIPE_NORMAL,
    BN_RECIPE_BUMP,        /* A normal map, or heights to make one from: its colours tell which. */
    BN_RECIPE_METAL_ROUGH, /* glTF's: roughness in green and metal in blue. */
    BN_RECIPE_ROUGH_AND_METAL, /* That, from two grey images. */
    BN_RECIPE_GLOSS,           /* That, from a glossiness of alpha times `factor`. */
} bn_recipe_kind;

typedef struct {
    bn_recipe_kind kind;
    int32_t images[2]; /* Indices of sources, or BN_NO_IMAGE, which counts as white. */
    float factor;
    bool inverted; /* A grey image means the opposite: transparency, or glossiness. */
} bn_recipe;

/* Whether its first image is a colour, and not numbers. */
static inline bool bn_recipe_is_color(bn_recipe_kind kind) { return kind <= BN_RECIPE_CUT_OUT; }
