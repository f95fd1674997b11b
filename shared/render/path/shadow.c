#include "shared/render/path/shadow.h"

enum { MAX_LAYERS = 128 };

typedef struct {
    const bn_world *world;
    const bn_ray *ray;
    bn_vec3 left;
    uint32_t count;
    float distances[MAX_LAYERS]; /* Of the layers so far: two in one place count once. */
} shadow;

static bool stops_shadow(void *context, const bn_hit *hit) {
    shadow *s = context;
    const bn_material *material = bn_world_material(s->world, hit);
    if (!material->see_through || s->count == MAX_LAYERS) return true;
    bn_surface surface;
    bn_bsdf bsdf;
    bn_surface_at(&surface, s->world->geometry, s->ray, hit, 0);
    float slack = bn_surface_slack(&surface, s->ray->direction);
    for (uint32_t i = 0; i < s->count; i++)
        if (fabsf(s->distances[i] - hit->distance) <= slack) return false;
    bn_material_bsdf(material, &surface, bn_negate(s->ray->direction), &bsdf);
    s->distances[s->count++] = hit->distance;
    s->left = bn_mul(s->left, bsdf.clear);
    return bn_is_black(s->left);
}

bn_vec3 bn_transmittance(const bn_world *world, const bn_span *span) {
    shadow s;
    s.world = world;
    s.ray = &span->ray;
    s.left = bn_splat(1);
    s.count = 0;
    bn_hit_filter filter = {stops_shadow, &s};
    bool blocked =
        bn_bvh_blocked(world->geometry->bvh, span, world->any_see_through ? &filter : NULL);
    return blocked ? bn_splat(0) : s.left;
}
