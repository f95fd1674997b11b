#include "shared/render/path/sensor.h"

#include "shared/render/path/shadow.h"
#include "shared/scene/sensors.h"
#include "shared/scene/values.h"

/* Rays start this far off the plane, and further with the distance, so that it may lie on a floor.
 */
static const float LIFT_M = 1e-4f, LIFT_PER_M = 0x1p-18f;
/* Sun that comes through glass or leaves counts while this share of it is left. */
static const float LEAST_SUNSHINE = 0.1f;

static bn_vec3 sun_at(const Bn__Sampling *sampling, float u) {
    float place = u * (float)(sampling->n_sun_path - 1);
    size_t before = (size_t)place, after = before + 1 < sampling->n_sun_path ? before + 1 : before;
    bn_vec3 between = bn_mix(bn_vec3_of(sampling->sun_path[before]),
                             bn_vec3_of(sampling->sun_path[after]), place - (float)before);
    return bn_normalize_or(between, bn_v3(0, 1, 0));
}

/* A sunlit sample reads 1 in the illuminance pass. */
static void look_for_sun(bn_batch *batch, const bn_path *path, const bn_surface *patch) {
    bn_vec3 sun = sun_at(batch->params->sensors, batch->u[path->slot]);
    if (!(path->halves & BN_DIRECT_HALF) || bn_dot(sun, patch->normal) <= 0) return;
    bn_span span = {{bn_surface_exit(patch, sun), sun}, 0, INFINITY};
    if (bn_luminance(bn_transmittance(batch->params->world, &span)) >= LEAST_SUNSHINE)
        bn_batch_add(batch, BN_DIRECT, path->slot, bn_splat(1 / BN_PI));
}

void bn_sensor_launch(bn_batch *batch, const bn_path *path, uint32_t x, uint32_t y) {
    static const bn_mesh FLAT_MESH;
    static const bn_part FLAT_PART = {.mesh = &FLAT_MESH};
    const Bn__Sampling *sampling = batch->params->sensors;
    bn_sensor sensor;
    if (!bn_sensor_at(sampling, bn_sensor_of_pixel(sampling, x, y), &sensor)) return;
    bn_ray_cursor cursor = {.media = BN_IN_AIR};
    bn_surface *patch = &cursor.surface;
    patch->point.part = &FLAT_PART;
    patch->position = bn_vec3_between(&batch->params->world->geometry->origin, &sensor.position);
    patch->facing = patch->normal = bn_normalize_or(bn_vec3_of(sensor.normal), bn_v3(0, 1, 0));
    patch->margin = LIFT_M + LIFT_PER_M * bn_max_component(bn_abs(patch->position));
    if (sampling->n_sun_path > 0) {
        look_for_sun(batch, path, patch);
        return;
    }
    bn_bsdf_make_matte(&cursor.bsdf, bn_splat(1), patch->normal);
    bn_path *kept = &batch->paths[batch->path_count++];
    *kept = *path;
    bn_batch_add_vertex(batch, kept, &cursor);
}
