#include "shared/render/path/sight.h"

enum { MAX_LAYERS = 128, MAX_MIRRORS = 8 };

/* Textures are read at this share of a pixel, since a pixel's samples average them too. */
static const float TEXTURE_SHARPNESS = 0.5f;
static const float MIRROR_ROUGHNESS = 0.1f;

bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel) {
    bn_span span = {bn_camera_ray(camera, pixel), 0, INFINITY};
    if (camera->section_height == INFINITY) return span;
    float room = camera->section_height - span.ray.origin.y, rise = span.ray.direction.y;
    if (room < 0 && rise > -1e-12f) span.near = 1, span.far = 0;
    if (room < 0 && rise <= -1e-12f) span.near = room / rise;
    if (room >= 0 && rise > 0) span.far = room / rise;
    return span;
}

/* Hits that lie within this distance along the ray are at the same place. */
static float slack_of(const bn_surface *surface, bn_vec3 direction) {
    return surface->margin / bn_max(fabsf(bn_dot(surface->facing, direction)), 0.02f);
}

/* A search that starts just before a surface, so as to find others that lie in its plane. */
typedef struct {
    const bn_prepared_scene *prepared;
    bn_vec3 direction;
    enum { SKIP_NO_BACKS, SKIP_HIDDEN_BACKS, SKIP_ALL_BACKS } backs;
    float passed_until; /* See-through surfaces up to here have been dealt with. */
} onward_search;

static bool counts(void *context, const bn_hit *hit) {
    const onward_search *search = context;
    const bn_part *part = &search->prepared->geometry->parts[hit->part];
    const bn_material *material = &search->prepared->materials[part->material];
    bool skips_back = search->backs >= (material->hides_back ? SKIP_HIDDEN_BACKS : SKIP_ALL_BACKS);
    if (skips_back && bn_dot(bn_part_front(part, hit), search->direction) > 0) return false;
    return hit->distance > search->passed_until || !material->see_through;
}

static bn_hit search_from(const bn_sight *sight, onward_search search, float near, float far) {
    bn_span span = {sight->span.ray, bn_max(near, sight->span.near), far};
    return bn_bvh_nearest(search.prepared->geometry->bvh, &span, &(bn_hit_filter){counts, &search});
}

static inline void locate(bn_sight *sight, const bn_prepared_scene *prepared, const bn_hit *hit) {
    sight->hit = *hit;
    if (!bn_sight_found(sight)) return;
    sight->material = bn_prepared_scene_material(prepared, hit);
    bn_surface_at(&sight->surface, prepared->geometry, &sight->span.ray, hit,
                  sight->width + sight->spread * hit->distance);
}

static inline void shade(bn_sight *sight) {
    if (!bn_sight_found(sight)) return;
    bn_material_bsdf(sight->material, &sight->surface, bn_negate(sight->span.ray.direction),
                     &sight->bsdf);
}

/* The camera looks on past a hidden back. Otherwise a ray stops there, but prefers a front in the
 * same place: modellers paint the two sides of a wall by doubling its faces. */
static void look_for_front(bn_sight *sight, const bn_prepared_scene *prepared) {
    bn_vec3 direction = sight->span.ray.direction;
    float distance = sight->hit.distance, slack = slack_of(&sight->surface, direction);
    bool passes = sight->from_camera && sight->material->hides_back;
    onward_search search = {prepared, direction, passes ? SKIP_HIDDEN_BACKS : SKIP_ALL_BACKS, -1};
    bn_hit front =
        search_from(sight, search, distance - slack, passes ? sight->span.far : distance + slack);
    if (passes || front.part != BN_NO_PART) locate(sight, prepared, &front);
}

static inline void start(bn_sight *sight, const bn_prepared_scene *prepared,
                         const bn_hit *nearest) {
    sight->passed = 0;
    locate(sight, prepared, nearest);
    if (bn_sight_found(sight) && sight->surface.back &&
        (sight->material->hides_back || sight->material->doubled))
        look_for_front(sight, prepared);
    shade(sight);
}

void bn_sight_from_camera(bn_sight *sight, const bn_prepared_scene *prepared,
                          const bn_camera *camera, const bn_span *span, const bn_hit *nearest) {
    float size = TEXTURE_SHARPNESS * camera->pixel_size;
    sight->span = *span;
    sight->from_camera = true;
    sight->width = camera->orthographic ? size : 0;
    sight->spread = camera->orthographic ? 0 : size;
    start(sight, prepared, nearest);
}

void bn_sight_from_surface(bn_sight *sight, const bn_prepared_scene *prepared, const bn_ray *ray,
                           const bn_hit *nearest, float width, float spread) {
    sight->span = (bn_span){*ray, 0, INFINITY};
    sight->from_camera = false;
    sight->width = width;
    sight->spread = spread;
    start(sight, prepared, nearest);
}

void bn_sight_pass(bn_sight *sight, const bn_prepared_scene *prepared) {
    bn_vec3 direction = sight->span.ray.direction;
    float distance = sight->hit.distance, slack = slack_of(&sight->surface, direction);
    onward_search search = {prepared, direction,
                            sight->from_camera ? SKIP_HIDDEN_BACKS : SKIP_NO_BACKS,
                            distance + slack};
    bn_hit next = search_from(sight, search, distance - slack, sight->span.far);
    locate(sight, prepared, &next);
    shade(sight);
    if (++sight->passed < MAX_LAYERS) return;
    sight->bsdf.clear = bn_splat(0);
    sight->bsdf.openness = 0;
}

void bn_sight_pass_clear(bn_sight *sight, const bn_prepared_scene *prepared) {
    while (bn_sight_found(sight) && sight->bsdf.openness > 0.5f) bn_sight_pass(sight, prepared);
}

static bool is_solid_glass(const bn_bsdf *bsdf) {
    return bsdf->layered && bsdf->chances[BN_LOBE_GLASS] >= 0.5f;
}

bool bn_sight_is_mirror(const bn_sight *sight) {
    const bn_bsdf *bsdf = &sight->bsdf;
    if (bsdf->base.alpha > bn_square(MIRROR_ROUGHNESS)) return false;
    return is_solid_glass(bsdf) ||
           bn_mean(bsdf->base.f0) > bn_max(bn_mean(bsdf->base.diffuse), 0.2f);
}

static bn_vec3 main_direction(const bn_bsdf *bsdf) {
    if (is_solid_glass(bsdf) &&
        bn_glass_reflectance(&bsdf->glass, bn_dot(bsdf->out, bsdf->normal)) < 1)
        return bn_glass_refract(&bsdf->glass, bsdf->out, bsdf->normal);
    return bn_reflect(bsdf->out, bsdf->normal);
}

float bn_sight_look_beyond(bn_sight *sight, const bn_prepared_scene *prepared) {
    float length = 0;
    for (int i = 0; i < MAX_MIRRORS && bn_sight_is_mirror(sight); i++) {
        bn_vec3 direction = main_direction(&sight->bsdf);
        bn_span span = {{bn_surface_exit(&sight->surface, direction), direction}, 0, INFINITY};
        bn_hit hit = bn_bvh_nearest(prepared->geometry->bvh, &span, NULL);
        bn_sight_from_surface(sight, prepared, &span.ray, &hit,
                              sight->width + sight->spread * sight->hit.distance, sight->spread);
        bn_sight_pass_clear(sight, prepared);
        if (!bn_sight_found(sight)) return INFINITY;
        length += sight->hit.distance;
    }
    return length;
}

typedef struct {
    const bn_prepared_scene *prepared;
    const bn_ray *ray;
    bn_vec3 left;
    uint32_t count;
    float distances[MAX_LAYERS]; /* Of the layers so far: two in one place count once. */
} shadow;

static bool stops_shadow(void *context, const bn_hit *hit) {
    shadow *s = context;
    const bn_material *material = bn_prepared_scene_material(s->prepared, hit);
    if (!material->see_through || s->count == MAX_LAYERS) return true;
    bn_surface surface;
    bn_bsdf bsdf;
    bn_surface_at(&surface, s->prepared->geometry, s->ray, hit, 0);
    float slack = slack_of(&surface, s->ray->direction);
    for (uint32_t i = 0; i < s->count; i++)
        if (fabsf(s->distances[i] - hit->distance) <= slack) return false;
    bn_material_bsdf(material, &surface, bn_negate(s->ray->direction), &bsdf);
    s->distances[s->count++] = hit->distance;
    s->left = bn_mul(s->left, bsdf.clear);
    return bn_is_black(s->left);
}

bn_vec3 bn_transmittance(const bn_prepared_scene *prepared, const bn_span *span) {
    shadow s;
    s.prepared = prepared;
    s.ray = &span->ray;
    s.left = bn_splat(1);
    s.count = 0;
    bn_hit_filter filter = {stops_shadow, &s};
    bool blocked =
        bn_bvh_blocked(prepared->geometry->bvh, span, prepared->any_see_through ? &filter : NULL);
    return blocked ? bn_splat(0) : s.left;
}
