/* decode.h: images as 8 bits a channel, whatever their file's name says that they are. */
#pragma once

#include "services/importer/raw/recipe.h"
#include "shared/base/error.h"

/* Rows of RGBA from the top, for free(). A zeroed one stands for a missing image. */
typedef struct {
    uint32_t width, height;
    uint8_t (*texels)[4];
} bn_image;

/* In these two, the source has data. Measuring reads only the header. */
bool bn_image_measure(const bn_image_source *source, uint32_t *width, uint32_t *height,
                      bn_error *err);
/* Floats are linear, and become sRGB if they are `color`. False if the image is damaged. */
bool bn_image_decode(const bn_image_source *source, bool color, bn_image *out);

/* An alpha that is 0 all over is only a spare channel. */
bool bn_image_has_alpha(const bn_image *image);
