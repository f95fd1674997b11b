#include "shared/film/guides.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/film/planes.h"

bn_guides *bn_guides_create(uint32_t width, uint32_t height) {
    bn_guides *guides = bn_alloc(1, sizeof *guides);
    guides->camera.width = width;
    guides->camera.height = height;
    size_t stride = bn_planes_stride((size_t)width * height);
    float *planes = bn_alloc(BN_GUIDE_PLANES * stride, sizeof *planes);
    guides->depth = planes;
    guides->roughness = planes + stride;
    guides->beyond_depth = planes + 2 * stride;
    for (size_t axis = 0; axis < 3; axis++) {
        guides->position[axis] = planes + (3 + axis) * stride;
        guides->normal[axis] = planes + (6 + axis) * stride;
        guides->beyond_normal[axis] = planes + (9 + axis) * stride;
    }
    return guides;
}

void bn_guides_destroy(bn_guides *guides) {
    if (!guides) return;
    free(guides->depth);
    free(guides);
}
