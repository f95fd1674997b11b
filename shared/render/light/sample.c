/* Sampling a point on each kind of light. */
#include "shared/render/light/lights.h"

/* A shadow ray stops this share short, since a lamp often lies right on its ceiling. */
static const float SHORTFALL = 1e-4f;

static bn_light_sample sample_bulb(const bn_bulb *bulb, bn_vec3 from, float chance) {
    bn_vec3 offset = bn_sub(bulb->position, from);
    float squared = bn_dot(offset, offset), distance = sqrtf(squared);
    if (squared < 1e-24f) return (bn_light_sample){0};
    bn_vec3 direction = bn_scale(offset, 1 / distance);
    float cone =
        bn_clamp(bulb->cone_offset - bn_dot(bulb->axis, direction) * bulb->cone_scale, 0, 1);
    float window = bn_max(1 - bn_square(bn_square(distance * bulb->inverse_range)), 0);
    return (bn_light_sample){direction, distance * (1 - SHORTFALL),
                             bn_scale(bulb->candela, cone * cone * window / (squared * chance)),
                             .group = bulb->group};
}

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
    float seen_area = -0.5f * bn_dot(cross, direction), free_distance = distance * (1 - SHORTFALL);

    if (emitter->part != BN_NO_PART) {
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
    }
    float pdf = chance * squared / seen_area;
    if (!(pdf > 1e-20f && pdf < 1e30f && free_distance > 0)) return (bn_light_sample){0};
    return (bn_light_sample){direction, free_distance,  bn_scale(nits, 1 / pdf),
                             pdf,       emitter->group, emitter->part != BN_NO_PART};
}

bn_light_sample bn_lights_sample_nearby(const bn_lights *lights, const bn_light_choice *choice,
                                        bn_vec2 u) {
    bn_vec3 from = choice->receiver.position;
    if (choice->light == BN_NO_LIGHT) return (bn_light_sample){0};
    if (choice->light < lights->emitter_count)
        return sample_emitter(lights, &lights->emitters[choice->light], from, choice->chance, u);
    return sample_bulb(&lights->bulbs[choice->light - lights->emitter_count], from, choice->chance);
}

float bn_lights_emitter_pdf(const bn_lights *lights, uint32_t emitter, const bn_receiver *receiver,
                            bn_vec3 direction, float distance) {
    const bn_vec3 *edges = lights->emitters[emitter].edges;
    float seen_area = 0.5f * fabsf(bn_dot(bn_cross(edges[0], edges[1]), direction));
    return bn_light_tree_chance(&lights->tree, receiver, emitter) * distance * distance /
           bn_max(seen_area, 1e-30f);
}

bn_light_sample bn_lights_sample_sun(const bn_lights *lights, bn_vec2 u) {
    const bn_sun *sun = lights->suns, *last = &lights->suns[lights->sun_count - 1];
    for (; sun < last && u.x >= sun->chance; sun++) u.x -= sun->chance;
    bn_vec3 direction = sun->towards;
    if (sun->radius > 0) {
        bn_vec2 around = bn_circle_point(u.y);
        float angle = sun->radius * sqrtf(bn_reuse_number(u.x, 0, sun->chance));
        bn_vec3 in_disc = bn_v3(angle * around.x, angle * around.y, 1 - 0.5f * angle * angle);
        direction = bn_out_of_frame(bn_frame_around(sun->towards), in_disc);
    }
    return (bn_light_sample){direction, INFINITY, bn_scale(sun->lux, 1 / sun->chance),
                             .group = sun->group};
}

bn_vec3 bn_lights_sun_disc(const bn_lights *lights, bn_vec3 direction) {
    if (lights->sun_count == 0) return bn_splat(0);
    const bn_sun *sun = &lights->suns[lights->sun_count - 1]; /* The sky's comes last. */
    bn_vec3 off = bn_sub(direction, sun->towards);
    if (bn_dot(off, off) >= bn_square(sun->radius)) return bn_splat(0);
    return bn_scale(sun->lux, 1 / (BN_PI * bn_square(sun->radius)));
}

bn_light_sample bn_lights_sample_dome(const bn_lights *lights, bn_vec2 u) {
    bn_far_light far = bn_environment_sample(&lights->environment, u);
    if (!(far.pdf > 0)) return (bn_light_sample){0};
    return (bn_light_sample){far.direction, INFINITY, bn_scale(far.radiance, 1 / far.pdf), far.pdf,
                             lights->environment.group};
}
