#include "shared/render/path/lamp_hits.h"

float bn_emitter_mis_weight(const bn_lights *lights, const bn_path *path, const bn_ray *ray,
                            uint32_t emitter, float distance) {
    if (path->pdf == 0) return 1;
    bn_receiver receiver = {ray->origin, path->receiver_normal};
    return bn_mis_weight(
        path->pdf, bn_lights_emitter_pdf(lights, emitter, &receiver, ray->direction, distance));
}

void bn_collect_lamps(bn_batch *batch, bn_path *path, bn_span span, bn_vec3 weight) {
    const bn_lights *lights = &batch->params->world->lights;
    while (span.near < span.far) {
        bn_hit hit = bn_bvh_nearest(lights->panels, &span, NULL);
        if (hit.part == BN_NO_PART) break;
        span.near = hit.distance * 1.00001f + 1e-20f;
        if (bn_dot(hit.cross, span.ray.direction) >= 0) continue;
        const bn_emitter *emitter = &lights->emitters[hit.triangle];
        float mis = bn_emitter_mis_weight(lights, path, &span.ray, hit.triangle, hit.distance);
        bn_batch_add_light(batch, path, batch->depth, bn_scale(bn_mul(emitter->nits, weight), mis),
                           emitter->group);
    }
}
