#include "shared/render/path/cursor.h"

#include "shared/render/path/camera_rays.h"

enum { MAX_LAYERS = 4096, MAX_MIRRORS = 12 };

/* Behind a hit that has no tie, nothing lies within so many of its margins. */
static const float FREE_MARGINS = 16;
/* A mirror is at most this rough, and reflects at least this much head on. */
static const float MIRROR_ROUGHNESS = 0.1f, MIRROR_REFLECTANCE = 0.2f;

typedef struct {
    const bn_world *world;
    bn_vec3 direction;
} camera_search;

static bool camera_sees(void *context, uint32_t span, const bn_hit *hit) {
    const camera_search *search = context;
    const bn_part *part = &search->world->geometry->parts[hit->part];
    const bn_material *material = bn_world_material(search->world, hit);
    if (material->hidden_from_camera) return false;
    return !material->hides_back || bn_dot(bn_part_front(part, hit), search->direction) <= 0;
}

static bn_boundary meet_glass(bn_ray_cursor *cursor) {
    const bn_surface *surface = &cursor->surface;
    bool unbent = cursor->diffused && bn_material_is_clear(cursor->material, &surface->point);
    if (!cursor->material->solid_glass) return (bn_boundary){.unbent = unbent};
    bn_solid_face face = {cursor->material, surface->back, cursor->layers.touched};
    return bn_media_cross(&cursor->media, face, unbent,
                          -bn_dot(surface->facing, cursor->span.ray.direction), &cursor->beyond);
}

static inline void move_to(bn_ray_cursor *cursor, const bn_world *world, const bn_hit *hit) {
    cursor->hit = *hit;
    cursor->material = bn_world_material(world, hit);
    bn_surface_at(&cursor->surface, world->geometry, &cursor->span.ray, hit,
                  bn_cone_at(cursor->cone, hit->distance).width);
    cursor->surface.margin = bn_max(cursor->surface.margin, cursor->layers.margin);
    bn_boundary boundary = {0};
    if (cursor->material->factors.transmission > 0) boundary = meet_glass(cursor);
    bn_material_bsdf(cursor->material, &cursor->surface, bn_negate(cursor->span.ray.direction),
                     &boundary, &cursor->bsdf);
    if (!cursor->material->casts_no_shadow || !cursor->diffused) return;
    bn_bsdf_make_matte(&cursor->bsdf, bn_splat(0), cursor->surface.normal);
    cursor->bsdf.clear = bn_splat(1);
    cursor->bsdf.openness = 1;
    cursor->beyond = cursor->media;
}

/* `nearest` is the first hit of the span that `filter`, which may be NULL, accepts. */
static inline void arrive(bn_ray_cursor *cursor, const bn_world *world, const bn_span *span,
                          const bn_hit *nearest, const bn_hit_filter *filter) {
    bn_coplanar *layers = &cursor->layers;
    layers->count = layers->next = 0;
    layers->margin = layers->end = 0;
    layers->touched = NULL;
    if (nearest->part == BN_NO_PART) {
        cursor->hit = *nearest;
        return;
    }
    if (nearest->tie_range > 0) {
        bn_coplanar_find(layers, world, span, nearest, filter);
        nearest = &layers->hits[layers->next++];
    }
    move_to(cursor, world, nearest);
}

void bn_cursor_from_camera(bn_ray_cursor *cursor, const bn_world *world, const bn_camera *camera,
                           const bn_span *span, const bn_hit *nearest) {
    cursor->span = *span;
    cursor->from_camera = true;
    cursor->diffused = false;
    cursor->cone = bn_camera_cone(camera);
    cursor->media = BN_IN_AIR;
    cursor->passed = 0;
    camera_search search = {world, span->ray.direction};
    bn_hit_filter filter = {camera_sees, &search};
    bn_hit hit = *nearest;
    if (hit.part != BN_NO_PART && !camera_sees(&search, 0, &hit))
        hit = bn_bvh_nearest(world->geometry->bvh, span, &filter);
    arrive(cursor, world, span, &hit, &filter);
}

void bn_cursor_from_surface(bn_ray_cursor *cursor, const bn_world *world, const bn_ray *ray,
                            const bn_hit *nearest) {
    cursor->span = (bn_span){*ray, 0, INFINITY};
    cursor->from_camera = false;
    cursor->passed = 0;
    arrive(cursor, world, &cursor->span, nearest, NULL);
}

static void search_on(bn_ray_cursor *cursor, const bn_world *world) {
    bn_span rest = cursor->span;
    rest.near = cursor->layers.count > 0
                    ? cursor->layers.end
                    : cursor->hit.distance + FREE_MARGINS * cursor->surface.margin;
    camera_search search = {world, rest.ray.direction};
    bn_hit_filter from_camera = {camera_sees, &search};
    const bn_hit_filter *filter = cursor->from_camera ? &from_camera : NULL;
    bn_hit next = bn_bvh_nearest(world->geometry->bvh, &rest, filter);
    arrive(cursor, world, &rest, &next, filter);
}

void bn_cursor_pass(bn_ray_cursor *cursor, const bn_world *world) {
    if (cursor->material->solid_glass) cursor->media = cursor->beyond;
    if (cursor->layers.next < cursor->layers.count)
        move_to(cursor, world, &cursor->layers.hits[cursor->layers.next++]);
    else
        search_on(cursor, world);
    if (++cursor->passed < MAX_LAYERS) return;
    cursor->bsdf.clear = bn_splat(0);
    cursor->bsdf.openness = 0;
}

void bn_cursor_pass_clear(bn_ray_cursor *cursor, const bn_world *world) {
    while (bn_cursor_found(cursor) && cursor->bsdf.openness > 0.5f) bn_cursor_pass(cursor, world);
}

bn_vec3 bn_cursor_transmittance(const bn_ray_cursor *cursor, float since) {
    float length = bn_max(cursor->hit.distance - since, 0);
    /* A camera may stand in water. A diffused ray that seems to is more likely to have met a pane
     * that is inside out. */
    bool began_inside = cursor->media.count == 0 && cursor->material->solid_glass &&
                        cursor->surface.back && !cursor->diffused;
    if (!began_inside) return bn_media_transmittance(&cursor->media, length);
    return bn_media_transmittance(&(bn_media){{cursor->material}, 1, .stretch = 1}, length);
}

bool bn_cursor_is_mirror(const bn_ray_cursor *cursor) {
    const bn_bsdf *bsdf = &cursor->bsdf;
    if (bsdf->base.alpha > bn_square(MIRROR_ROUGHNESS)) return false;
    return bn_bsdf_is_glass(bsdf) ||
           bn_mean(bsdf->base.f0) > bn_max(bn_mean(bsdf->base.diffuse), MIRROR_REFLECTANCE);
}

static bool mostly_refracts(const bn_bsdf *bsdf) {
    return bn_bsdf_is_glass(bsdf) &&
           bn_glass_reflectance(&bsdf->glass, bn_dot(bsdf->out, bsdf->normal)) < 1;
}

float bn_cursor_look_beyond(bn_ray_cursor *cursor, const bn_world *world) {
    const bn_bsdf *bsdf = &cursor->bsdf;
    float length = 0;
    for (int i = 0; i < MAX_MIRRORS && bn_cursor_is_mirror(cursor); i++) {
        bn_vec3 direction = bn_reflect(bsdf->out, bsdf->normal);
        if (mostly_refracts(bsdf)) {
            direction = bn_glass_refract(&bsdf->glass, bsdf->out, bsdf->normal);
            cursor->media = cursor->beyond;
        }
        bn_span span = {{bn_surface_exit(&cursor->surface, direction), direction}, 0, INFINITY};
        bn_hit hit = bn_bvh_nearest(world->geometry->bvh, &span, NULL);
        cursor->cone = bn_cone_at(cursor->cone, cursor->hit.distance);
        bn_cursor_from_surface(cursor, world, &span.ray, &hit);
        bn_cursor_pass_clear(cursor, world);
        if (!bn_cursor_found(cursor)) return INFINITY;
        length += cursor->hit.distance;
    }
    return length;
}
