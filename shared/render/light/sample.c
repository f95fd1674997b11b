/* Sampling a point on each kind of light. */
#include "shared/render/light/lights.h"
#include "shared/render/math/spherical_triangle.h"

/* A triangle that looks larger than this, in steradians, is sampled by solid angle. By area, most
 * of its samples would be wasted on its far parts. */
static const float LARGE_TRIANGLE = 0.1f;

/* Returns whether the emitter looks large from there, and then how. */
static bool looks_large(const bn_emitter *emitter, bn_vec3 from, bn_spherical_triangle *out) {
    const bn_vec3 *edges = emitter->edges;
    bn_vec3 corner = bn_sub(emitter->corner, from);
    bn_vec3 middle = bn_add_scaled(corner, bn_add(edges[0], edges[1]), 1.0f / 3);
    if (bn_length(bn_cross(edges[0], edges[1])) < 2 * LARGE_TRIANGLE * bn_dot(middle, middle))
        return false;
    *out = bn_spherical_triangle_of(corner, bn_add(corner, edges[0]), bn_add(corner, edges[1]));
    return out->solid_angle > LARGE_TRIANGLE;
}

/* The weights of the point that lies in a direction. */
static bn_vec2 weights_towards(const bn_emitter *emitter, bn_vec3 from, bn_vec3 direction) {
    bn_vec3 back = bn_sub(from, emitter->corner), across = bn_cross(direction, emitter->edges[1]);
    float inverse = 1 / bn_dot(emitter->edges[0], across);
    float first = bn_clamp(bn_dot(back, across) * inverse, 0, 1);
    return (bn_vec2){first, bn_clamp(bn_dot(direction, bn_cross(back, emitter->edges[0])) * inverse,
                                     0, 1 - first)};
}

/* Even over the triangle, by shearing the square, which keeps samples stratified. */
static bn_vec2 triangle_weights(bn_vec2 u) {
    float shift = 0.5f * bn_min(u.x, u.y);
    return (bn_vec2){u.x - shift, u.y - shift};
}

static bn_light_sample sample_emitter(const bn_lights *lights, const bn_emitter *emitter,
                                      bn_vec3 from, float chance, bn_vec2 u) {
    bn_spherical_triangle seen;
    bool large = looks_large(emitter, from, &seen);
    bn_vec2 weights = large ? weights_towards(emitter, from, bn_spherical_triangle_sample(&seen, u))
                            : triangle_weights(u);
    bn_vec3 offset = bn_add_scaled(bn_sub(emitter->corner, from), emitter->edges[0], weights.x);
    offset = bn_add_scaled(offset, emitter->edges[1], weights.y);
    float squared = bn_dot(offset, offset), distance = sqrtf(squared);
    bn_vec3 direction = bn_scale(offset, 1 / distance), nits = emitter->nits;
    bn_vec3 cross = bn_cross(emitter->edges[0], emitter->edges[1]);
    float seen_area = -0.5f * bn_dot(cross, direction),
          free_distance = distance * (1 - BN_SHADOW_SHORTFALL);

    const bn_part *part = &lights->geometry->parts[emitter->part];
    const bn_material *material = &lights->materials[part->material];
    if (material->double_sided) seen_area = fabsf(seen_area);
    if (material->maps[BN_MAP_EMISSION].texture || material->see_through ||
        material->factors.coat > 0) {
        if (part->handedness < 0) weights = (bn_vec2){weights.y, weights.x};
        bn_mesh_point point = bn_mesh_point_on(part, emitter->triangle, weights);
        nits = bn_material_emission(material, &point, 2 * seen_area / bn_length(cross));
    }
    /* The margin over the cosine: both are scaled by the area here. */
    bn_vec3 half_cross = bn_scale(cross, 0.5f);
    float slant = bn_part_margin(part, half_cross, from) / seen_area;
    free_distance = bn_min(free_distance, distance - slant);
    float pdf = chance * (large ? 1 / seen.solid_angle : squared / seen_area);
    if (!(seen_area > 0 && pdf > 1e-20f && pdf < 1e30f && free_distance > 0))
        return (bn_light_sample){0};
    return (bn_light_sample){direction, free_distance,  bn_scale(nits, 1 / pdf),
                             pdf,       emitter->group, true};
}

bn_light_sample bn_lights_sample_nearby(const bn_lights *lights, const bn_light_choice *choice,
                                        bn_vec2 u) {
    bn_vec3 from = choice->receiver.position;
    if (choice->light == BN_NO_LIGHT) return (bn_light_sample){0};
    if (choice->light < lights->emitter_count)
        return sample_emitter(lights, &lights->emitters[choice->light], from, choice->chance, u);
    bn_light_sample sample =
        bn_lamp_sample(&lights->lamps.items[choice->light - lights->emitter_count], from, u);
    sample.light = bn_scale(sample.light, 1 / choice->chance);
    sample.pdf *= choice->chance;
    return sample;
}

float bn_lights_emitter_pdf(const bn_lights *lights, uint32_t emitter, const bn_receiver *receiver,
                            bn_vec3 direction, float distance) {
    float chance = bn_light_tree_chance(&lights->tree, receiver, emitter);
    bn_spherical_triangle seen;
    if (looks_large(&lights->emitters[emitter], receiver->position, &seen))
        return chance / seen.solid_angle;
    const bn_vec3 *edges = lights->emitters[emitter].edges;
    float seen_area = 0.5f * fabsf(bn_dot(bn_cross(edges[0], edges[1]), direction));
    return chance * distance * distance / bn_max(seen_area, 1e-30f);
}

bn_light_sample bn_lights_sample_sun(const bn_lights *lights, bn_vec2 u) {
    const bn_sun *sun = lights->lamps.suns, *last = sun + lights->lamps.sun_count - 1;
    for (; sun < last && u.x >= sun->chance; sun++) u.x -= sun->chance;
    u.x = bn_reuse_number(u.x, 0, sun->chance);
    bn_vec3 direction = sun->cap > 0 ? bn_sample_cap(sun->towards, sun->cap, u) : sun->towards;
    return (bn_light_sample){direction, INFINITY,
                             bn_scale(sun->lux, 2 / (2 - sun->cap) / sun->chance),
                             .group = sun->group};
}

bn_vec3 bn_lights_sun_disc(const bn_lights *lights, bn_vec3 direction) {
    const bn_environment *sky = &lights->environment;
    bn_vec3 off = bn_sub(direction, sky->towards_sun);
    if (bn_dot(off, off) >= bn_square(BN_SUN_RADIUS)) return bn_splat(0);
    return bn_scale(sky->sun_lux, 1 / (BN_PI * bn_square(BN_SUN_RADIUS)));
}
