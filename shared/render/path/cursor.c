#include "shared/render/path/cursor.h"

#include "shared/render/path/camera_rays.h"

enum { MAX_LAYERS = 128, MAX_MIRRORS = 8 };

/* A mirror is at most this rough, and reflects at least this much head on. */
static const float MIRROR_ROUGHNESS = 0.1f, MIRROR_REFLECTANCE = 0.2f;

/* A search that starts just before a surface, so as to find others that lie in its plane. */
typedef struct {
    const bn_world *world;
    bn_vec3 direction;
    enum { SKIP_NO_BACKS, SKIP_HIDDEN_BACKS, SKIP_ALL_BACKS } backs;
    float passed_until; /* See-through surfaces up to here have been dealt with. */
} onward_search;

static bool counts(void *context, const bn_hit *hit) {
    const onward_search *search = context;
    const bn_part *part = &search->world->geometry->parts[hit->part];
    const bn_material *material = &search->world->materials[part->material];
    bool skips_back = search->backs >= (material->hides_back ? SKIP_HIDDEN_BACKS : SKIP_ALL_BACKS);
    if (skips_back && bn_dot(bn_part_front(part, hit), search->direction) > 0) return false;
    return hit->distance > search->passed_until || !material->see_through;
}

static bn_hit search_from(const bn_ray_cursor *cursor, onward_search search, float near,
                          float far) {
    bn_span span = {cursor->span.ray, bn_max(near, cursor->span.near), far};
    return bn_bvh_nearest(search.world->geometry->bvh, &span, &(bn_hit_filter){counts, &search});
}

static inline void locate(bn_ray_cursor *cursor, const bn_world *world, const bn_hit *hit) {
    cursor->hit = *hit;
    if (!bn_cursor_found(cursor)) return;
    cursor->material = bn_world_material(world, hit);
    bn_surface_at(&cursor->surface, world->geometry, &cursor->span.ray, hit,
                  bn_cone_at(cursor->cone, hit->distance).width);
}

static inline void shade(bn_ray_cursor *cursor) {
    if (!bn_cursor_found(cursor)) return;
    bn_material_bsdf(cursor->material, &cursor->surface, bn_negate(cursor->span.ray.direction),
                     &cursor->bsdf);
}

/* The camera looks on past a hidden back. Otherwise a ray stops there, but prefers a front in the
 * same place: modellers paint the two sides of a wall by doubling its faces. */
static void look_for_front(bn_ray_cursor *cursor, const bn_world *world) {
    bn_vec3 direction = cursor->span.ray.direction;
    float distance = cursor->hit.distance, slack = bn_surface_slack(&cursor->surface, direction);
    bool passes = cursor->from_camera && cursor->material->hides_back;
    onward_search search = {world, direction, passes ? SKIP_HIDDEN_BACKS : SKIP_ALL_BACKS, -1};
    bn_hit front =
        search_from(cursor, search, distance - slack, passes ? cursor->span.far : distance + slack);
    if (passes || front.part != BN_NO_PART) locate(cursor, world, &front);
}

static inline void start(bn_ray_cursor *cursor, const bn_world *world, const bn_hit *nearest) {
    cursor->passed = 0;
    locate(cursor, world, nearest);
    if (bn_cursor_found(cursor) && cursor->surface.back &&
        (cursor->material->hides_back || cursor->material->doubled))
        look_for_front(cursor, world);
    shade(cursor);
}

void bn_cursor_from_camera(bn_ray_cursor *cursor, const bn_world *world, const bn_camera *camera,
                           const bn_span *span, const bn_hit *nearest) {
    cursor->span = *span;
    cursor->from_camera = true;
    cursor->cone = bn_camera_cone(camera);
    start(cursor, world, nearest);
}

void bn_cursor_from_surface(bn_ray_cursor *cursor, const bn_world *world, const bn_ray *ray,
                            const bn_hit *nearest, bn_cone cone) {
    cursor->span = (bn_span){*ray, 0, INFINITY};
    cursor->from_camera = false;
    cursor->cone = cone;
    start(cursor, world, nearest);
}

void bn_cursor_pass(bn_ray_cursor *cursor, const bn_world *world) {
    bn_vec3 direction = cursor->span.ray.direction;
    float distance = cursor->hit.distance, slack = bn_surface_slack(&cursor->surface, direction);
    onward_search search = {world, direction,
                            cursor->from_camera ? SKIP_HIDDEN_BACKS : SKIP_NO_BACKS,
                            distance + slack};
    bn_hit next = search_from(cursor, search, distance - slack, cursor->span.far);
    locate(cursor, world, &next);
    shade(cursor);
    if (++cursor->passed < MAX_LAYERS) return;
    cursor->bsdf.clear = bn_splat(0);
    cursor->bsdf.openness = 0;
}

void bn_cursor_pass_clear(bn_ray_cursor *cursor, const bn_world *world) {
    while (bn_cursor_found(cursor) && cursor->bsdf.openness > 0.5f) bn_cursor_pass(cursor, world);
}

static bool is_solid_glass(const bn_bsdf *bsdf) {
    return bsdf->layered && bsdf->chances[BN_LOBE_GLASS] >= 0.5f;
}

bool bn_cursor_is_mirror(const bn_ray_cursor *cursor) {
    const bn_bsdf *bsdf = &cursor->bsdf;
    if (bsdf->base.alpha > bn_square(MIRROR_ROUGHNESS)) return false;
    return is_solid_glass(bsdf) ||
           bn_mean(bsdf->base.f0) > bn_max(bn_mean(bsdf->base.diffuse), MIRROR_REFLECTANCE);
}

static bn_vec3 main_direction(const bn_bsdf *bsdf) {
    if (is_solid_glass(bsdf) &&
        bn_glass_reflectance(&bsdf->glass, bn_dot(bsdf->out, bsdf->normal)) < 1)
        return bn_glass_refract(&bsdf->glass, bsdf->out, bsdf->normal);
    return bn_reflect(bsdf->out, bsdf->normal);
}

float bn_cursor_look_beyond(bn_ray_cursor *cursor, const bn_world *world) {
    float length = 0;
    for (int i = 0; i < MAX_MIRRORS && bn_cursor_is_mirror(cursor); i++) {
        bn_vec3 direction = main_direction(&cursor->bsdf);
        bn_span span = {{bn_surface_exit(&cursor->surface, direction), direction}, 0, INFINITY};
        bn_hit hit = bn_bvh_nearest(world->geometry->bvh, &span, NULL);
        bn_cursor_from_surface(cursor, world, &span.ray, &hit,
                               bn_cone_at(cursor->cone, cursor->hit.distance));
        bn_cursor_pass_clear(cursor, world);
        if (!bn_cursor_found(cursor)) return INFINITY;
        length += cursor->hit.distance;
    }
    return length;
}
