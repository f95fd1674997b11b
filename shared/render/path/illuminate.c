/* Next-event estimation: each vertex samples each family of lights, and casts the shadow rays. */
#include "shared/render/path/shadow.h"
#include "shared/render/path/stages.h"

/* Below this chance, too little is left of the number that chose a light to place a point on it. */
static const float REUSABLE_CHANCE = 1.0f / 1024;

static void put_sample(bn_batch *batch, uint32_t lane, bn_light_sample sample) {
    bn_put(&batch->direction, lane, sample.direction);
    bn_put(&batch->weight, lane, sample.light);
    batch->distance[lane] = sample.distance;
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

/* What the sample in a lane would add to its pixel. Light must come from the same side of the
 * triangle as of the shading normal, or smooth shading would let it through walls. */
BN_INLINE bn_vec3 contribution(const bn_batch *batch, uint32_t lane, bn_response response) {
    const bn_vertices *vertices = &batch->vertices;
    bn_vec3 in = bn_get(&batch->direction, lane);
    float sides =
        bn_dot(in, bn_get(&vertices->facing, lane)) * bn_dot(in, bn_get(&vertices->normal, lane));
    float rival_pdf = response.pdf * vertices->continues[lane];
    float mis = batch->pdf[lane] > 0 ? bn_mis_weight(batch->pdf[lane], rival_pdf) : 1;
    bn_vec3 light = bn_mul(bn_get(&batch->weight, lane), bn_get(&vertices->throughput, lane));
    return bn_scale(bn_mul(light, bn_add(response.diffuse, response.glossy)), sides > 0 ? mis : 0);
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

static void cast_shadows(bn_batch *batch) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        bn_vec3 light = bn_get(&batch->reflected, i), direction = bn_get(&batch->direction, i);
        if (bn_is_black(light)) continue;
        bn_span span = {{bn_vertex_exit(vertices, i, direction), direction}, 0, batch->distance[i]};
        bn_vec3 arriving = bn_transmittance(batch->params->world, &span);
        if (bn_is_black(arriving)) continue;
        bn_batch_add_light(batch, &batch->paths[vertices->path[i]], batch->depth + 1,
                           bn_mul(light, arriving));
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
    if (lights->sun_count > 0) illuminate_by(batch, BN_FOR_SUN);
    if (lights->environment.dome) illuminate_by(batch, BN_FOR_DOME);
}
