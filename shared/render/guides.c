/* The rays that ask what is there rather than how it is lit: guides, and picking. */
#include "shared/base/cancel.h"
#include "shared/render/path/batch.h"
#include "shared/render/path/camera_rays.h"
#include "shared/render/prepared_parts.h"
#include "shared/render/trace.h"

typedef struct {
    const bn_world *world;
    const atomic_bool *cancel;
    bn_guides *guides;
} guide_work;

static void put_vector(float *const planes[3], size_t pixel, bn_vec3 v) {
    planes[0][pixel] = v.x, planes[1][pixel] = v.y, planes[2][pixel] = v.z;
}

/* The BSDF's normal is turned towards the viewer only if it is not matte. */
static bn_vec3 visible_normal(const bn_ray_cursor *cursor) {
    bool away = bn_dot(cursor->bsdf.normal, cursor->span.ray.direction) > 0;
    return away ? cursor->surface.facing : cursor->bsdf.normal;
}

static void fill_pixel(const guide_work *work, size_t pixel, const bn_span *span,
                       const bn_hit *hit) {
    bn_guides *guides = work->guides;
    bn_ray_cursor cursor;
    bn_cursor_from_camera(&cursor, work->world, &guides->camera, span, hit);
    bn_cursor_pass_clear(&cursor, work->world);
    bool found = bn_cursor_found(&cursor);
    float depth = guides->depth[pixel] = found ? cursor.hit.distance : 0;
    guides->roughness[pixel] = found ? sqrtf(cursor.bsdf.base.alpha) : 0;
    put_vector(guides->position, pixel, found ? cursor.surface.position : bn_splat(0));
    put_vector(guides->normal, pixel, found ? visible_normal(&cursor) : bn_splat(0));

    if (found) depth += bn_cursor_look_beyond(&cursor, work->world);
    found = bn_cursor_found(&cursor);
    guides->beyond_depth[pixel] = found ? depth : 0;
    put_vector(guides->beyond_normal, pixel, found ? visible_normal(&cursor) : bn_splat(0));
}

static void trace_row_of_blocks(void *context, size_t row, uint32_t thread) {
    const guide_work *work = context;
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
        bn_bvh_nearest_packet(work->world->geometry->bvh, spans, hits);
        for (uint32_t i = 0; i < BN_PACKET; i++)
            bn_surface_prefetch(work->world->geometry, &hits[i]);
        for (uint32_t i = 0; i < BN_PACKET; i++) {
            uint32_t x = left + i % BN_BLOCK_SIDE, y = top + i / BN_BLOCK_SIDE;
            if (x < camera->width && y < camera->height)
                fill_pixel(work, (size_t)y * camera->width + x, &spans[i], &hits[i]);
        }
    }
}

bool bn_trace_guides(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                     const atomic_bool *cancel, bn_guides *guides) {
    guides->camera = bn_camera_make(spec->camera, &prepared->world.geometry->origin,
                                    guides->camera.width, guides->camera.height);
    bn_pool_run(pool, (guides->camera.height + BN_BLOCK_SIDE - 1) / BN_BLOCK_SIDE,
                trace_row_of_blocks, &(guide_work){&prepared->world, cancel, guides});
    return !bn_cancelled(cancel);
}

bool bn_trace_pick(bn_prepared_scene *prepared, const Bn__RenderSpec *spec, bn_vec2 point,
                   bn_pick *out) {
    uint32_t width = spec->sampling->width, height = spec->sampling->height;
    bn_camera camera =
        bn_camera_make(spec->camera, &prepared->world.geometry->origin, width, height);
    bn_span span =
        bn_camera_span(&camera, (bn_vec2){point.x * (float)width, point.y * (float)height});
    bn_hit hit = bn_bvh_nearest(prepared->world.geometry->bvh, &span, NULL);
    bn_ray_cursor cursor;
    bn_cursor_from_camera(&cursor, &prepared->world, &camera, &span, &hit);
    while (bn_cursor_found(&cursor) && cursor.bsdf.openness > 0 &&
           bn_material_color(cursor.material, &cursor.surface.point).alpha == 0)
        bn_cursor_pass(&cursor, &prepared->world);
    if (!bn_cursor_found(&cursor)) return false;
    *out = (bn_pick){cursor.surface.position, visible_normal(&cursor),
                     cursor.surface.point.part->material};
    return true;
}
