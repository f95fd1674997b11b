/* Sampling a point on each kind of light. */
#include "shared/render/light/lights.h"

/* Even over the triangle, by shearing the square, which keeps samples stratified. */
static bn_vec2 triangle_weights(bn_vec2 u) {
    float shift = 0.5f * bn_min(u.x, u.y);
    return (bn_vec2){u.x - shift, u.y - shift};
}

static bn_light_sample sample_emitter(const bn_lights *lights, const bn_emitter *emitter,
                                      bn_vec3 from, float chance, bn_vec2 u) {
    bn_vec2 weights = triangle_weights(u);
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
    float pdf = chance * squared / seen_area;
    if (!(pdf > 1e-20f && pdf < 1e30f && free_distance > 0)) return (bn_light_sample){0};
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
    const bn_vec3 *edges = lights->emitters[emitter].edges;
    float seen_area = 0.5f * fabsf(bn_dot(bn_cross(edges[0], edges[1]), direction));
    return bn_light_tree_chance(&lights->tree, receiver, emitter) * distance * distance /
           bn_max(seen_area, 1e-30f);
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
