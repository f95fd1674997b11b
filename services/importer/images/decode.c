#include "services/importer/images/decode.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include "shared/base/memory.h"

static bool is_webp(const bn_image_source *source) {
    return WebPGetInfo(source->data, source->size, NULL, NULL);
}

bool bn_image_measure(const bn_image_source *source, uint32_t *width, uint32_t *height) {
    int x = (int)source->width, y = (int)source->height;
    bool known = x > 0 || WebPGetInfo(source->data, source->size, &x, &y) ||
                 (source->size <= INT_MAX &&
                  stbi_info_from_memory(source->data, (int)source->size, &x, &y, NULL));
    if (!known || x == 0 || y == 0) return false;
    *width = (uint32_t)llabs(x);
    *height = (uint32_t)llabs(y); /* A BMP that runs from the top has a negative one. */
    return true;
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

bool bn_image_decode(const bn_image_source *source, bn_image *out) {
    bn_image image = {0};
    if (!bn_image_measure(source, &image.width, &image.height)) return false;
    size_t row_bytes = 4 * (size_t)image.width, bytes = row_bytes * image.height;
    image.texels = bn_resize(NULL, bytes, 1);
    bool ok = true;
    if (source->width)
        memcpy(image.texels, source->data, bytes);
    else if (is_webp(source))
        ok = WebPDecodeRGBAInto(source->data, source->size, *image.texels, bytes, (int)row_bytes);
    else
        ok = decode_jpeg(source, &image) || decode_other(source, &image);
    if (ok)
        *out = image;
    else
        free(image.texels);
    return ok;
}
