#include "shared/render/path/emission.h"

#include "shared/render/path/lamp_hits.h"

/* The search for lamps ends this much further on, for one that lies right on its ceiling. */
static const float LAMP_REACH = 1.0001f;

static bn_vec3 from_surface(const bn_lights *lights, const bn_path *path,
                            const bn_ray_cursor *cursor) {
    const bn_surface *surface = &cursor->surface;
    const bn_ray *ray = &cursor->span.ray;
    uint32_t first = lights->first_emitters[cursor->hit.part];
    float weight = first == BN_NO_LIGHT
                       ? 1
                       : bn_emitter_mis_weight(lights, path, ray, first + cursor->hit.triangle,
                                               cursor->hit.distance);
    bn_vec3 nits = bn_material_emission(cursor->material, &surface->point,
                                        -bn_dot(surface->facing, ray->direction));
    return bn_scale(nits, weight * bn_media_surface_gain(&cursor->media));
}

/* Like any directional light, the sun lights blurred paths through light samples alone. */
static bn_vec3 from_afar(const bn_lights *lights, const bn_path *path, bn_vec3 direction) {
    if (!lights->environment.dome) return bn_splat(0);
    bn_far_light far = bn_environment_towards(&lights->environment, direction);
    if (!path->blurred) return bn_add(far.radiance, bn_lights_sun_disc(lights, direction));
    if (path->pdf == 0) return far.radiance;
    if (path->record)
        path->record->bounce.sky =
            bn_mean(bn_mul(far.radiance, path->throughput)) / path->record->bounce.exposure;
    return bn_scale(far.radiance,
                    bn_mis_weight(path->pdf, path->opening_pdf + path->dome_share * far.pdf));
}

static void add(bn_batch *batch, bn_path *path, bn_vec3 nits, uint32_t group) {
    bn_batch_add_light(batch, path, batch->depth, bn_mul(path->throughput, nits), group);
}

void bn_collect_emission(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor, float since) {
    const bn_lights *lights = &batch->params->world->lights;
    if (!bn_path_wants(path, batch->depth)) return;
    bool found = bn_cursor_found(cursor);
    if (bn_path_sees_lamps(lights, path)) {
        float until = found ? cursor->hit.distance * LAMP_REACH : cursor->span.far;
        bn_collect_lamps(batch, path, (bn_span){cursor->span.ray, since * LAMP_REACH, until},
                         bn_scale(path->throughput, bn_media_lamp_gain(&cursor->media)));
    }
    if (!found) {
        add(batch, path, from_afar(lights, path, cursor->span.ray.direction),
            lights->environment.group);
        return;
    }
    const bn_material *material = cursor->material;
    if (bn_shows_unlit(path, cursor)) add(batch, path, cursor->bsdf.base.diffuse, 0);
    if (material->emits && (!cursor->surface.back || material->double_sided))
        add(batch, path, from_surface(lights, path, cursor), material->group);
}
