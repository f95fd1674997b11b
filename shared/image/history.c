#include "shared/image/history.h"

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
    bool unmoved;
} reprojection;

/* The old pixels around a point, with bilinear weights; 0 for those that show something else. */
typedef struct {
    size_t pixels[4];
    float weights[4];
} footprint;

static bool same_vector(bn_vec3 a, bn_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool same_viewpoint(const bn_camera *a, const bn_camera *b) {
    float zoom = a->pixel_size * (float)a->height / (b->pixel_size * (float)b->height);
    return a->orthographic == b->orthographic && a->section_height == b->section_height &&
           same_vector(a->position, b->position) && same_vector(a->forward, b->forward) &&
           same_vector(a->right, b->right) && fabsf(zoom - 1) < 1e-5f;
}

static float weighted(const float *plane, const footprint *old) {
    return plane[old->pixels[0]] * old->weights[0] + plane[old->pixels[1]] * old->weights[1] +
           plane[old->pixels[2]] * old->weights[2] + plane[old->pixels[3]] * old->weights[3];
}

static bn_vec3 weighted_rgb(float *const planes[3], const footprint *old) {
    return bn_v3(weighted(planes[0], old), weighted(planes[1], old), weighted(planes[2], old));
}

static footprint footprint_at(const bn_film *film, bn_vec2 point) {
    float x = bn_clamp(point.x - 0.5f, 0, (float)film->width - 1);
    float y = bn_clamp(point.y - 0.5f, 0, (float)film->height - 1);
    uint32_t left = (uint32_t)x, top = (uint32_t)y;
    float u = x - (float)left, v = y - (float)top;
    size_t first = (size_t)top * film->width + left;
    size_t across = left + 1 < film->width, down = top + 1 < film->height ? film->width : 0;
    return (footprint){{first, first + across, first + down, first + down + across},
                       {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}};
}

static bool same_surface(const reprojection *r, size_t old_pixel, size_t pixel) {
    const bn_guides *from = r->from_guides, *to = r->to_guides;
    float old_depth = from->depth[old_pixel];
    if (old_depth == 0 || to->depth[pixel] == 0) return old_depth == to->depth[pixel];
    bn_vec3 normal = bn_planes_get(to->normal, pixel);
    bn_vec3 offset =
        bn_sub(bn_planes_get(from->position, old_pixel), bn_planes_get(to->position, pixel));
    float pixel_width = from->camera.pixel_size * (from->camera.orthographic ? 1 : old_depth);
    return bn_dot(normal, bn_planes_get(from->normal, old_pixel)) > LEAST_COSINE &&
           fabsf(bn_dot(offset, normal)) < MOST_OFF_PLANE_PX * pixel_width;
}

/* Where the old picture shows what pixel (x, y) shows now; false if it does not. */
static bool find_footprint(const reprojection *r, uint32_t x, uint32_t y, footprint *out) {
    const bn_camera *then = &r->from_guides->camera, *now = &r->to_guides->camera;
    size_t pixel = (size_t)y * now->width + x;
    bn_vec2 point;
    if (r->unmoved) {
        float scale = (float)then->height / (float)now->height;
        point.x = ((float)x + 0.5f - 0.5f * (float)now->width) * scale + 0.5f * (float)then->width;
        point.y = ((float)y + 0.5f) * scale;
    } else if (r->to_guides->depth[pixel] == 0 ||
               !bn_camera_project(then, bn_planes_get(r->to_guides->position, pixel), &point)) {
        return false;
    }
    if (!(point.x > -1 && point.x < (float)then->width + 1 && point.y > -1 &&
          point.y < (float)then->height + 1))
        return false;

    *out = footprint_at(r->from, point);
    float total = 0;
    for (int i = 0; i < 4; i++) {
        if (!same_surface(r, out->pixels[i], pixel)) out->weights[i] = 0;
        total += out->weights[i];
    }
    if (total < 0.01f) return false;
    for (int i = 0; i < 4; i++) out->weights[i] /= total;
    return true;
}

/* From 1 to 0 as reflections slide over the surface, which carried light would leave as ghosts:
 * that is, as the view turns by more than the glossy lobe's width, where that lobe matters. */
static float trust_in(const reprojection *r, const footprint *old, size_t pixel) {
    const bn_camera *then = &r->from_guides->camera, *now = &r->to_guides->camera;
    float glossy = weighted(r->from->sums[BN_GLOSSY_ALBEDO + 1], old);
    float diffuse = weighted(r->from->sums[BN_ALBEDO + 1], old);
    if (glossy <= 0) return 1;
    float turn =
        now->orthographic || then->orthographic
            ? bn_length(bn_sub(now->forward, then->forward))
            : bn_length(bn_sub(now->position, then->position)) / r->to_guides->depth[pixel];
    float lobe_width = bn_square(r->to_guides->roughness[pixel]) + 1e-3f;
    float stale = bn_min(turn / lobe_width, 1) * glossy / (glossy + diffuse);
    return bn_square(bn_max(1 - 1.5f * stale, 0));
}

/* What turns the old pixels' diffuse light into this pixel's, so that textures stay sharp. */
static bn_vec3 albedo_change(const reprojection *r, const footprint *old, size_t pixel) {
    float old_count = weighted(r->from->counts[BN_HALF_DIRECT], old);
    if (old_count <= 0 || r->to->counts[BN_HALF_DIRECT][pixel] <= 0) return bn_splat(1);
    bn_vec3 floor = bn_splat(ALBEDO_FLOOR);
    bn_vec3 then =
        bn_add_scaled(floor, weighted_rgb(r->from->sums + BN_ALBEDO, old), 1 / old_count);
    bn_vec3 now = bn_add(floor, bn_film_mean(r->to, BN_ALBEDO, pixel));
    return bn_v3(now.x / then.x, now.y / then.y, now.z / then.z);
}

/* Adds one half's sums, each times its plane's factor, as at most `most` samples. */
static void carry(const reprojection *r, bn_half half, const footprint *old, size_t pixel,
                  float most, const float *factors) {
    float old_count = weighted(r->from->counts[half], old);
    float count = bn_min(old_count * r->share, most);
    if (count < 1e-4f) return;
    float scale = count / old_count;
    bn_planes planes = bn_planes_of(1u << half);
    for (uint32_t plane = planes.first; plane < planes.end; plane++)
        r->to->sums[plane][pixel] += weighted(r->from->sums[plane], old) * scale * factors[plane];
    r->to->counts[half][pixel] += count;
}

static void reproject_row(void *context, size_t y, uint32_t thread) {
    const reprojection *r = context;
    float factors[BN_PLANE_COUNT];
    for (size_t plane = 0; plane < BN_PLANE_COUNT; plane++) factors[plane] = 1;
    for (uint32_t x = 0; x < r->to->width; x++) {
        size_t pixel = y * r->to->width + x;
        footprint old;
        if (!find_footprint(r, x, (uint32_t)y, &old)) continue;
        if (r->unmoved && r->to->counts[BN_HALF_DIRECT][pixel] == 0)
            carry(r, BN_HALF_DIRECT, &old, pixel, r->max_samples, factors);
        bn_vec3 change = albedo_change(r, &old, pixel);
        factors[BN_DIFFUSE] = change.x;
        factors[BN_DIFFUSE + 1] = change.y;
        factors[BN_DIFFUSE + 2] = change.z;
        factors[BN_DIFFUSE_SQUARED] = bn_square(bn_luminance(change));
        float trust = r->unmoved ? 1 : trust_in(r, &old, pixel);
        carry(r, BN_HALF_INDIRECT, &old, pixel, r->max_samples * trust, factors);
    }
}

void bn_history_reproject(bn_pool *pool, const bn_film *from, const bn_guides *from_guides,
                          float max_samples, bn_film *to, const bn_guides *to_guides) {
    reprojection r = {
        .from = from,
        .from_guides = from_guides,
        .to = to,
        .to_guides = to_guides,
        .max_samples = max_samples,
        .share = bn_min(bn_square((float)from->height / (float)to->height), 1),
        .unmoved = same_viewpoint(&from_guides->camera, &to_guides->camera),
    };
    bn_pool_run(pool, to->height, reproject_row, &r);
}
