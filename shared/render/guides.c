/* The rays that ask what is there rather than how it is lit: guides, and picking. */
#include <stdlib.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/film/planes.h"
#include "shared/render/edges.h"
#include "shared/render/path/batch.h"
#include "shared/render/path/camera_rays.h"
#include "shared/render/prepared_parts.h"
#include "shared/render/trace.h"

typedef struct {
    const bn_world *world;
    const atomic_bool *cancel;
    bn_guides *guides;
    bn_edge_clues *clues;
} guide_work;

/* The BSDF's normal is turned towards the viewer only if it is not matte. */
static bn_vec3 visible_normal(const bn_ray_cursor *cursor) {
    bool away = bn_dot(cursor->bsdf.normal, cursor->span.ray.direction) > 0;
    return away ? cursor->surface.facing : cursor->bsdf.normal;
}

/* `row` may lie just outside the guides, whose edges also depend on the rows around them. */
static void fill_pixel(const guide_work *work, uint32_t x, int32_t row, const bn_span *span,
                       const bn_hit *hit) {
    bn_guides *guides = work->guides;
    bn_ray_cursor cursor;
    bn_cursor_from_camera(&cursor, work->world, &guides->camera, span, hit);
    bn_cursor_pass_clear(&cursor, work->world);
    bool found = bn_cursor_found(&cursor), inside = (uint32_t)row < guides->camera.height;
    size_t pixel = (size_t)row * guides->camera.width + x;
    float depth = found ? cursor.hit.distance : 0;
    if (inside) {
        guides->depth[pixel] = depth;
        guides->roughness[pixel] = found ? sqrtf(cursor.bsdf.base.alpha) : 0;
        bn_planes_set(guides->position, pixel, found ? cursor.surface.position : bn_splat(0));
        bn_planes_set(guides->normal, pixel, found ? visible_normal(&cursor) : bn_splat(0));
    }
    bn_edge_clues *clues = &work->clues[(size_t)(row + 1) * guides->camera.width + x];
    *clues = (bn_edge_clues){.shines = !found || cursor.material->emits};
    if (found) {
        clues->materials = cursor.surface.point.part->material + 1;
        clues->nearness = 1 / depth;
        depth += bn_cursor_look_beyond(&cursor, work->world);
    }
    found = bn_cursor_found(&cursor);
    if (found) {
        clues->materials ^= (cursor.surface.point.part->material + 1) << 16;
        clues->normal = cursor.surface.normal;
    }
    if (!inside) return;
    guides->beyond_depth[pixel] = found ? depth : 0;
    bn_planes_set(guides->beyond_normal, pixel, found ? visible_normal(&cursor) : bn_splat(0));
}

/* The first task and the last are the rows above and below. */
static void trace_centres(void *context, size_t index, uint32_t thread) {
    const guide_work *work = context;
    const bn_camera *camera = &work->guides->camera;
    int32_t row = (int32_t)index - 1;
    for (uint32_t left = 0; left < camera->width && !bn_cancelled(work->cancel);
         left += BN_BATCH_SAMPLES) {
        bn_span spans[BN_BATCH_SAMPLES];
        bn_hit hits[BN_BATCH_SAMPLES];
        uint32_t count = 0;
        for (; count < BN_BATCH_SAMPLES && left + count < camera->width; count++)
            spans[count] =
                bn_camera_span(camera, (bn_vec2){(float)(left + count) + 0.5f, (float)row + 0.5f});
        bn_bvh_find_nearest(work->world->geometry->bvh, spans, count, NULL, hits);
        bn_surfaces_prefetch(work->world->geometry, hits, count);
        for (uint32_t i = 0; i < count; i++) fill_pixel(work, left + i, row, &spans[i], &hits[i]);
    }
}

bool bn_trace_guide_rows(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                         const atomic_bool *cancel, bn_guides *guides) {
    size_t pixels = (size_t)guides->camera.width * (guides->camera.height + 2);
    guide_work work = {&prepared->world, cancel, guides,
                       bn_resize(NULL, pixels, sizeof(bn_edge_clues))};
    bn_pool_run(pool, guides->camera.height + 2, trace_centres, &work);
    if (!bn_cancelled(cancel))
        bn_trace_edges(&prepared->world, pool, spec, work.clues, cancel, guides);
    free(work.clues);
    return !bn_cancelled(cancel);
}

bool bn_trace_guides(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                     const atomic_bool *cancel, bn_guides *guides) {
    guides->camera = bn_camera_make(spec->camera, &prepared->world.geometry->origin,
                                    guides->camera.width, guides->camera.height);
    return bn_trace_guide_rows(prepared, pool, spec, cancel, guides);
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
    const Bn__Instance *instance = bn_prepared_scene_manifest(prepared)->instances[cursor.hit.part];
    *out = (bn_pick){cursor.surface.position, visible_normal(&cursor), instance->material,
                     instance->object};
    return true;
}
