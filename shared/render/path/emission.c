#include "shared/render/path/emission.h"

static float weight_of_emitter(const bn_lights *lights, const bn_path *path, const bn_ray *ray,
                               uint32_t emitter, float distance) {
    if (path->pdf == 0) return 1;
    bn_receiver receiver = {ray->origin, path->receiver_normal};
    return bn_mis_weight(
        path->pdf, bn_lights_emitter_pdf(lights, emitter, &receiver, ray->direction, distance));
}

static bn_vec3 from_panels(const bn_lights *lights, const bn_path *path, bn_span span) {
    bn_vec3 sum = {0};
    while (span.near < span.far) {
        bn_hit hit = bn_bvh_nearest(lights->panels, &span, NULL);
        if (hit.part == BN_NO_PART) break;
        if (bn_dot(hit.cross, span.ray.direction) < 0)
            sum = bn_add_scaled(
                sum, lights->emitters[hit.triangle].nits,
                weight_of_emitter(lights, path, &span.ray, hit.triangle, hit.distance));
        span.near = hit.distance * 1.00001f + 1e-20f;
    }
    return sum;
}

static bn_vec3 from_surface(const bn_lights *lights, const bn_path *path, const bn_sight *sight) {
    const bn_material *material = sight->material;
    bn_vec3 nits = bn_shows_unlit(path, sight) ? sight->bsdf.base.diffuse : bn_splat(0);
    if (!material->emits || (sight->surface.back && !material->double_sided)) return nits;
    uint32_t first = lights->first_emitters[sight->hit.part];
    float weight = first == BN_NO_LIGHT
                       ? 1
                       : weight_of_emitter(lights, path, &sight->span.ray,
                                           first + sight->hit.triangle, sight->hit.distance);
    return bn_add_scaled(nits, bn_material_emission(material, &sight->surface.spot), weight);
}

/* Like any directional light, the sun lights blurred paths through light samples alone. */
static bn_vec3 from_afar(const bn_lights *lights, const bn_path *path, bn_vec3 direction) {
    if (!lights->environment.dome) return bn_splat(0);
    bn_far_light far = bn_environment_towards(&lights->environment, direction);
    if (!path->blurred) return bn_add(far.radiance, bn_lights_sun_disc(lights, direction));
    return bn_scale(far.radiance, path->pdf > 0 ? bn_mis_weight(path->pdf, far.pdf) : 1);
}

void bn_collect_emission(bn_batch *batch, bn_path *path, const bn_sight *sight, float since) {
    const bn_lights *lights = &batch->shot->prepared->lights;
    bool found = bn_sight_found(sight);
    if (found && !sight->material->emits && !sight->material->unlit && !lights->panels) return;
    if (!bn_path_wants(path, batch->depth)) return;
    bn_vec3 nits = found ? from_surface(lights, path, sight)
                         : from_afar(lights, path, sight->span.ray.direction);
    if (lights->panels) {
        /* A little further, for a lamp that lies right on its ceiling. */
        float until = found ? sight->hit.distance * 1.0001f : sight->span.far;
        nits = bn_add(
            nits, from_panels(lights, path, (bn_span){sight->span.ray, since * 1.0001f, until}));
    }
    bn_batch_add_light(batch, path, batch->depth, bn_mul(path->throughput, nits));
}
