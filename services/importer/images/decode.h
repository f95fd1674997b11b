/* decode.h: 8-bit images, whatever their file's name says that they are. */
#pragma once

#include <stdbool.h>

#include "services/importer/raw/recipe.h"

#define BN_IMAGE_FORMATS "PNG, JPEG, WebP, BMP, TGA, GIF or PSD"

/* Rows of RGBA from the top, for free(). A zeroed one stands for a missing image. */
typedef struct {
    uint32_t width, height;
    uint8_t (*texels)[4];
} bn_image;

/* In these two, the source has data. Measuring reads only the header. */
bool bn_image_measure(const bn_image_source *source, uint32_t *width, uint32_t *height);
bool bn_image_decode(const bn_image_source *source, bn_image *out);
