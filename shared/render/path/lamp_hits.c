#include "shared/render/path/lamp_hits.h"

float bn_emitter_mis_weight(const bn_lights *lights, const bn_path *path, const bn_ray *ray,
                            uint32_t emitter, float distance) {
    if (path->pdf == 0) return 1;
    bn_receiver receiver = {ray->origin, path->receiver_normal};
    return bn_mis_weight(
        path->pdf, bn_lights_emitter_pdf(lights, emitter, &receiver, ray->direction, distance));
}

typedef struct {
    bn_batch *batch;
    bn_path *path;
    bn_span span;
    bn_vec3 weight;
} collection;

static void collect(void *context, uint32_t index) {
    const collection *work = context;
    const bn_lights *lights = &work->batch->params->world->lights;
    const bn_lamp *lamp = &lights->lamps.items[index];
    const bn_ray *ray = &work->span.ray;
    bn_path *path = work->path;
    if ((path->blurred && !lamp->large) || (work->batch->depth == 0 && lamp->hidden_from_camera))
        return;
    bn_lamp_hit hit =
        bn_lamp_intersect(lamp, ray->origin, ray->direction, work->span.near, work->span.far);
    if (bn_is_black(hit.nits)) return;
    float mis = 1;
    if (path->pdf > 0) {
        bn_receiver receiver = {ray->origin, path->receiver_normal};
        float chance =
            bn_light_tree_chance(&lights->tree, &receiver, lights->emitter_count + index);
        mis = bn_mis_weight(path->pdf, chance * hit.pdf);
    }
    bn_batch_add_light(work->batch, path, work->batch->depth,
                       bn_scale(bn_mul(hit.nits, work->weight), mis), lamp->group);
}

void bn_collect_lamps(bn_batch *batch, bn_path *path, bn_span span, bn_vec3 weight) {
    bn_lamp_search search = {span.ray.origin, span.ray.direction,
                             span.near,       span.far,
                             collect,         &(collection){batch, path, span, weight}};
    bn_lamps_search(&batch->params->world->lights.lamps, &search);
}
