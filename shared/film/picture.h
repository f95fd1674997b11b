/* picture.h: finished images. Rows run from the top. A zeroed one is empty and valid. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Linear values, a plane for each of red, green and blue. */
typedef struct {
    uint32_t width, height;
    float *rgb[3];
    /* The share of each pixel that shows an unlit surface, whose `rgb` is a colour rather than
     * light. NULL if there is none. */
    float *unlit;
} bn_picture;

/* sRGB, four bytes a pixel: red, green, blue and one unused. */
typedef struct {
    uint32_t width, height;
    uint8_t *rgbx;
} bn_bitmap;

/* These keep the memory when the size is the same. The contents are undefined. */
void bn_picture_resize(bn_picture *picture, uint32_t width, uint32_t height);
void bn_bitmap_resize(bn_bitmap *bitmap, uint32_t width, uint32_t height);
/* Allocates or frees `unlit`. */
void bn_picture_set_unlit(bn_picture *picture, bool present);
void bn_picture_free(bn_picture *picture);
void bn_bitmap_free(bn_bitmap *bitmap);
