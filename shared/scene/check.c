#include "shared/scene/check.h"

#include "shared/scene/camera.h"
#include "shared/scene/scene.h"

static const double MAX_SCALE = 1e9, MAX_FACTOR = 1e3, MAX_BLOB_BYTES = 0x1p40;

static bool within(double x, double low, double high) { return x >= low && x <= high; }
static bool is_fraction(float x) { return within(x, 0, 1); }
static bool is_length(float x) { return within(x, 0, BN_MAX_COORDINATE); }

static bool rgb_below(const Bn__Rgb *rgb, double high) {
    return !rgb || (within(rgb->r, 0, high) && within(rgb->g, 0, high) && within(rgb->b, 0, high));
}

static bool is_point(const Bn__Vec3 *p) {
    return fabs(p->x) <= BN_MAX_COORDINATE && fabs(p->y) <= BN_MAX_COORDINATE &&
           fabs(p->z) <= BN_MAX_COORDINATE;
}

static bool is_enum(const ProtobufCEnumDescriptor *type, int value) {
    return protobuf_c_enum_descriptor_get_value(type, value) != NULL;
}

static bool is_ref(const Bn__BlobRef *ref) {
    return ref->hash.len == BN_HASH_BYTES && within((double)ref->size, 1, MAX_BLOB_BYTES);
}

static bool is_texture_use(const Bn__TextureUse *use, size_t texture_count) {
    bool ok = use->texture < texture_count && use->uv_set <= 1 &&
              is_enum(&bn__texture_use__wrap__descriptor, use->wrap_u) &&
              is_enum(&bn__texture_use__wrap__descriptor, use->wrap_v) &&
              (use->n_transform == 0 || use->n_transform == 6);
    for (size_t i = 0; i < use->n_transform; i++) ok &= fabsf(use->transform[i]) <= BN_MAX_UV;
    return ok;
}

size_t bn_material_textures(const Bn__Material *material,
                            Bn__TextureUse *uses[BN_MAX_MATERIAL_TEXTURES]) {
    size_t count = 0;
    for (unsigned i = 0; i < bn__material__descriptor.n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &bn__material__descriptor.fields[i];
        if (field->descriptor != &bn__texture_use__descriptor) continue;
        Bn__TextureUse *use = *(Bn__TextureUse *const *)((const char *)material + field->offset);
        if (use) uses[count++] = use;
    }
    return count;
}

static bool is_material(const Bn__Material *m, size_t texture_count) {
    Bn__TextureUse *uses[BN_MAX_MATERIAL_TEXTURES];
    for (size_t i = bn_material_textures(m, uses); i-- > 0;)
        if (!is_texture_use(uses[i], texture_count)) return false;
    return is_enum(&bn__material__alpha_mode__descriptor, m->alpha_mode) &&
           rgb_below(m->color, 1) && rgb_below(m->emission, BN_MAX_LIGHT) &&
           rgb_below(m->specular_color, MAX_FACTOR) && rgb_below(m->attenuation_color, 1) &&
           rgb_below(m->sheen_color, 1) && rgb_below(m->diffuse_transmission_color, 1) &&
           is_fraction(m->diffuse_transmission) && is_fraction(m->alpha) &&
           is_fraction(m->metallic) && is_fraction(m->roughness) && is_fraction(m->specular) &&
           is_fraction(m->transmission) && is_fraction(m->clearcoat) &&
           is_fraction(m->clearcoat_roughness) && is_fraction(m->sheen_roughness) &&
           within(m->alpha_cutoff, 0, MAX_FACTOR) && within(m->ior, 1, MAX_FACTOR) &&
           is_length(m->attenuation_distance) && fabsf(m->normal_scale) <= MAX_FACTOR &&
           fabsf(m->clearcoat_normal_scale) <= MAX_FACTOR;
}

double bn_transform_cofactor(const double rows[12], int row, int column) {
    const double *a = &rows[4 * ((row + 1) % 3)], *b = &rows[4 * ((row + 2) % 3)];
    int i = (column + 1) % 3, j = (column + 2) % 3;
    return a[i] * b[j] - a[j] * b[i];
}

double bn_transform_determinant(const double rows[12]) {
    return rows[0] * bn_transform_cofactor(rows, 0, 0) +
           rows[1] * bn_transform_cofactor(rows, 0, 1) +
           rows[2] * bn_transform_cofactor(rows, 0, 2);
}

bool bn_transform_is_usable(const double rows[12]) {
    double determinant = bn_transform_determinant(rows);
    bool ok = determinant != 0;
    for (int row = 0; row < 3; row++) {
        ok &= fabs(rows[4 * row + 3]) <= BN_MAX_COORDINATE;
        for (int column = 0; column < 3; column++)
            ok &= fabs(rows[4 * row + column]) <= MAX_SCALE &&
                  fabs(bn_transform_cofactor(rows, row, column)) <= MAX_SCALE * fabs(determinant);
    }
    return ok;
}

bool bn_instance_is_in_reach(const double rows[12], bn_mesh_box box) {
    double x = bn_max(-box.low.x, box.high.x), y = bn_max(-box.low.y, box.high.y),
           z = bn_max(-box.low.z, box.high.z);
    bool ok = true;
    for (const double *r = rows; r < rows + 12; r += 4)
        ok &= fabs(r[0]) * x + fabs(r[1]) * y + fabs(r[2]) * z + fabs(r[3]) <= BN_MAX_COORDINATE;
    return ok;
}

static bool is_instance(const Bn__Instance *instance, const Bn__Manifest *manifest) {
    return instance->mesh < manifest->n_meshes && instance->material < manifest->n_materials &&
           instance->object < manifest->n_objects && is_length(instance->uv_metres) &&
           instance->n_transform == 12 && bn_transform_is_usable(instance->transform);
}

bool bn_lamp_is_usable(const Bn__Lamp *lamp) {
    return is_enum(&bn__lamp__kind__descriptor, lamp->kind) && is_point(lamp->position) &&
           is_point(lamp->direction) && bn_length(bn_vec3_of(lamp->direction)) > 1e-6f &&
           rgb_below(lamp->color, MAX_FACTOR) && within(lamp->intensity, 0, BN_MAX_LIGHT) &&
           within(lamp->outer_cone_deg, 0, 180) &&
           within(lamp->inner_cone_deg, 0, lamp->outer_cone_deg) && is_length(lamp->width) &&
           is_length(lamp->height) && is_length(lamp->range) && is_length(lamp->radius) &&
           within(lamp->angle_deg, 0, 180) && (!lamp->across || is_point(lamp->across)) &&
           (!lamp->profile || is_ref(lamp->profile)) &&
           within(lamp->profile_lumens, 0, BN_MAX_LIGHT) && lamp->group == 0;
}

static bool is_environment(const Bn__Environment *sky) {
    return is_enum(&bn__environment__kind__descriptor, sky->kind) &&
           (sky->map ? is_ref(sky->map) : sky->kind != BN__ENVIRONMENT__KIND__MAP) &&
           within(sky->strength, 0, MAX_SCALE) && fabsf(sky->rotation_deg) <= MAX_FACTOR &&
           within(sky->haze, 0, MAX_FACTOR) && is_fraction(sky->cloud) &&
           fabsf(sky->sun_elevation_deg) <= 90 && fabsf(sky->sun_azimuth_deg) <= MAX_FACTOR;
}

static bool has_bounds(const Bn__Manifest *manifest) {
    const Bn__Vec3 *low = manifest->bounds_min, *high = manifest->bounds_max;
    return is_point(low) && is_point(high) && low->x <= high->x && low->y <= high->y &&
           low->z <= high->z;
}

static bool refuse(const char *part, size_t index, bn_error *err) {
    return bn_fail(err, "%s %zu of the compiled scene has a value out of range", part, index);
}

bool bn_manifest_check(const Bn__Manifest *m, bn_error *err) {
    if (m->format != BN_SCENE_FORMAT)
        return bn_fail(err, "the compiled scene has format %u, and this release reads format %d",
                       m->format, BN_SCENE_FORMAT);
    for (size_t i = 0; i < m->n_meshes; i++)
        if (!is_ref(m->meshes[i])) return refuse("mesh", i, err);
    for (size_t i = 0; i < m->n_textures; i++)
        if (!is_ref(m->textures[i])) return refuse("texture", i, err);
    for (size_t i = 0; i < m->n_materials; i++)
        if (!is_material(m->materials[i], m->n_textures)) return refuse("material", i, err);
    for (size_t i = 0; i < m->n_instances; i++)
        if (!is_instance(m->instances[i], m)) return refuse("instance", i, err);
    for (size_t i = 0; i < m->n_lamps; i++)
        if (!bn_lamp_is_usable(m->lamps[i])) return refuse("lamp", i, err);
    for (size_t i = 0; i < m->n_cameras; i++)
        if (!bn_camera_check(m->cameras[i], err)) return refuse("camera", i, err);
    if (m->n_cameras == 0) return bn_fail(err, "the compiled scene has no camera");
    if (!is_environment(m->environment) || !has_bounds(m) ||
        !within(m->emission_gain, 0, MAX_SCALE))
        return bn_fail(err, "the compiled scene's environment or bounds are out of range");
    return true;
}
