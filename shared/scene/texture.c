#include "shared/scene/texture.h"

#include <pthread.h>
#include <string.h>

#include "shared/base/color.h"
#include "shared/base/memory.h"

/* A blob is this header, then the levels from the largest down, with nothing between them. */
typedef struct {
    char magic[4];
    uint32_t format, width, height;
} header;

/* The texels of a level that make one texel of the next: two a side, or three at an odd edge. */
typedef struct {
    size_t left, right, top, bottom;
} block;

enum { LINEAR_STEPS = 1 << 14 }; /* Five for each sRGB step in the darkest shades. */

static const char MAGIC[4] = {'B', 'N', 'T', 'X'};

static float linear_of[256];
static uint8_t srgb_of[LINEAR_STEPS + 1];

static void fill_tables(void) {
    for (int i = 0; i < 256; i++) linear_of[i] = bn_srgb_decode((float)i / 255);
    for (int i = 0; i <= LINEAR_STEPS; i++)
        srgb_of[i] = (uint8_t)lrintf(255 * bn_srgb_encode((float)i / LINEAR_STEPS));
}

static uint32_t half(uint32_t side) { return side > 1 ? side / 2 : 1; }

static size_t level_bytes(bn_texel_format format, bn_texture_level level) {
    return (format == BN_TEXELS_FLOAT ? 3 * sizeof(float) : 4) * level.width * level.height;
}

/* Sets all but the texels, and returns the blob's size. */
static size_t lay_out(bn_texel_format format, uint32_t width, uint32_t height, bn_texture *out) {
    *out = (bn_texture){.format = format};
    for (size_t size = sizeof(header);; width = half(width), height = half(height)) {
        bn_texture_level level = out->levels[out->level_count++] =
            (bn_texture_level){width, height};
        size += level_bytes(format, level);
        if (format == BN_TEXELS_FLOAT || (width == 1 && height == 1)) return size;
    }
}

size_t bn_texture_bytes(bn_texel_format format, uint32_t width, uint32_t height) {
    bn_texture layout;
    return lay_out(format, width, height, &layout);
}

/* Weighted by alpha, so that the colour hidden around a cut-out does not bleed into its edge. */
static void average_srgb(bn_texture_level image, block from, uint8_t out[4]) {
    float sum[3] = {0};
    uint32_t alpha = 0, count = 0;
    for (size_t y = from.top; y < from.bottom; y++)
        for (size_t x = from.left; x < from.right; x++, count++) {
            const uint8_t *texel = (const uint8_t *)image.texels + 4 * (y * image.width + x);
            for (int c = 0; c < 3; c++) sum[c] += linear_of[texel[c]] * (float)(texel[3] + 1);
            alpha += texel[3];
        }
    float scale = LINEAR_STEPS / (float)(alpha + count);
    for (int c = 0; c < 3; c++) out[c] = srgb_of[lrintf(sum[c] * scale)];
    out[3] = (uint8_t)(lrintf((float)alpha / (float)count));
}

static void average_linear(bn_texture_level image, block from, uint8_t out[4]) {
    uint32_t sum[4] = {0}, count = 0;
    for (size_t y = from.top; y < from.bottom; y++)
        for (size_t x = from.left; x < from.right; x++, count++)
            for (int c = 0; c < 4; c++)
                sum[c] += ((const uint8_t *)image.texels)[4 * (y * image.width + x) + c];
    float scale = 1 / (float)count;
    for (int c = 0; c < 4; c++) out[c] = (uint8_t)lrintf((float)sum[c] * scale);
}

static bn_vec3 average_float(bn_texture_level image, block from) {
    bn_vec3 sum = {0};
    float count = (float)((from.right - from.left) * (from.bottom - from.top));
    for (size_t y = from.top; y < from.bottom; y++)
        for (size_t x = from.left; x < from.right; x++)
            sum = bn_add(sum, ((const bn_vec3 *)image.texels)[y * image.width + x]);
    return bn_scale(sum, 1 / count);
}

bn_texture_level bn_texture_halve(bn_texel_format format, bn_texture_level image, void *texels) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    bn_texture_level next = {half(image.width), half(image.height), texels};
    for (size_t y = 0, i = 0; y < next.height; y++)
        for (size_t x = 0; x < next.width; x++, i++) {
            block from = {2 * x, x + 1 < next.width ? 2 * x + 2 : image.width, //
                          2 * y, y + 1 < next.height ? 2 * y + 2 : image.height};
            switch (format) {
            case BN_TEXELS_SRGB: average_srgb(image, from, (uint8_t *)texels + 4 * i); break;
            case BN_TEXELS_LINEAR: average_linear(image, from, (uint8_t *)texels + 4 * i); break;
            case BN_TEXELS_FLOAT: ((bn_vec3 *)texels)[i] = average_float(image, from); break;
            }
        }
    return next;
}

bn_bytes bn_texture_pack(bn_texel_format format, bn_texture_level image) {
    header head = {.format = format, .width = image.width, .height = image.height};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    bn_texture layout;
    bn_bytes blob = {.size = lay_out(format, image.width, image.height, &layout)};
    blob.data = bn_resize(NULL, blob.size, 1);
    memcpy(blob.data, &head, sizeof head);

    uint8_t *texels = blob.data + sizeof head;
    memcpy(texels, image.texels, level_bytes(format, image));
    for (uint32_t level = 1; level < layout.level_count; level++) {
        texels += level_bytes(format, image);
        image = bn_texture_halve(format, image, texels);
    }
    return blob;
}

static bool is_light(bn_texture_level image) {
    const float *numbers = image.texels;
    bool ok = true;
    for (size_t i = 0; i < (size_t)3 * image.width * image.height; i++)
        ok &= numbers[i] >= 0 && numbers[i] <= BN_MAX_LIGHT;
    return ok;
}

static bool is_side(uint32_t side) { return side >= 1 && side <= BN_MAX_TEXTURE_SIDE; }

bool bn_texture_open(const uint8_t *data, size_t size, bn_texture *out, bn_error *err) {
    header head = {0};
    if (size >= sizeof head) memcpy(&head, data, sizeof head);
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || head.format > BN_TEXELS_FLOAT ||
        !is_side(head.width) || !is_side(head.height) ||
        lay_out(head.format, head.width, head.height, out) != size)
        return bn_fail(err, "a compiled texture is damaged");

    data += sizeof head;
    for (uint32_t level = 0; level < out->level_count; level++) {
        out->levels[level].texels = data;
        data += level_bytes(out->format, out->levels[level]);
    }
    if (out->format == BN_TEXELS_FLOAT && !is_light(out->levels[0]))
        return bn_fail(err, "a compiled environment map has a pixel that is out of range");
    return true;
}
