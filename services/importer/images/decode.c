#include "services/importer/images/decode.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include "services/importer/images/exr.h"
#include "services/importer/images/tiff.h"
#include "services/importer/input/options.h"
#include "shared/base/color.h"
#include "shared/base/memory.h"

static bool has_mark(const bn_image_source *source, size_t at, const char *mark) {
    return source->size >= at + strlen(mark) && memcmp(source->data + at, mark, strlen(mark)) == 0;
}

static bool is_webp(const bn_image_source *source) {
    return WebPGetInfo(source->data, source->size, NULL, NULL);
}

static bool is_tiff(const bn_image_source *source) {
    return has_mark(source, 0, "II*") || has_mark(source, 0, "II+") ||
           (has_mark(source, 0, "MM") && (has_mark(source, 3, "*") || has_mark(source, 3, "+")));
}

static bool is_exr(const bn_image_source *source) { return has_mark(source, 0, "v/1\1"); }

static bool refuse_format(const bn_image_source *source, bn_error *err) {
    static const struct {
        size_t at;
        const char *mark, *name;
    } OTHERS[] = {{1, "KTX", "KTX"},
                  {0, "DDS ", "DDS"},
                  {4, "ftypavi", "AVIF"},
                  {4, "ftyphei", "HEIC"},
                  {4, "jP  ", "JPEG 2000"}};
    for (size_t i = 0; i < BN_COUNT(OTHERS); i++)
        if (has_mark(source, OTHERS[i].at, OTHERS[i].mark))
            return bn_fail(err, "Bounce does not read %s images; save it as PNG or JPEG",
                           OTHERS[i].name);
    return bn_fail(err, "it is not PNG, JPEG, WebP, TIFF, BMP, TGA, GIF, PSD or EXR");
}

static bool measure_jpeg(const bn_image_source *source, int *width, int *height) {
    tjhandle decoder = has_mark(source, 0, "\xFF\xD8") ? tjInitDecompress() : NULL;
    bool ok = decoder && tjDecompressHeader3(decoder, source->data, source->size, width, height,
                                             &(int){0}, &(int){0}) == 0;
    if (decoder) tjDestroy(decoder);
    return ok;
}

bool bn_image_measure(const bn_image_source *source, uint32_t *width, uint32_t *height,
                      bn_error *err) {
    if (!source->width && is_tiff(source))
        return bn_tiff_read(source->data, source->size, width, height, NULL, err);
    if (!source->width && is_exr(source)) {
        bn_float_image header = {0};
        if (!bn_exr_read_header(source->data, source->size, &header, err)) return false;
        *width = header.width;
        *height = header.height;
        return true;
    }
    int x = (int)source->width, y = (int)source->height;
    bool known = x > 0 || WebPGetInfo(source->data, source->size, &x, &y) ||
                 measure_jpeg(source, &x, &y) ||
                 (source->size <= INT_MAX &&
                  stbi_info_from_memory(source->data, (int)source->size, &x, &y, NULL));
    if (!known || x <= 0 || y == 0) return refuse_format(source, err);
    *width = (uint32_t)x;
    *height = (uint32_t)llabs(y); /* A BMP that runs from the top has a negative one. */
    return true;
}

static bool decode_exr(const bn_image_source *source, bool color, bn_image *image) {
    size_t count = (size_t)image->width * image->height;
    bn_float_image floats = {.rgb = bn_alloc(count, 3 * sizeof(float))};
    bool ok = bn_exr_read(source->data, source->size, &floats, &(bn_error){0});
    for (size_t i = 0; ok && i < 4 * count; i++) {
        float value = i % 4 == 3 ? 1 : bn_clamp(floats.rgb[i / 4 * 3 + i % 4], 0, 1);
        image->texels[i / 4][i % 4] =
            (uint8_t)lrintf(255 * (color ? bn_srgb_encode(value) : value));
    }
    free(floats.rgb);
    return ok;
}

/* Several times as fast as stb, which is left with the JPEGs that this declines, such as CMYK. */
static bool decode_jpeg(const bn_image_source *source, bn_image *image) {
    tjhandle decoder = tjInitDecompress();
    int width = 0, height = 0, subsampling = 0, colors = 0;
    bool ok = decoder &&
              tjDecompressHeader3(decoder, source->data, source->size, &width, &height,
                                  &subsampling, &colors) == 0 &&
              (uint32_t)width == image->width && (uint32_t)height == image->height &&
              tjDecompress2(decoder, source->data, source->size, *image->texels, width, 0, height,
                            TJPF_RGBA, 0) == 0;
    if (decoder) tjDestroy(decoder);
    return ok;
}

static bool decode_other(const bn_image_source *source, bn_image *image) {
    int width = 0, height = 0;
    free(image->texels);
    image->texels = (uint8_t(*)[4])stbi_load_from_memory(source->data, (int)source->size, &width,
                                                         &height, NULL, 4);
    return image->texels && (uint32_t)width == image->width && (uint32_t)height == image->height;
}

bool bn_image_decode(const bn_image_source *source, bool color, bn_image *out) {
    bn_image image = {0};
    bn_error ignored;
    if (!bn_image_measure(source, &image.width, &image.height, &ignored)) return false;
    size_t row_bytes = 4 * (size_t)image.width, bytes = row_bytes * image.height;
    image.texels = bn_resize(NULL, bytes, 1);
    bool ok = true;
    if (source->width)
        memcpy(image.texels, source->data, bytes);
    else if (is_tiff(source))
        ok = bn_tiff_read(source->data, source->size, &image.width, &image.height, image.texels,
                          &ignored);
    else if (is_exr(source))
        ok = decode_exr(source, color, &image);
    else if (is_webp(source))
        ok = WebPDecodeRGBAInto(source->data, source->size, *image.texels, bytes, (int)row_bytes);
    else
        ok = decode_jpeg(source, &image) || decode_other(source, &image);
    if (!ok) bn_exit_if_out_of_memory();
    if (ok)
        *out = image;
    else
        free(image.texels);
    return ok;
}

bool bn_image_has_alpha(const bn_image *image) {
    uint8_t all = 255, any = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        all &= image->texels[i][3];
        any |= image->texels[i][3];
    }
    return all != 255 && any != 0;
}
