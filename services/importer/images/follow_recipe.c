#include "services/importer/images/follow_recipe.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/vec.h"
#include "shared/scene/texture.h"

enum { RED, GREEN, BLUE, ALPHA };

/* A height map's whole range stands for this share of its width. */
static const float BUMP_DEPTH = 1.0f / 128;

static size_t texel_count(const bn_image *image) { return (size_t)image->width * image->height; }

static bn_image plain_image(bn_recipe_kind kind) {
    static const uint8_t WHITE[4] = {255, 255, 255, 255}, BLACK[4] = {0, 0, 0, 255};
    static const uint8_t FLAT[4] = {128, 128, 255, 255}, ROUGH_PAINT[4] = {255, 255, 0, 255};
    const uint8_t *texel = WHITE;
    if (kind == BN_RECIPE_EMISSION) texel = BLACK;
    if (kind == BN_RECIPE_NORMAL || kind == BN_RECIPE_BUMP) texel = FLAT;
    if (kind == BN_RECIPE_METAL_ROUGH) texel = ROUGH_PAINT;
    bn_image image = {1, 1, bn_alloc(1, 4)};
    memcpy(image.texels, texel, 4);
    return image;
}

static void fill_channel(bn_image *image, int channel, uint8_t value) {
    for (size_t i = 0; i < texel_count(image); i++) image->texels[i][channel] = value;
}

/* The two may differ in size, or be the same image. */
static void copy_channel(bn_image *to, int to_channel, const bn_image *from, int from_channel) {
    for (size_t y = 0, i = 0; y < to->height; y++) {
        size_t row = y * from->height / to->height * from->width;
        for (size_t x = 0; x < to->width; x++, i++)
            to->texels[i][to_channel] =
                from->texels[row + x * from->width / to->width][from_channel];
    }
}

static void invert_channel(bn_image *image, int channel) {
    for (size_t i = 0; i < texel_count(image); i++) image->texels[i][channel] ^= 255;
}

/* Its normals lean less than 45 degrees on the whole, so blue leads; in heights or a photograph it
 * seldom does. */
static bool is_normal_map(const bn_image *image) {
    const int64_t least_lead = 20;
    int64_t sums[3] = {0}, count = (int64_t)texel_count(image);
    for (int64_t i = 0; i < count; i++)
        for (int c = RED; c <= BLUE; c++) sums[c] += image->texels[i][c];
    return sums[BLUE] > 160 * count && sums[BLUE] - sums[RED] > least_lead * count &&
           sums[BLUE] - sums[GREEN] > least_lead * count;
}

static uint8_t encode_signed(float x) { return (uint8_t)lrintf(127.5f + 127.5f * x); }

static void heights_to_normals(bn_image *image) {
    copy_channel(image, ALPHA, image, GREEN);
    size_t width = image->width, height = image->height;
    float scale = BUMP_DEPTH * (float)width / (2 * 255);
    for (size_t y = 0; y < height; y++) {
        uint8_t(*row)[4] = image->texels + y * width;
        uint8_t(*above)[4] = image->texels + (y + height - 1) % height * width;
        uint8_t(*below)[4] = image->texels + (y + 1) % height * width;
        for (size_t x = 0; x < width; x++) {
            float across = row[(x + width - 1) % width][ALPHA] - row[(x + 1) % width][ALPHA];
            float up = below[x][ALPHA] - above[x][ALPHA];
            bn_vec3 normal = bn_normalize(bn_v3(scale * across, scale * up, 1));
            row[x][RED] = encode_signed(normal.x);
            row[x][GREEN] = encode_signed(normal.y);
            row[x][BLUE] = encode_signed(normal.z);
        }
    }
}

static void gloss_to_roughness(bn_image *image, float factor) {
    for (size_t i = 0; i < texel_count(image); i++)
        image->texels[i][GREEN] = (uint8_t)(255 - lrintf(factor * (float)image->texels[i][ALPHA]));
}

/* For a missing first image. Beside a second one it is white, and as large. */
static bn_image stand_in(bn_recipe_kind kind, const bn_image *second) {
    if (!second->texels) return plain_image(kind);
    bn_image white = {second->width, second->height, bn_resize(NULL, texel_count(second), 4)};
    memset(white.texels, 255, 4 * texel_count(second));
    return white;
}

static void take_alpha(bn_image *image, const bn_image *mask, bool inverted) {
    bool by_grey = !bn_image_has_alpha(mask);
    copy_channel(image, ALPHA, mask, by_grey ? GREEN : ALPHA);
    if (by_grey && inverted) invert_channel(image, ALPHA);
}

static bn_texel_format combine(const bn_recipe *recipe, bn_image *image, const bn_image *second) {
    switch (recipe->kind) {
    case BN_RECIPE_COLOR:
    case BN_RECIPE_EMISSION: fill_channel(image, ALPHA, 255); return BN_TEXELS_SRGB;
    case BN_RECIPE_CUT_OUT:
        if (!bn_image_has_alpha(image)) fill_channel(image, ALPHA, 255);
        return BN_TEXELS_SRGB;
    case BN_RECIPE_COLOR_ALPHA:
        if (second->texels) take_alpha(image, second, recipe->inverted);
        return BN_TEXELS_SRGB;
    case BN_RECIPE_BUMP:
        if (!is_normal_map(image)) heights_to_normals(image);
        break;
    case BN_RECIPE_ROUGH_AND_METAL:
        if (recipe->inverted) invert_channel(image, GREEN);
        fill_channel(image, BLUE, 255);
        if (second->texels) copy_channel(image, BLUE, second, GREEN);
        break;
    case BN_RECIPE_GLOSS: gloss_to_roughness(image, recipe->factor); break;
    default: break;
    }
    return BN_TEXELS_LINEAR;
}

bn_bytes bn_recipe_follow(const bn_recipe *recipe, bn_image images[2], uint32_t max_side) {
    bn_recipe usable = *recipe;
    bn_image image = images[0];
    if (!image.texels) {
        image = stand_in(recipe->kind, &images[1]);
        if (recipe->kind == BN_RECIPE_ROUGH_AND_METAL) usable.inverted = false;
    }
    bn_texel_format format = combine(&usable, &image, &images[1]);
    bn_texture_level level = {image.width, image.height, image.texels};
    while (level.width > max_side || level.height > max_side)
        level = bn_texture_halve(format, level, image.texels);
    bn_bytes blob = bn_texture_pack(format, level);
    free(image.texels);
    free(images[1].texels);
    return blob;
}
