#include "shared/render/geometry/surface.h"

bn_rgba bn_mesh_point_color(const bn_mesh_point *point) {
    float weights[3] = {bn_max(1 - point->weights.x - point->weights.y, 0), point->weights.x,
                        point->weights.y};
    bn_rgba sum = {0};
    for (int i = 0; i < 3; i++) {
        bn_vertex_color color = point->part->mesh->colors[point->corners[i]];
        float weight = weights[i] / UINT16_MAX;
        sum.rgb = bn_add_scaled(sum.rgb, bn_v3(color.r, color.g, color.b), weight);
        sum.alpha += (float)color.a * weight;
    }
    return sum;
}

static bn_vec3 smooth_normal(const bn_mesh_point *point, bn_vec3 facing) {
    const bn_vec3 *normals = point->part->mesh->normals;
    if (!normals) return facing;
    const uint32_t *at = point->corners;
    bn_vec3 normal = bn_mesh_point_blend(point, normals[at[0]], normals[at[1]], normals[at[2]]);
    normal = bn_normalize_or(bn_out_of_frame(point->part->normals, normal), facing);
    return bn_scale(normal, copysignf(1, bn_dot(normal, facing)));
}

void bn_surface_at(bn_surface *out, const bn_geometry *geometry, const bn_ray *ray,
                   const bn_hit *hit, float width) {
    const bn_part *part = &geometry->parts[hit->part];
    bn_vec3 front = bn_part_front(part, hit);
    /* In doubles, since the square of a small triangle's area is below any float. */
    double x = front.x, y = front.y, z = front.z;
    float length = bn_max((float)sqrt(x * x + y * y + z * z), 1e-37f), inverse = 1 / length;
    out->back = bn_dot(front, ray->direction) > 0;
    out->facing = bn_scale(front, out->back ? -inverse : inverse);
    out->area = 0.5f * length;
    out->point = bn_mesh_point_on(part, hit->triangle, hit->weights);
    out->point.coverage = width * width * inverse;
    out->normal = smooth_normal(&out->point, out->facing);
    out->margin = bn_part_margin(part, out->facing, ray->origin);
    /* A margin back along the triangle, or in a corner rounding might put it beyond the next wall.
     */
    float rise = bn_dot(ray->direction, out->facing);
    out->position = bn_add_scaled(ray->origin, ray->direction, hit->distance - out->margin);
    out->position = bn_add_scaled(out->position, out->facing, rise * out->margin);
}

void bn_surfaces_prefetch(const bn_geometry *geometry, const bn_hit *hits, uint32_t count) {
    for (const bn_hit *hit = hits; hit < hits + count; hit++)
        if (hit->part != BN_NO_PART)
            __builtin_prefetch(
                &geometry->parts[hit->part].mesh->indices[3 * (size_t)hit->triangle]);
    for (const bn_hit *hit = hits; hit < hits + count; hit++) {
        if (hit->part == BN_NO_PART) continue;
        const bn_mesh *mesh = geometry->parts[hit->part].mesh;
        const uint32_t *corners = mesh->indices + 3 * (size_t)hit->triangle;
        for (int i = 0; mesh->normals && i < 3; i++) __builtin_prefetch(&mesh->normals[corners[i]]);
        for (int i = 0; mesh->uvs[0] && i < 3; i++) __builtin_prefetch(&mesh->uvs[0][corners[i]]);
    }
}

/* The two return where u grows, and where v shrinks: a normal map's green is up in its image. */
static bn_frame stored_tangents(const bn_mesh_point *point, bn_vec3 normal) {
    const bn_tangent *tangents = point->part->mesh->tangents;
    const uint32_t *at = point->corners;
    bn_vec3 x = bn_mesh_point_blend(point, tangents[at[0]].direction, tangents[at[1]].direction,
                                    tangents[at[2]].direction);
    x = bn_out_of_frame(point->part->axes, x);
    float sign = tangents[at[0]].sign * point->part->handedness;
    return (bn_frame){x, bn_scale(bn_cross(normal, x), sign), normal};
}

static bn_frame derived_tangents(const bn_mesh_point *point, bn_vec3 normal, const bn_vec2 uvs[3]) {
    bn_vec3 first = bn_part_vertex(point->part, point->corners[0]);
    bn_vec3 a = bn_sub(bn_part_vertex(point->part, point->corners[1]), first);
    bn_vec3 b = bn_sub(bn_part_vertex(point->part, point->corners[2]), first);
    bn_vec2 da = {uvs[1].x - uvs[0].x, uvs[1].y - uvs[0].y};
    bn_vec2 db = {uvs[2].x - uvs[0].x, uvs[2].y - uvs[0].y};
    float sign = copysignf(1, da.x * db.y - da.y * db.x);
    return (bn_frame){bn_sub(bn_scale(a, sign * db.y), bn_scale(b, sign * da.y)),
                      bn_sub(bn_scale(a, sign * db.x), bn_scale(b, sign * da.x)), normal};
}

/* The frame's z is the normal, and its x and y need not be square to that. */
static bn_vec3 bend_within(bn_frame frame, bn_vec3 bend) {
    bn_vec3 front = frame.z, none = {0};
    frame.x = bn_normalize_or(bn_add_scaled(frame.x, front, -bn_dot(frame.x, front)), none);
    bn_vec3 across = bn_cross(front, frame.x);
    frame.y = bn_scale(across, copysignf(1, bn_dot(across, frame.y)));
    return bn_out_of_frame(frame, bend);
}

bn_vec3 bn_surface_bend_normal(const bn_surface *surface, bn_vec3 bend, const bn_vec2 *uvs,
                               bool in_mesh_space) {
    float side = surface->back ? -1 : 1;
    bn_vec3 front = bn_scale(surface->normal, side);
    bn_frame frame = uvs ? derived_tangents(&surface->point, front, uvs)
                         : stored_tangents(&surface->point, front);
    if (!in_mesh_space) return bn_scale(bn_normalize_or(bend_within(frame, bend), front), side);
    /* But for a scale, each of the part's two frames is the other's inverse, transposed. */
    const bn_part *part = surface->point.part;
    frame = (bn_frame){bn_into_frame(part->normals, frame.x), bn_into_frame(part->normals, frame.y),
                       bn_normalize_or(bn_into_frame(part->axes, front), front)};
    bn_vec3 bent = bn_out_of_frame(part->normals, bend_within(frame, bend));
    return bn_scale(bn_normalize_or(bent, front), side);
}
