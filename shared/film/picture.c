#include "shared/film/picture.h"

#include <stdlib.h>

#include "shared/base/memory.h"

void bn_picture_resize(bn_picture *picture, uint32_t width, uint32_t height) {
    if (picture->rgb[0] && picture->width == width && picture->height == height) return;
    size_t pixels = (size_t)width * height;
    bn_picture_free(picture);
    float *planes = bn_alloc(3 * pixels, sizeof *planes);
    *picture = (bn_picture){width, height, {planes, planes + pixels, planes + 2 * pixels}};
}

void bn_bitmap_resize(bn_bitmap *bitmap, uint32_t width, uint32_t height) {
    if (bitmap->rgbx && bitmap->width == width && bitmap->height == height) return;
    free(bitmap->rgbx);
    *bitmap = (bn_bitmap){width, height, bn_alloc((size_t)width * height, 4)};
}

void bn_picture_set_unlit(bn_picture *picture, bool present) {
    if (present == (picture->unlit != NULL)) return;
    free(picture->unlit);
    picture->unlit =
        present ? bn_alloc((size_t)picture->width * picture->height, sizeof(float)) : NULL;
}

void bn_picture_free(bn_picture *picture) {
    free(picture->unlit);
    free(picture->rgb[0]);
    *picture = (bn_picture){0};
}

void bn_bitmap_free(bn_bitmap *bitmap) {
    free(bitmap->rgbx);
    *bitmap = (bn_bitmap){0};
}
