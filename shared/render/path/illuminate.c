/* Next-event estimation: each vertex samples each family of lights, and casts the shadow rays. */
#include "shared/render/path/shadow.h"
#include "shared/render/path/stages.h"

/* Below this chance, too little is left of the number that chose a light to place a point on it. */
static const float REUSABLE_CHANCE = 1.0f / 1024;

static void put_sample(bn_batch *batch, uint32_t lane, bn_light_sample sample) {
    bn_put(&batch->direction, lane, sample.direction);
    bn_put(&batch->weight, lane, sample.light);
    batch->light_samples[lane] = sample;
    batch->pdf[lane] = sample.pdf;
}

static bn_vec3 front_of(const bn_vertices *vertices, uint32_t lane) {
    return bn_add_scaled(bn_get(&vertices->position, lane), bn_get(&vertices->facing, lane),
                         vertices->margin[lane]);
}

static void sample_nearby(bn_batch *batch, const bn_lights *lights) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        batch->choices[i].receiver =
            (bn_receiver){front_of(vertices, i), batch->paths[vertices->path[i]].receiver_normal};
        batch->choices[i].u = batch->u[i];
    }
    bn_light_tree_choose(&lights->tree, batch->choices, batch->vertex_count);
    for (uint32_t i = 0; i < batch->vertex_count; i++)
        bn_lights_prefetch(lights, batch->choices[i].light);
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        const bn_light_choice *choice = &batch->choices[i];
        bn_vec2 u = {choice->chance > REUSABLE_CHANCE ? choice->u : batch->spare[0][i],
                     batch->v[i]};
        put_sample(batch, i, bn_lights_sample_nearby(lights, choice, u));
    }
}

static void sample_family(bn_batch *batch, bn_purpose family) {
    const bn_lights *lights = &batch->params->world->lights;
    bn_batch_draw(batch, family, batch->vertex_count);
    if (family == BN_FOR_NEARBY_LIGHT) {
        sample_nearby(batch, lights);
        return;
    }
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        bn_vec2 u = {batch->u[i], batch->v[i]};
        put_sample(batch, i,
                   family == BN_FOR_SUN ? bn_lights_sample_sun(lights, u)
                                        : bn_lights_sample_dome(lights, u));
    }
}

/* What the sample in a lane would add to its pixel. */
BN_INLINE bn_vec3 contribution(const bn_batch *batch, uint32_t lane, bn_response response) {
    const bn_vertices *vertices = &batch->vertices;
    float rival_pdf = response.pdf * vertices->continues[lane];
    float mis = batch->pdf[lane] > 0 ? bn_mis_weight(batch->pdf[lane], rival_pdf) : 1;
    bn_vec3 light = bn_mul(bn_get(&batch->weight, lane), bn_get(&vertices->throughput, lane));
    return bn_scale(bn_mul(light, bn_add(response.diffuse, response.glossy)), mis);
}

BN_KERNEL(reflect_opaque, bn_batch *batch, batch) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0, end = bn_lanes_padded(batch->vertex_count); i < end; i++) {
        bn_frame frame = bn_frame_around(bn_get(&vertices->normal, i));
        bn_opaque lobes = bn_vertex_lobes(vertices, i);
        bn_response response =
            bn_opaque_evaluate(&lobes, bn_into_frame(frame, bn_get(&vertices->out, i)),
                               bn_into_frame(frame, bn_get(&batch->direction, i)));
        bn_put(&batch->reflected, i, contribution(batch, i, response));
    }
}

static void reflect_layered(bn_batch *batch) {
    for (uint32_t i = 0; i < batch->layered_count; i++) {
        uint32_t lane = batch->layered[i].lane;
        bn_response response =
            bn_bsdf_evaluate(&batch->layered[i].bsdf, bn_get(&batch->direction, lane));
        bn_put(&batch->reflected, lane, contribution(batch, lane, response));
    }
}

/* The share of a sample's light that reaches its vertex. It must come from the same side of the
 * triangle as of the shading normal, or smooth shading would let it through walls. */
static bn_vec3 arriving(const bn_batch *batch, uint32_t lane, const bn_light_sample *sample) {
    const bn_vertices *vertices = &batch->vertices;
    bn_vec3 in = sample->direction;
    bn_shadow_ray ray;
    ray.span = (bn_span){{bn_vertex_exit(vertices, lane, in), in}, 0, sample->distance};
    ray.adds_reflections = sample->pdf == 0;
    bool through = bn_dot(in, bn_get(&vertices->normal, lane)) < 0;
    if (through != (bn_dot(in, bn_get(&vertices->facing, lane)) < 0)) {
        float skipped = bn_vertex_dip(batch, lane, &ray.span.ray);
        if (skipped == 0 || skipped >= ray.span.far) return bn_splat(0);
        ray.span.far -= skipped;
    }
    bn_path_leave(&batch->paths[vertices->path[lane]], through, &ray.media, &ray.diffused);
    bn_vec3 share = bn_shadow_transmittance(batch->params->world, &ray);
    if (sample->distance == INFINITY) return share;
    return bn_scale(share, sample->of_mesh ? bn_media_surface_gain(&ray.media)
                                           : bn_media_lamp_gain(&ray.media));
}

static void cast_shadows(bn_batch *batch) {
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        const bn_light_sample *sample = &batch->light_samples[i];
        bn_vec3 light = bn_get(&batch->reflected, i);
        if (bn_is_black(light)) continue;
        light = bn_mul(light, arriving(batch, i, sample));
        if (bn_is_black(light)) continue;
        bn_batch_add_light(batch, &batch->paths[batch->vertices.path[i]], batch->depth + 1, light,
                           sample->group);
    }
}

static void illuminate_by(bn_batch *batch, bn_purpose family) {
    sample_family(batch, family);
    reflect_opaque(batch);
    reflect_layered(batch);
    cast_shadows(batch);
}

void bn_illuminate(bn_batch *batch) {
    const bn_lights *lights = &batch->params->world->lights;
    if (batch->depth == 0 && !(batch->params->job->halves & BN_DIRECT_HALF)) return;
    if (lights->tree.nodes) illuminate_by(batch, BN_FOR_NEARBY_LIGHT);
    if (lights->lamps.sun_count > 0) illuminate_by(batch, BN_FOR_SUN);
    if (lights->environment.dome) illuminate_by(batch, BN_FOR_DOME);
}
