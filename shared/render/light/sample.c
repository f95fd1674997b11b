/* Sampling a point on each kind of light. */
#include "shared/render/light/lights.h"
#include "shared/render/math/spherical_triangle.h"

/* A triangle that looks larger than this, in steradians, is sampled by solid angle. By area, most
 * of its samples would be wasted on its far parts. */
static const float LARGE_TRIANGLE = 0.1f;

/* An emitter from where it is sampled. */
typedef struct {
    bn_vec3 corner, edges[2];
} seen_triangle;

static seen_triangle seen_from(const bn_emitter *emitter, bn_vec3 from) {
    return (seen_triangle){bn_sub(emitter->corner, from), {emitter->edges[0], emitter->edges[1]}};
}

BN_INLINE bn_spherical_triangle outline_of(seen_triangle t) {
    return bn_spherical_triangle_of(t.corner, bn_add(t.corner, t.edges[0]),
                                    bn_add(t.corner, t.edges[1]));
}

/* The weights of the point that lies in a direction. */
BN_INLINE bn_vec2 weights_towards(seen_triangle t, bn_vec3 direction) {
    bn_vec3 back = bn_negate(t.corner), across = bn_cross(direction, t.edges[1]);
    float inverse = 1 / bn_dot(t.edges[0], across);
    float first = bn_clamp(bn_dot(back, across) * inverse, 0, 1);
    return (bn_vec2){
        first, bn_clamp(bn_dot(direction, bn_cross(back, t.edges[0])) * inverse, 0, 1 - first)};
}

/* Even over the triangle, by shearing the square, which keeps samples stratified. */
BN_INLINE bn_vec2 triangle_weights(bn_vec2 u) {
    float shift = 0.5f * bn_min(u.x, u.y);
    return (bn_vec2){u.x - shift, u.y - shift};
}

enum { GROUP = 32 };
typedef float group_floats[GROUP];

/* Emitters that are sampled together, one in each lane. */
typedef struct {
    group_floats corner[3], edges[2][3];
    group_floats u, v; /* In: two numbers. Out: the point's weights. */
    group_floats direction[3], distance;
    group_floats seen_area; /* Negative from behind. */
    group_floats pdf;
    uint32_t count, choices[GROUP];
} emitter_group;

BN_INLINE bn_vec3 get(group_floats *from, size_t i) {
    return bn_v3(from[0][i], from[1][i], from[2][i]);
}

BN_INLINE void put(group_floats *to, size_t i, bn_vec3 v) {
    to[0][i] = v.x, to[1][i] = v.y, to[2][i] = v.z;
}

BN_KERNEL(choose_points, emitter_group *group, group) {
    for (size_t i = 0; i < GROUP; i++) {
        seen_triangle t = {get(group->corner, i),
                           {get(group->edges[0], i), get(group->edges[1], i)}};
        bn_spherical_triangle outline = outline_of(t);
        bn_vec2 u = {group->u[i], group->v[i]}, by_area = triangle_weights(u);
        bn_vec2 by_angle = weights_towards(t, bn_spherical_triangle_sample(&outline, u));
        bool large = outline.solid_angle > LARGE_TRIANGLE;
        float first = group->u[i] = large ? by_angle.x : by_area.x;
        float second = group->v[i] = large ? by_angle.y : by_area.y;
        bn_vec3 offset =
            bn_add_scaled(bn_add_scaled(t.corner, t.edges[0], first), t.edges[1], second);
        float squared = bn_dot(offset, offset), distance = group->distance[i] = sqrtf(squared);
        bn_vec3 direction = bn_scale(offset, 1 / distance);
        put(group->direction, i, direction);
        float area = -0.5f * bn_dot(bn_cross(t.edges[0], t.edges[1]), direction);
        group->seen_area[i] = area;
        group->pdf[i] = (large ? 1 : squared) / (large ? outline.solid_angle : fabsf(area));
    }
}

static bn_light_sample sample_of_lane(const bn_lights *lights, const bn_light_choice *choice,
                                      emitter_group *group, size_t lane) {
    const bn_emitter *emitter = &lights->emitters[choice->light];
    const bn_part *part = &lights->geometry->parts[emitter->part];
    const bn_material *material = &lights->materials[part->material];
    bn_vec3 half_cross = bn_scale(bn_cross(emitter->edges[0], emitter->edges[1]), 0.5f);
    float seen_area = group->seen_area[lane], distance = group->distance[lane];
    if (material->double_sided) seen_area = fabsf(seen_area);
    bn_vec3 nits = emitter->nits;
    if (material->maps[BN_MAP_EMISSION].texture || material->see_through ||
        material->factors.coat > 0) {
        bn_vec2 weights = {group->u[lane], group->v[lane]};
        if (part->handedness < 0) weights = (bn_vec2){weights.y, weights.x};
        bn_mesh_point point = bn_mesh_point_on(part, emitter->triangle, weights);
        nits = bn_material_emission(material, &point, seen_area / bn_length(half_cross));
    }
    /* The margin over the cosine: both are scaled by the area here. */
    float slant = bn_part_margin(part, half_cross, choice->receiver.position) / seen_area;
    float free_distance = bn_min(distance * (1 - BN_SHADOW_SHORTFALL), distance - slant);
    float pdf = choice->chance * group->pdf[lane];
    if (!(seen_area > 0 && pdf > 1e-20f && pdf < 1e30f && free_distance > 0))
        return (bn_light_sample){0};
    return (bn_light_sample){get(group->direction, lane),
                             free_distance,
                             bn_scale(nits, 1 / pdf),
                             pdf,
                             emitter->group,
                             true};
}

static void sample_group(const bn_lights *lights, const bn_light_choice *choices,
                         emitter_group *group, bn_light_sample *samples) {
    choose_points(group);
    for (uint32_t lane = 0; lane < group->count; lane++) {
        uint32_t i = group->choices[lane];
        samples[i] = sample_of_lane(lights, &choices[i], group, lane);
    }
    group->count = 0;
}

static bn_light_sample sample_lamp(const bn_lights *lights, const bn_light_choice *choice,
                                   bn_vec2 u) {
    if (choice->light == BN_NO_LIGHT) return (bn_light_sample){0};
    const bn_lamp *lamp = &lights->lamps.items[choice->light - lights->emitter_count];
    bn_light_sample sample = bn_lamp_sample(lamp, choice->receiver.position, u);
    sample.light = bn_scale(sample.light, 1 / choice->chance);
    sample.pdf *= choice->chance;
    return sample;
}

void bn_lights_sample_nearby(const bn_lights *lights, const bn_light_choice *choices,
                             const float *u, const float *v, uint32_t count,
                             bn_light_sample *samples) {
    for (uint32_t i = 0; i < count; i++) {
        if (choices[i].light >= lights->emitter_count) continue;
        __builtin_prefetch(&lights->emitters[choices[i].light]);
        __builtin_prefetch(&lights->emitters[choices[i].light].group);
    }
    emitter_group group = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (choices[i].light >= lights->emitter_count) {
            samples[i] = sample_lamp(lights, &choices[i], (bn_vec2){u[i], v[i]});
            continue;
        }
        seen_triangle t =
            seen_from(&lights->emitters[choices[i].light], choices[i].receiver.position);
        uint32_t lane = group.count++;
        put(group.corner, lane, t.corner);
        put(group.edges[0], lane, t.edges[0]);
        put(group.edges[1], lane, t.edges[1]);
        group.u[lane] = u[i], group.v[lane] = v[i];
        group.choices[lane] = i;
        if (group.count == GROUP) sample_group(lights, choices, &group, samples);
    }
    if (group.count > 0) sample_group(lights, choices, &group, samples);
}

float bn_lights_emitter_pdf(const bn_lights *lights, uint32_t emitter, const bn_receiver *receiver,
                            bn_vec3 direction, float distance) {
    float chance = bn_light_tree_chance(&lights->tree, receiver, emitter);
    float solid_angle =
        outline_of(seen_from(&lights->emitters[emitter], receiver->position)).solid_angle;
    if (solid_angle > LARGE_TRIANGLE) return chance / solid_angle;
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
