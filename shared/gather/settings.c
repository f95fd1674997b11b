/* The gathers' defaults. The distance follows the size of a pixel on what is seen, rather than the
 * scene's bounds, which a ground plane or a far backdrop would stretch. */
#include <stdlib.h>

#include "shared/base/limits.h"
#include "shared/gather/gather.h"

enum { PROBES_A_SIDE = 32 };

typedef struct {
    float radius_px;
    uint32_t samples;
    float distance_in_radii; /* At the median depth. */
    float angle_deg;
} defaults;

static const defaults EXACT = {
    .radius_px = 8, .samples = 128, .distance_in_radii = 2, .angle_deg = 20};
/* Within these wide limits, its network decides. */
static const defaults SMOOTH = {.radius_px = BN_MAX_GATHER_RADIUS_PX,
                                .samples = BN_MAX_SAMPLES,
                                .distance_in_radii = 16,
                                .angle_deg = 90};

static int ascending(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

static float median_depth(const bn_filter_input *input) {
    const bn_camera *camera = &input->guides->camera;
    float depths[PROBES_A_SIDE * PROBES_A_SIDE];
    size_t count = 0;
    for (size_t j = 0; j < PROBES_A_SIDE; j++)
        for (size_t i = 0; i < PROBES_A_SIDE; i++) {
            size_t x = (2 * i + 1) * camera->width / PROBES_A_SIDE / 2;
            size_t y = (2 * j + 1) * camera->height / PROBES_A_SIDE / 2;
            float depth = input->guides->depth[y * camera->width + x];
            if (depth > 0) depths[count++] = depth;
        }
    /* A model too small for the probes is about as far away as its centre. */
    if (count == 0) return bn_max(bn_length(camera->position), input->scene_size);
    qsort(depths, count, sizeof *depths, ascending);
    return depths[count / 2];
}

Bn__Gather bn_gather_resolve(const Bn__Gather *gather, const bn_filter_input *input) {
    Bn__Gather full = *gather;
    const defaults *usual = full.mode == BN__GATHER__MODE__EXACT ? &EXACT : &SMOOTH;
    BN_SET(&full, mode, gather->mode);
    if (!full.has_radius_px) BN_SET(&full, radius_px, usual->radius_px);
    full.radius_px = bn_clamp(full.radius_px, 0, BN_MAX_GATHER_RADIUS_PX);
    if (!full.has_samples) BN_SET(&full, samples, usual->samples);
    if (!full.has_angle_deg) BN_SET(&full, angle_deg, usual->angle_deg);
    if (!full.has_distance) {
        const bn_camera *camera = &input->guides->camera;
        float pixel = camera->pixel_size * (camera->orthographic ? 1 : median_depth(input));
        BN_SET(&full, distance, usual->distance_in_radii * bn_max(full.radius_px, 1) * pixel);
    }
    return full;
}
