/* float_image.h: an image of light, as its file stores it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t width, height;
    float *rgb; /* Three a pixel, in rows from the top. */

    float nits;            /* Of a value of 1. 0 if the file does not say. */
    float primaries[4][2]; /* The x and y of red, green, blue and white. Zeros mean Rec.709. */
} bn_float_image;

/* Takes its values to Rec.709, with its white as white, and to nits if it has them. */
void bn_float_image_standardize(bn_float_image *image);
