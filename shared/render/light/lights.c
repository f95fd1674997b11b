/* Collecting the lights of a scene and its edits. */
#include "shared/render/light/lights.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

/* Emissive triangles beyond this many still shine, but only scattered rays find them. */
enum { MAX_EMITTERS = 1 << 21 };
static const float SUN_RADIUS = 0.00465f, LEAST_INTENSITY = 1e-30f;

typedef struct {
    const Bn__Lamp *lamp;
    bn_vec3 position, direction, strength;
} placed_lamp;

static placed_lamp place(const Bn__Lamp *lamp, float gain, const Bn__Vec3 *origin) {
    bn_vec3 strength = bn_scale(bn_rgb_or(lamp->color, bn_splat(1)), lamp->intensity * gain);
    return (placed_lamp){lamp, bn_vec3_between(origin, lamp->position),
                         bn_normalize_or(bn_vec3_of(lamp->direction), bn_v3(0, -1, 0)),
                         bn_highest(strength, bn_splat(0))};
}

/* The scene's lamps, then the added ones. */
static placed_lamp *list_lamps(const bn_geometry *geometry, const Bn__Lighting *lighting,
                               size_t *count) {
    const Bn__Manifest *manifest = geometry->scene->manifest;
    placed_lamp *lamps = bn_alloc(manifest->n_lamps + lighting->n_lamps, sizeof *lamps);
    *count = manifest->n_lamps;
    for (size_t i = 0; i < manifest->n_lamps; i++)
        lamps[i] = place(manifest->lamps[i], lighting->lamp_gain, &geometry->origin);
    for (size_t i = 0; i < lighting->n_lamps; i++) {
        const Bn__Lamp *edit = lighting->lamps[i];
        size_t at = 0;
        while (at < manifest->n_lamps && strcmp(manifest->lamps[at]->name, edit->name) != 0) at++;
        bool added = at == manifest->n_lamps;
        lamps[added ? (*count)++ : at] =
            place(edit, added ? 1 : lighting->lamp_gain, &geometry->origin);
    }
    return lamps;
}

static bn_bulb bulb_of(const placed_lamp *placed) {
    const Bn__Lamp *lamp = placed->lamp;
    bn_bulb bulb = {placed->position,
                    placed->direction,
                    placed->strength,
                    .cone_offset = 1,
                    .inverse_range = lamp->range > 0 ? 1 / lamp->range : 0,
                    .group = lamp->group};
    if (lamp->kind != BN__LAMP__KIND__SPOT) return bulb;
    float inner = cosf(bn_radians(lamp->inner_cone_deg));
    float outer = cosf(bn_radians(lamp->outer_cone_deg));
    bulb.cone_scale = 1 / bn_max(inner - outer, 1e-5f);
    bulb.cone_offset = -outer * bulb.cone_scale;
    return bulb;
}

static void add_rectangle(bn_lights *lights, const placed_lamp *placed) {
    bn_vec3 level = bn_cross(bn_v3(0, 1, 0), placed->direction);
    level = bn_length(level) > 1e-4f ? bn_normalize(level) : bn_v3(1, 0, 0);
    bn_vec3 across = bn_scale(level, placed->lamp->width);
    bn_vec3 up = bn_scale(bn_cross(placed->direction, level), placed->lamp->height);
    for (int half = 0; half < 2; half++) {
        lights->emitters[lights->emitter_count++] =
            (bn_emitter){bn_add_scaled(placed->position, bn_add(across, up), -0.5f),
                         {across, up},
                         placed->strength,
                         BN_NO_PART,
                         .group = placed->lamp->group};
        across = bn_negate(across);
        up = bn_negate(up);
    }
}

static void add_lamp(bn_lights *lights, const placed_lamp *placed) {
    if (bn_is_black(placed->strength)) return;
    switch (placed->lamp->kind) {
    case BN__LAMP__KIND__RECTANGLE: add_rectangle(lights, placed); break;
    case BN__LAMP__KIND__DIRECTIONAL:
        lights->suns[lights->sun_count++] =
            (bn_sun){bn_negate(placed->direction), placed->strength, .group = placed->lamp->group};
        break;
    default: lights->bulbs[lights->bulb_count++] = bulb_of(placed);
    }
}

static void weigh_suns(bn_lights *lights) {
    const bn_environment *sky = &lights->environment;
    if (!bn_is_black(sky->sun_lux))
        lights->suns[lights->sun_count++] =
            (bn_sun){sky->towards_sun, sky->sun_lux, SUN_RADIUS, .group = sky->group};
    float total = 0;
    for (uint32_t i = 0; i < lights->sun_count; i++) total += bn_mean(lights->suns[i].lux);
    for (uint32_t i = 0; i < lights->sun_count; i++)
        lights->suns[i].chance = bn_mean(lights->suns[i].lux) / total;
}

/* The emitters so far are the panels. */
static bool build_panels(bn_lights *lights, bn_error *err) {
    uint32_t count = lights->emitter_count;
    if (count == 0) return true;
    bn_vec3 *corners = bn_alloc(3 * count + 1, sizeof *corners);
    lights->panel_indices = bn_alloc(3 * count, sizeof(uint32_t));
    for (uint32_t i = 0; i < 3 * count; i++) {
        const bn_emitter *emitter = &lights->emitters[i / 3];
        corners[i] = i % 3 ? bn_add(emitter->corner, emitter->edges[i % 3 - 1]) : emitter->corner;
        lights->panel_indices[i] = i;
    }
    bn_blob *blob = bn_blob_adopt((bn_bytes){(uint8_t *)corners, 3 * count * sizeof *corners});
    bn_mesh_tree *tree = bn_mesh_tree_create_prototype(
        blob, &(bn_mesh){3 * count, count, corners, lights->panel_indices},
        (bn_mesh_tree_options){lights->geometry->device}, err);
    bn_blob_release(blob);
    if (!tree) return false;
    lights->panels = bn_alloc(1, sizeof *lights->panels);
    bn_bvh_add_tree(lights->panels, tree)->part = 0;
    return true;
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
    if (emitter->part == BN_NO_PART) return bn_mean(emitter->nits);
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
        emitter->part != BN_NO_PART &&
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

static bn_light_bounds bounds_of_bulb(const bn_bulb *bulb) {
    bool spot = bulb->cone_scale > 0;
    return (bn_light_bounds){
        .center = bulb->position,
        .axis = spot ? bulb->axis : bn_v3(0, -1, 0),
        .spread = spot ? acosf(bn_clamp(-bulb->cone_offset / bulb->cone_scale, -1, 1)) : BN_PI,
        .intensity = bn_max(bn_mean(bulb->candela), LEAST_INTENSITY),
    };
}

static void build_tree(bn_lights *lights) {
    uint32_t count = lights->emitter_count + lights->bulb_count;
    bn_light_bounds *bounds = bn_alloc(count, sizeof *bounds);
    for (uint32_t i = 0; i < lights->emitter_count; i++)
        bounds[i] = bounds_of_emitter(lights, &lights->emitters[i]);
    for (uint32_t i = 0; i < lights->bulb_count; i++)
        bounds[lights->emitter_count + i] = bounds_of_bulb(&lights->bulbs[i]);
    lights->tree = bn_light_tree_build(bounds, count);
    free(bounds);
}

bool bn_lights_open(bn_lights *lights, const bn_geometry *geometry, const bn_material *materials,
                    const Bn__Lighting *lighting, const bn_lights *previous, bn_blob_source source,
                    bn_error *err) {
    size_t lamp_count = 0;
    placed_lamp *lamps = list_lamps(geometry, lighting, &lamp_count);
    *lights = (bn_lights){
        .geometry = geometry,
        .materials = materials,
        .emitters = bn_alloc(2 * lamp_count, sizeof(bn_emitter)),
        .bulbs = bn_alloc(lamp_count, sizeof(bn_bulb)),
        .first_emitters = bn_alloc(geometry->part_count, sizeof(uint32_t)),
        .suns = bn_alloc(lamp_count + 1, sizeof(bn_sun)),
    };
    for (size_t i = 0; i < lamp_count; i++) add_lamp(lights, &lamps[i]);
    free(lamps);
    if (!bn_environment_open(&lights->environment, lighting->environment,
                             previous ? &previous->environment : NULL, source, err) ||
        !build_panels(lights, err))
        return false;
    lights->can_be_hit = lights->panels || lights->environment.dome;
    weigh_suns(lights);
    add_emissive_parts(lights);
    build_tree(lights);
    return true;
}

void bn_lights_close(bn_lights *lights) {
    bn_light_tree_free(&lights->tree);
    if (lights->panels) bn_bvh_clear(lights->panels);
    free(lights->panels);
    bn_environment_close(&lights->environment);
    free(lights->emitters);
    free(lights->bulbs);
    free(lights->first_emitters);
    free(lights->panel_indices);
    free(lights->suns);
}
