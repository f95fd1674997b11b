/* Next-event estimation: each vertex samples each family of lights, and casts the shadow rays. */
#include <string.h>

#include "shared/render/path/shadow.h"
#include "shared/render/path/stages.h"

static const struct {
    /* Below this chance, too little is left of the number that chose a light to place a point on
     * it. */
    float reusable_chance;
    /* A sample that would add less than this share of its pixel's light plays roulette. */
    float worth_a_shadow_ray, least_chance;
    float sheltered_sun_chance; /* Of looking for a sun where none has been seen to get in. */
} TUNING = {
    .reusable_chance = 1.0f / 1024,
    .worth_a_shadow_ray = 0.6f,
    .least_chance = 0.02f,
    .sheltered_sun_chance = 0.2f,
};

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
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        const bn_light_choice *choice = &batch->choices[i];
        batch->u[i] = choice->chance > TUNING.reusable_chance ? choice->u : batch->spare[0][i];
    }
    bn_lights_sample_nearby(lights, batch->choices, batch->u, batch->v, batch->vertex_count,
                            batch->light_samples);
    for (uint32_t i = 0; i < batch->vertex_count; i++)
        put_sample(batch, i, batch->light_samples[i]);
}

static void sample_suns(bn_batch *batch, const bn_lights *lights) {
    for (uint32_t i = 0; i < batch->vertex_count; i++)
        put_sample(batch, i, bn_lights_sample_sun(lights, (bn_vec2){batch->u[i], batch->v[i]}));
}

/* The lane's place is in a direction for which the openings' mixture has the density. */
static void put_dome_sample(bn_batch *batch, uint32_t lane) {
    bn_far_light far =
        bn_environment_at(&batch->params->world->lights.environment, &batch->dome_places[lane]);
    float pdf = far.pdf;
    if (bn_batch_has_openings(batch))
        pdf = batch->openings.density[lane] + bn_batch_dome_share(batch, lane) * far.pdf;
    bn_light_sample sample = {far.direction, INFINITY, bn_scale(far.radiance, 1 / pdf), pdf,
                              batch->params->world->lights.environment.group};
    put_sample(batch, lane, pdf > 0 ? sample : (bn_light_sample){0});
}

/* Through an opening, as often as the light comes that way, or else by brightness. */
static void sample_dome(bn_batch *batch, const bn_lights *lights) {
    bool openings = bn_batch_has_openings(batch);
    if (openings) bn_mixture_sample(&batch->openings, batch->u, batch->v, &batch->direction);
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        batch->dome_places[i] =
            openings && batch->openings.density[i] > 0
                ? bn_environment_find(&lights->environment, bn_get(&batch->direction, i))
                : bn_environment_choose(&lights->environment, (bn_vec2){batch->u[i], batch->v[i]});
        bn_put(&batch->direction, i, batch->dome_places[i].direction);
    }
    if (openings) bn_mixture_density(&batch->openings, &batch->direction, true);
    for (uint32_t i = 0; i < batch->vertex_count; i++) put_dome_sample(batch, i);
}

/* A second sample by brightness, for a map with a sun in it. It counts only through an opening. */
static void sample_dome_peaks(bn_batch *batch, const bn_lights *lights) {
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        batch->dome_places[i] =
            bn_environment_choose(&lights->environment, (bn_vec2){batch->u[i], batch->v[i]});
        bn_put(&batch->direction, i, batch->dome_places[i].direction);
    }
    bn_mixture_density(&batch->openings, &batch->direction, false);
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        if (batch->openings.density[i] > 0)
            put_dome_sample(batch, i);
        else
            put_sample(batch, i, (bn_light_sample){0});
    }
}

/* What the sample in a lane would add to its pixel. It is weighed against the BSDF's own density:
 * counting aimed rays too would cost a search of the targets, and measures no better. */
BN_INLINE bn_vec3 contribution(const bn_batch *batch, uint32_t lane, bn_response response) {
    const bn_vertices *vertices = &batch->vertices;
    float rival_pdf = response.pdf * vertices->survival[lane];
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

/* Light must come from the same side of the triangle as of the shading normal, or smooth shading
 * would let it through walls. If it does not, the ray stays out of the queue. */
static void queue_shadow_ray(bn_batch *batch, uint32_t lane) {
    const bn_vertices *vertices = &batch->vertices;
    const bn_light_sample *sample = &batch->light_samples[lane];
    bn_vec3 in = sample->direction;
    bn_shadow_ray *ray = &batch->shadows.rays[batch->shadows.count];
    ray->span = (bn_span){{bn_vertex_exit(vertices, lane, in), in}, 0, sample->distance};
    ray->adds_reflections = sample->pdf == 0;
    bool through = bn_dot(in, bn_get(&vertices->normal, lane)) < 0;
    if (through != (bn_dot(in, bn_get(&vertices->facing, lane)) < 0)) {
        float skipped = bn_vertex_dip(batch, lane, &ray->span.ray);
        if (skipped == 0 || skipped >= ray->span.far) return;
        ray->span.far -= skipped;
    }
    bn_path_leave(&batch->paths[vertices->path[lane]], through, &ray->media, &ray->diffused);
    batch->shadow_lanes[batch->shadows.count++] = lane;
}

/* The share of a sample's light that has reached its vertex along a ray of the queue. */
static bn_vec3 arriving(const bn_shadow_queue *shadows, uint32_t ray,
                        const bn_light_sample *sample) {
    const bn_media *media = &shadows->rays[ray].media;
    if (sample->distance == INFINITY) return shadows->shares[ray];
    return bn_scale(shadows->shares[ray],
                    sample->of_mesh ? bn_media_surface_gain(media) : bn_media_lamp_gain(media));
}

/* Of casting the shadow ray of a vertex's sample. What the camera sees directly is always tested.
 */
static float shadow_chance(const bn_batch *batch, uint32_t lane, bn_purpose family, bn_vec3 light) {
    const bn_vertices *vertices = &batch->vertices;
    const bn_path *path = &batch->paths[vertices->path[lane]];
    if (!path->blurred || path->importance == 0) return 1;
    const bn_learned *learned = batch->params->learned;
    const bn_light_sample *sample = &batch->light_samples[lane];
    float worth = bn_max_component(light) * path->importance *
                  learned->group_weights[sample->group < BN_MAX_GROUPS ? sample->group : 0];
    float chance = bn_clamp(worth / TUNING.worth_a_shadow_ray, TUNING.least_chance, 1);
    bool hopeless = family == BN_FOR_SUN && learned->sheltered[vertices->cell[lane]] &&
                    !bn_targets_crossed(&learned->openings, bn_get(&vertices->position, lane),
                                        sample->direction);
    return hopeless ? chance * TUNING.sheltered_sun_chance : chance;
}

static void record_sky(const bn_path *path, const bn_light_sample *sample, bn_vec3 light,
                       bn_vec3 share) {
    float radiance = bn_mean(sample->light) * sample->pdf;
    if (radiance > 0)
        path->record->sky_sample = (bn_recorded_ray){sample->direction, bn_mean(light) / radiance,
                                                     radiance * bn_mean(share)};
}

static void queue_shadow_rays(bn_batch *batch, bn_purpose family) {
    /* The families share one number, spread out so that they seldom all lose at once. */
    float shift = (float)(family - BN_FOR_NEARBY_LIGHT) * 0.382f;
    batch->shadows.count = 0;
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        bn_vec3 light = bn_get(&batch->reflected, i);
        if (bn_is_black(light)) continue;
        float chance = shadow_chance(batch, i, family, light), u = batch->shadow_numbers[i] + shift;
        if (u - (float)(int)u >= chance) continue;
        bn_put(&batch->reflected, i, bn_scale(light, 1 / chance));
        queue_shadow_ray(batch, i);
    }
}

static void add_unshadowed(bn_batch *batch, bn_purpose family) {
    for (uint32_t ray = 0; ray < batch->shadows.count; ray++) {
        uint32_t lane = batch->shadow_lanes[ray];
        const bn_light_sample *sample = &batch->light_samples[lane];
        bn_path *path = &batch->paths[batch->vertices.path[lane]];
        bn_vec3 light = bn_get(&batch->reflected, lane);
        bn_vec3 share = arriving(&batch->shadows, ray, sample);
        if (path->record && family == BN_FOR_DOME) record_sky(path, sample, light, share);
        if (bn_is_black(share)) continue;
        if (path->record && family == BN_FOR_SUN) path->record->sun = sample->direction;
        bn_batch_add_light(batch, path, batch->depth + 1, bn_mul(light, share), sample->group);
    }
}

static void illuminate_by(bn_batch *batch, bn_purpose family,
                          void (*sample)(bn_batch *, const bn_lights *)) {
    bn_batch_draw(batch, family, batch->vertex_count);
    sample(batch, &batch->params->world->lights);
    reflect_opaque(batch);
    reflect_layered(batch);
    queue_shadow_rays(batch, family);
    bn_shadow_queue_cast(&batch->shadows, batch->params->world);
    add_unshadowed(batch, family);
}

void bn_illuminate(bn_batch *batch) {
    const bn_lights *lights = &batch->params->world->lights;
    if (batch->depth == 0 && !(batch->params->job->halves & BN_DIRECT_HALF)) return;
    bn_batch_draw(batch, BN_FOR_SHADOWS, batch->vertex_count);
    memcpy(batch->shadow_numbers, batch->u, batch->vertex_count * sizeof(float));
    if (lights->tree.nodes) illuminate_by(batch, BN_FOR_NEARBY_LIGHT, sample_nearby);
    if (lights->lamps.sun_count > 0) illuminate_by(batch, BN_FOR_SUN, sample_suns);
    if (lights->environment.dome) illuminate_by(batch, BN_FOR_DOME, sample_dome);
    if (bn_batch_has_openings(batch) && batch->params->learned->peaked_environment)
        illuminate_by(batch, BN_FOR_DOME_PEAKS, sample_dome_peaks);
}
