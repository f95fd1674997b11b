#include "shared/film/guides.h"

#include <stdlib.h>
#include <string.h>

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
    guides->edges = bn_alloc(height, sizeof *guides->edges);
    return guides;
}

bn_guides bn_guides_rows(const bn_guides *guides, uint32_t first, uint32_t end) {
    bn_guides view = *guides;
    size_t offset = (size_t)first * guides->camera.width;
    view.camera = bn_camera_rows(&guides->camera, first, end - first);
    view.depth += offset;
    view.roughness += offset;
    view.beyond_depth += offset;
    for (size_t axis = 0; axis < 3; axis++) {
        view.position[axis] += offset;
        view.normal[axis] += offset;
        view.beyond_normal[axis] += offset;
    }
    view.edges += first;
    return view;
}

void bn_guides_move_up(bn_guides *guides, uint32_t first, uint32_t rows) {
    size_t width = guides->camera.width, stride = bn_planes_stride(width * guides->camera.height);
    for (float *plane = guides->depth; plane < guides->depth + BN_GUIDE_PLANES * stride;
         plane += stride)
        memmove(plane, plane + first * width, rows * width * sizeof *plane);
    for (uint32_t y = 0; y < rows; y++) {
        bn_edge_row old = guides->edges[y];
        guides->edges[y] = guides->edges[first + y];
        guides->edges[first + y] = old;
    }
}

void bn_guides_destroy(bn_guides *guides) {
    if (!guides) return;
    for (uint32_t y = 0; y < guides->camera.height; y++) {
        free(guides->edges[y].edges);
        free(guides->edges[y].more_emission);
    }
    free(guides->edges);
    free(guides->depth);
    free(guides);
}
