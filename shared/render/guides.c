/* The rays that ask what is there rather than how it is lit: guides, and picking. */
#include "shared/base/cancel.h"
#include "shared/render/path/batch.h"
#include "shared/render/trace.h"

typedef struct {
    const bn_prepared_scene *prepared;
    const atomic_bool *cancel;
    bn_guides *guides;
} surveying;

static void put_vector(float *const planes[3], size_t pixel, bn_vec3 v) {
    planes[0][pixel] = v.x, planes[1][pixel] = v.y, planes[2][pixel] = v.z;
}

/* The BSDF's normal is turned towards the viewer only if it is not matte. */
static bn_vec3 normal_in_sight(const bn_sight *sight) {
    bool away = bn_dot(sight->bsdf.normal, sight->span.ray.direction) > 0;
    return away ? sight->surface.facing : sight->bsdf.normal;
}

static void fill_pixel(const surveying *work, size_t pixel, const bn_span *span,
                       const bn_hit *hit) {
    bn_guides *guides = work->guides;
    bn_sight sight;
    bn_sight_from_camera(&sight, work->prepared, &guides->camera, span, hit);
    bn_sight_pass_clear(&sight, work->prepared);
    bool found = bn_sight_found(&sight);
    float depth = guides->depth[pixel] = found ? sight.hit.distance : 0;
    guides->roughness[pixel] = found ? sqrtf(sight.bsdf.base.alpha) : 0;
    put_vector(guides->position, pixel, found ? sight.surface.position : bn_splat(0));
    put_vector(guides->normal, pixel, found ? normal_in_sight(&sight) : bn_splat(0));

    if (found) depth += bn_sight_look_beyond(&sight, work->prepared);
    found = bn_sight_found(&sight);
    guides->beyond_depth[pixel] = found ? depth : 0;
    put_vector(guides->beyond_normal, pixel, found ? normal_in_sight(&sight) : bn_splat(0));
}

static void survey_row_of_blocks(void *context, size_t row, uint32_t thread) {
    const surveying *work = context;
    const bn_camera *camera = &work->guides->camera;
    uint32_t top = (uint32_t)row * BN_BLOCK_SIDE;
    for (uint32_t left = 0; left < camera->width; left += BN_BLOCK_SIDE) {
        if (bn_cancelled(work->cancel)) return;
        bn_span spans[BN_PACKET];
        bn_hit hits[BN_PACKET];
        for (uint32_t i = 0; i < BN_PACKET; i++) {
            uint32_t x = left + i % BN_BLOCK_SIDE, y = top + i / BN_BLOCK_SIDE;
            spans[i] = bn_camera_span(camera, (bn_vec2){(float)x + 0.5f, (float)y + 0.5f});
        }
        bn_bvh_nearest_packet(work->prepared->geometry->bvh, spans, hits);
        for (uint32_t i = 0; i < BN_PACKET; i++)
            bn_surface_prefetch(work->prepared->geometry, &hits[i]);
        for (uint32_t i = 0; i < BN_PACKET; i++) {
            uint32_t x = left + i % BN_BLOCK_SIDE, y = top + i / BN_BLOCK_SIDE;
            if (x < camera->width && y < camera->height)
                fill_pixel(work, (size_t)y * camera->width + x, &spans[i], &hits[i]);
        }
    }
}

bool bn_trace_guides(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                     const atomic_bool *cancel, bn_guides *guides) {
    guides->camera = bn_camera_make(spec->camera, &prepared->geometry->origin, guides->camera.width,
                                    guides->camera.height);
    bn_pool_run(pool, (guides->camera.height + BN_BLOCK_SIDE - 1) / BN_BLOCK_SIDE,
                survey_row_of_blocks, &(surveying){prepared, cancel, guides});
    return !bn_cancelled(cancel);
}

bool bn_trace_pick(bn_prepared_scene *prepared, const Bn__RenderSpec *spec, bn_vec2 point,
                   bn_pick *out) {
    uint32_t width = spec->sampling->width, height = spec->sampling->height;
    bn_camera camera = bn_camera_make(spec->camera, &prepared->geometry->origin, width, height);
    bn_span span =
        bn_camera_span(&camera, (bn_vec2){point.x * (float)width, point.y * (float)height});
    bn_hit hit = bn_bvh_nearest(prepared->geometry->bvh, &span, NULL);
    bn_sight sight;
    bn_sight_from_camera(&sight, prepared, &camera, &span, &hit);
    while (bn_sight_found(&sight) && sight.bsdf.openness > 0 &&
           bn_material_color(sight.material, &sight.surface.spot).alpha == 0)
        bn_sight_pass(&sight, prepared);
    if (!bn_sight_found(&sight)) return false;
    *out = (bn_pick){sight.surface.position, normal_in_sight(&sight),
                     sight.surface.spot.part->material};
    return true;
}
