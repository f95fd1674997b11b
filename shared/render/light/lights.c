/* Collecting the lights of a scene and its edits. */
#include "shared/render/light/lights.h"

#include <stdlib.h>

#include "shared/base/memory.h"

/* Emissive triangles beyond this many still shine, but only scattered rays find them. */
enum { MAX_EMITTERS = 1 << 21 };
static const float LEAST_INTENSITY = 1e-30f;

static void weigh_suns(bn_lamps *lamps, const bn_environment *sky) {
    if (!bn_is_black(sky->sun_lux))
        lamps->suns[lamps->sun_count++] =
            (bn_sun){sky->towards_sun, sky->sun_lux, bn_cap_of(BN_SUN_RADIUS), sky->group};
    float total = 0;
    for (uint32_t i = 0; i < lamps->sun_count; i++) total += bn_mean(lamps->suns[i].lux);
    for (uint32_t i = 0; i < lamps->sun_count; i++)
        lamps->suns[i].chance = bn_mean(lamps->suns[i].lux) / total;
}

static void add_emissive_parts(bn_lights *lights) {
    size_t capacity = 0;
    for (uint32_t p = 0; p < lights->geometry->part_count; p++) {
        const bn_part *part = &lights->geometry->parts[p];
        const bn_material *material = &lights->materials[part->material];
        size_t needed = (size_t)lights->emitter_count + part->mesh->triangle_count;
        lights->can_be_hit |= material->emits || material->unlit;
        lights->first_emitters[p] = BN_NO_LIGHT;
        if (!material->emits || needed > MAX_EMITTERS) continue;
        lights->first_emitters[p] = lights->emitter_count;
        lights->emitters = bn_reserve(lights->emitters, &capacity, needed, sizeof(bn_emitter));
        for (uint32_t t = 0; t < part->mesh->triangle_count; t++) {
            const uint32_t *at = &part->mesh->indices[3 * (size_t)t];
            bn_vec3 corner = bn_part_vertex(part, at[0]);
            bn_vec3 a = bn_sub(bn_part_vertex(part, at[1]), corner);
            bn_vec3 b = bn_sub(bn_part_vertex(part, at[2]), corner);
            bool mirrored = part->handedness < 0;
            lights->emitters[lights->emitter_count++] = (bn_emitter){
                corner,         {mirrored ? b : a, mirrored ? a : b}, material->emission, p, t,
                material->group};
        }
    }
}

/* Roughly. It stays above 0, since a map may be bright between the points that are looked at. */
static float mean_nits(const bn_lights *lights, const bn_emitter *emitter) {
    static const bn_vec2 POINTS[] = {
        {0.33f, 0.33f}, {0.17f, 0.17f}, {0.66f, 0.17f}, {0.17f, 0.66f}};
    const bn_part *part = &lights->geometry->parts[emitter->part];
    const bn_lookup *map = &lights->materials[part->material].maps[BN_MAP_EMISSION];
    if (!map->texture) return bn_mean(emitter->nits);
    float sum = 0.002f * bn_mean(emitter->nits);
    for (size_t i = 0; i < BN_COUNT(POINTS); i++) {
        bn_mesh_point point = bn_mesh_point_on(part, emitter->triangle, POINTS[i]);
        point.coverage = 0.25f;
        sum += bn_mean(bn_mul(emitter->nits, bn_lookup_filter(map, &point).rgb)) * point.coverage;
    }
    return sum;
}

static bn_light_bounds bounds_of_emitter(const bn_lights *lights, const bn_emitter *emitter) {
    bn_vec3 a = emitter->edges[0], b = emitter->edges[1], cross = bn_cross(a, b);
    bn_vec3 middle = bn_scale(bn_add(a, b), 1.0f / 3);
    bool both_sides =
        lights->materials[lights->geometry->parts[emitter->part].material].double_sided;
    return (bn_light_bounds){
        .center = bn_add(emitter->corner, middle),
        .radius = bn_max_component(
            bn_v3(bn_length(middle), bn_length(bn_sub(a, middle)), bn_length(bn_sub(b, middle)))),
        .axis = bn_normalize_or(cross, bn_v3(0, 1, 0)),
        .spread = both_sides ? BN_PI : 0,
        .falloff = BN_PI / 2,
        .intensity = bn_max(mean_nits(lights, emitter) * bn_length(cross) / 2, LEAST_INTENSITY),
    };
}

static void build_tree(bn_lights *lights, const bn_lights *previous) {
    uint32_t count = lights->emitter_count + lights->lamps.count;
    bn_light_bounds *bounds = bn_alloc(count, sizeof *bounds);
    for (uint32_t i = 0; i < lights->emitter_count; i++)
        bounds[i] = bounds_of_emitter(lights, &lights->emitters[i]);
    for (uint32_t i = 0; i < lights->lamps.count; i++) {
        bn_light_bounds *lamp = &bounds[lights->emitter_count + i];
        *lamp = bn_lamp_bounds(&lights->lamps.items[i]);
        lamp->intensity = bn_max(lamp->intensity, LEAST_INTENSITY);
    }
    lights->tree = bn_light_tree_rebuild(previous ? &previous->tree : NULL, bounds, count);
    free(bounds);
}

bool bn_lights_open(bn_lights *lights, const bn_geometry *geometry, const bn_material *materials,
                    const Bn__Lighting *lighting, const bn_lights *previous, bn_blob_source source,
                    bn_error *err) {
    *lights = (bn_lights){
        .geometry = geometry,
        .materials = materials,
        .first_emitters = bn_alloc(geometry->part_count, sizeof(uint32_t)),
    };
    if (!bn_lamps_open(&lights->lamps, geometry->scene->manifest, lighting, &geometry->origin,
                       source, err) ||
        !bn_environment_open(&lights->environment, lighting->environment,
                             previous ? &previous->environment : NULL, source, err))
        return false;
    lights->can_be_hit = lights->lamps.surfaces.nodes || lights->environment.dome;
    weigh_suns(&lights->lamps, &lights->environment);
    add_emissive_parts(lights);
    build_tree(lights, previous);
    return true;
}

void bn_lights_close(bn_lights *lights) {
    bn_light_tree_free(&lights->tree);
    bn_lamps_close(&lights->lamps);
    bn_environment_close(&lights->environment);
    free(lights->emitters);
    free(lights->first_emitters);
}
