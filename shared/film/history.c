#include "shared/film/history.h"

#include "shared/base/memory.h"

/* Two pixels show one surface when their normals are this close (the cosine of 25 degrees)... */
static const float LEAST_COSINE = 0.9f;
/* ...and the old one lies within this many of its own widths of the new one's tangent plane. */
static const float MOST_OFF_PLANE_PX = 1;
/* Keeps the ratio of two albedos tame where they are nearly black. */
static const float ALBEDO_FLOOR = 0.02f;

typedef struct {
    const bn_film *from;
    const bn_guides *from_guides, *to_guides;
    bn_film *to;
    float max_samples;
    float share; /* Of an old pixel's samples, for each of the smaller pixels that it covers. */
    float turn,
        travel; /* Of the camera, in radians if its rays are parallel, and else in metres. */
} reprojection;

static bool same_surface(const reprojection *r, size_t old, size_t pixel) {
    const bn_guides *from = r->from_guides, *to = r->to_guides;
    bn_vec3 normal = bn_planes_get(to->normal, pixel);
    bn_vec3 offset = bn_sub(bn_planes_get(from->position, old), bn_planes_get(to->position, pixel));
    float pixel_width =
        from->camera.pixel_size * (from->camera.orthographic ? 1 : from->depth[old]);
    return bn_dot(normal, bn_planes_get(from->normal, old)) > LEAST_COSINE &&
           fabsf(bn_dot(offset, normal)) < MOST_OFF_PLANE_PX * pixel_width;
}

static bn_vec3 place_of_light(const reprojection *r, size_t old) {
    return r->from->places ? r->from->places[old] : bn_planes_get(r->from_guides->position, old);
}

/* Of the four old pixels around what this one shows, that whose light was found nearest to it.
 * Taking the one underneath would let light wander further with each frame, and a blend would pass
 * for a cleaner sample than it is. */
static bool find_old_pixel(const reprojection *r, size_t pixel, size_t *old) {
    const bn_camera *then = &r->from_guides->camera;
    bn_vec3 position = bn_planes_get(r->to_guides->position, pixel);
    bn_vec2 at;
    if (r->to_guides->depth[pixel] == 0 || !bn_camera_project(then, position, &at) ||
        !(at.x >= 0 && at.x < (float)then->width && at.y >= 0 && at.y < (float)then->height))
        return false;
    float least = INFINITY;
    for (uint32_t i = 0; i < 4; i++) {
        float x = bn_clamp(at.x + (i & 1 ? 0.5f : -0.5f), 0, (float)then->width - 1);
        float y = bn_clamp(at.y + (i & 2 ? 0.5f : -0.5f), 0, (float)then->height - 1);
        size_t other = (size_t)(int)y * then->width + (size_t)(int)x;
        bn_vec3 offset = bn_sub(place_of_light(r, other), position);
        *old = bn_dot(offset, offset) < least ? other : *old;
        least = bn_min(bn_dot(offset, offset), least);
    }
    if (same_surface(r, *old, pixel)) return true;
    *old = (size_t)(int)at.y * then->width + (size_t)(int)at.x;
    return same_surface(r, *old, pixel);
}

/* From 1 to 0 as reflections slide over the surface, which carried light would leave as ghosts:
 * that is, as the view turns by more than the glossy lobe's width, where that lobe matters. */
static float trust_in(const reprojection *r, size_t old, size_t pixel) {
    float glossy = r->from->sums[BN_GLOSSY_ALBEDO + 1][old],
          diffuse = r->from->sums[BN_ALBEDO + 1][old];
    if (glossy <= 0) return 1;
    float turn = r->turn + r->travel / r->to_guides->depth[pixel];
    float lobe_width = bn_square(r->to_guides->roughness[pixel]) + 1e-3f;
    float stale = bn_min(turn / lobe_width, 1) * glossy / (glossy + diffuse);
    return bn_square(bn_max(1 - 1.5f * stale, 0));
}

/* What turns the old pixel's diffuse light into this pixel's, so that textures stay sharp. */
static bn_vec3 albedo_change(const reprojection *r, size_t old, size_t pixel) {
    if (r->to->counts[BN_HALF_DIRECT][pixel] <= 0) return bn_splat(1);
    bn_vec3 then = bn_add(bn_splat(ALBEDO_FLOOR), bn_film_mean(r->from, BN_ALBEDO, old));
    bn_vec3 now = bn_add(bn_splat(ALBEDO_FLOOR), bn_film_mean(r->to, BN_ALBEDO, pixel));
    return bn_v3(now.x / then.x, now.y / then.y, now.z / then.z);
}

static void add_light(const reprojection *r, bn_channel light, bn_channel squared, size_t old,
                      size_t pixel, bn_vec3 change, float scale) {
    for (uint32_t group = 0; group < r->to->groups; group++) {
        float *const *from = r->from->group_sums[group], *const *to = r->to->group_sums[group];
        bn_vec3 carried = bn_mul(bn_planes_get(from + light, old), change);
        bn_planes_set(to + light, pixel,
                      bn_add_scaled(bn_planes_get(to + light, pixel), carried, scale));
        to[squared][pixel] += from[squared][old] * bn_square(bn_luminance(change)) * scale;
    }
}

static void reproject_row(void *context, size_t y, uint32_t thread) {
    const reprojection *r = context;
    for (size_t pixel = y * r->to->width, end = pixel + r->to->width, old = 0; pixel < end;
         pixel++) {
        bn_vec3 *place = &r->to->places[pixel];
        *place = bn_planes_get(r->to_guides->position, pixel);
        if (!find_old_pixel(r, pixel, &old)) continue;
        float old_count = r->from->counts[BN_HALF_INDIRECT][old];
        float count = bn_min(old_count * r->share, r->max_samples * trust_in(r, old, pixel));
        if (count < 1e-4f) continue;
        add_light(r, BN_DIFFUSE, BN_DIFFUSE_SQUARED, old, pixel, albedo_change(r, old, pixel),
                  count / old_count);
        add_light(r, BN_GLOSSY, BN_GLOSSY_SQUARED, old, pixel, bn_splat(1), count / old_count);
        r->to->counts[BN_HALF_INDIRECT][pixel] += count;
        *place =
            bn_mix(*place, place_of_light(r, old), count / r->to->counts[BN_HALF_INDIRECT][pixel]);
    }
}

void bn_history_reproject(bn_pool *pool, const bn_film *from, const bn_guides *from_guides,
                          float max_samples, bn_film *to, const bn_guides *to_guides) {
    const bn_camera *then = &from_guides->camera, *now = &to_guides->camera;
    bool parallel = then->orthographic || now->orthographic;
    reprojection r = {
        .from = from,
        .from_guides = from_guides,
        .to = to,
        .to_guides = to_guides,
        .max_samples = max_samples,
        .share = bn_min(bn_square((float)from->height / (float)to->height), 1),
        .turn = parallel ? bn_length(bn_sub(now->forward, then->forward)) : 0,
        .travel = parallel ? 0 : bn_length(bn_sub(now->position, then->position)),
    };
    to->places = bn_resize(to->places, (size_t)to->width * to->height, sizeof *to->places);
    bn_pool_run(pool, to->height, reproject_row, &r);
}
