/* What a node holds: a mesh, perhaps many times over, a lamp and a camera. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/gltf/document.h"
#include "shared/base/memory.h"

static const double DEGREES = 180 / M_PI;

/* EXT_mesh_gpu_instancing: an array that is NULL has its default for every copy. */
typedef struct {
    size_t count;
    float *translations, *rotations, *scales;
    uint32_t first_object; /* Each copy is one. */
} copies;

static bool read_copies(bn_gltf *gltf, const json_t *node, copies *out, bn_error *err) {
    const json_t *instancing = bn_gltf_extension(node, "EXT_mesh_gpu_instancing");
    const struct {
        const char *name;
        size_t width;
        float **values;
    } arrays[] = {{"TRANSLATION", 3, &out->translations},
                  {"ROTATION", 4, &out->rotations},
                  {"SCALE", 3, &out->scales}};
    bool counted = false;
    for (size_t i = 0; i < BN_COUNT(arrays); i++) {
        size_t accessor =
            bn_gltf_size(json_object_get(instancing, "attributes"), arrays[i].name, BN_GLTF_NONE);
        if (accessor == BN_GLTF_NONE) continue;
        if (!counted && !bn_gltf_accessor_count(gltf, accessor, &out->count, err)) return false;
        counted = true;
        if (!bn_limit_check(gltf->raw->options, BN_LIMIT_INSTANCES, (double)out->count, err))
            return false;
        *arrays[i].values = bn_gltf_floats(gltf, accessor, out->count, arrays[i].width, err);
        if (!*arrays[i].values) return false;
    }
    return true;
}

static bn_affine transform_of_copy(const copies *all, size_t i) {
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    for (size_t c = 0; all->translations && c < 3; c++)
        translation[c] = all->translations[3 * i + c];
    for (size_t c = 0; all->rotations && c < 4; c++) rotation[c] = all->rotations[4 * i + c];
    for (size_t c = 0; all->scales && c < 3; c++) scale[c] = all->scales[3 * i + c];
    return bn_affine_compose(translation, rotation, scale);
}

static bool place_primitive(bn_gltf *gltf, const json_t *node, const json_t *mesh,
                            const json_t *primitive, const bn_affine *world, const copies *all,
                            bn_error *err) {
    const json_t *weights = json_object_get(node, "weights") ?: json_object_get(mesh, "weights");
    bool has_joints = json_object_get(json_object_get(primitive, "attributes"), "JOINTS_0");
    size_t skin = has_joints ? bn_gltf_size(node, "skin", BN_GLTF_NONE) : BN_GLTF_NONE;
    bn_placement placement;
    if (!bn_gltf_read_primitive(gltf, primitive, weights, skin, &placement, err)) return false;
    for (size_t i = 0; placement.mesh != UINT32_MAX && i < all->count; i++) {
        bn_affine copy = transform_of_copy(all, i);
        placement.object = all->first_object + (uint32_t)i;
        placement.transform = skin == BN_GLTF_NONE ? bn_affine_multiply(world, &copy) : copy;
        if (!bn_raw_place(gltf->raw, placement, err)) return false;
    }
    return true;
}

static bool read_mesh(bn_gltf *gltf, const json_t *node, const char *group, const bn_affine *world,
                      bn_error *err) {
    size_t index = bn_gltf_size(node, "mesh", BN_GLTF_NONE);
    if (index == BN_GLTF_NONE) return true;
    const json_t *mesh = bn_gltf_item(gltf, "meshes", index, err);
    if (!mesh) return false;
    copies all = {.count = 1, .first_object = (uint32_t)gltf->raw->objects.count};
    bool ok = read_copies(gltf, node, &all, err);
    const char *name = bn_gltf_text(*bn_gltf_text(node, "name") ? node : mesh, "name");
    for (size_t i = 0; ok && i < all.count; i++) bn_raw_add_object(gltf->raw, name, group);
    const json_t *primitives = json_object_get(mesh, "primitives");
    for (size_t i = 0; ok && i < json_array_size(primitives); i++)
        ok = place_primitive(gltf, node, mesh, json_array_get(primitives, i), world, &all, err);
    if (!ok) bn_error_prefix(err, "meshes[%zu]", index);
    free(all.translations);
    free(all.rotations);
    free(all.scales);
    return ok;
}

/* Blender's users name the object, and leave what it holds as "Point.003" or "Camera". */
static const char *name_of(const json_t *held, const json_t *node) {
    static const char *const STOCK[] = {"", "Camera", "Light", "Point", "Spot", "Sun"};
    const char *own = bn_gltf_text(held, "name"), *outer = bn_gltf_text(node, "name");
    for (size_t i = 0; *outer && i < BN_COUNT(STOCK); i++) {
        size_t length = strlen(STOCK[i]);
        if (strncmp(own, STOCK[i], length) == 0 && (own[length] == '.' || !own[length]))
            return outer;
    }
    return own;
}

static bool read_lamp(bn_gltf *gltf, const json_t *node, const bn_affine *world, bn_error *err) {
    const json_t *use = bn_gltf_extension(node, "KHR_lights_punctual");
    if (!use) return true;
    const json_t *lights =
        json_object_get(bn_gltf_extension(gltf->root, "KHR_lights_punctual"), "lights");
    const json_t *light = json_array_get(lights, bn_gltf_size(use, "light", BN_GLTF_NONE));
    if (!light) return bn_fail(err, "a node's light is out of range");
    const char *type = bn_gltf_text(light, "type");
    bool spot = strcmp(type, "spot") == 0, directional = strcmp(type, "directional") == 0;
    if (!spot && !directional && strcmp(type, "point") != 0) {
        bn_raw_note(gltf->raw, "Lights of the type \"%.40s\" are ignored.", type);
        return true;
    }

    Bn__Lamp *lamp = bn_raw_add_lamp(gltf->raw, name_of(light, node), world);
    if (spot) lamp->kind = BN__LAMP__KIND__SPOT;
    if (directional) lamp->kind = BN__LAMP__KIND__DIRECTIONAL;
    *lamp->color = bn_rgb_message(bn_gltf_rgb(light, "color", 1));
    lamp->intensity = (float)bn_gltf_number(light, "intensity", 1);
    lamp->range = (float)bn_gltf_number(light, "range", 0);
    const json_t *cone = json_object_get(light, "spot");
    lamp->inner_cone_deg = (float)(DEGREES * bn_gltf_number(cone, "innerConeAngle", 0));
    lamp->outer_cone_deg = (float)(DEGREES * bn_gltf_number(cone, "outerConeAngle", M_PI / 4));
    return bn_raw_expect_instance(gltf->raw, err);
}

static bool read_camera(bn_gltf *gltf, const json_t *node, const bn_affine *world, bn_error *err) {
    size_t index = bn_gltf_size(node, "camera", BN_GLTF_NONE);
    if (index == BN_GLTF_NONE) return true;
    const json_t *lens = bn_gltf_item(gltf, "cameras", index, err);
    if (!lens) return false;
    Bn__Camera *camera = bn_raw_add_camera(gltf->raw, name_of(lens, node), world);
    camera->orthographic = strcmp(bn_gltf_text(lens, "type"), "orthographic") == 0;
    const json_t *projection =
        json_object_get(lens, camera->orthographic ? "orthographic" : "perspective");
    camera->ymag = fabs(bn_gltf_number(projection, "ymag", 1));
    camera->yfov_deg = DEGREES * bn_gltf_number(projection, "yfov", M_PI / 4);
    camera->near_m = bn_gltf_number(projection, "znear", 0);
    camera->far_m = bn_gltf_number(projection, "zfar", 0);
    return true;
}

bool bn_gltf_read_contents(bn_gltf *gltf, const json_t *node, const char *group,
                           const bn_affine *world, bn_error *err) {
    return read_mesh(gltf, node, group, world, err) && read_lamp(gltf, node, world, err) &&
           read_camera(gltf, node, world, err);
}
