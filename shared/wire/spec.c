#include "shared/wire/spec.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/limits.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"
#include "shared/film/channel.h"
#include "shared/scene/blob.h"
#include "shared/scene/camera.h"
#include "shared/scene/sensors.h"
#include "shared/scene/values.h"

enum { MAX_SCRATCH_NAME = 128 };
static const float LEAST_WEIGHT = 1e-4f;

static bool check_fields(const ProtobufCMessage *message, bn_error *err);

static bool check_value(const ProtobufCFieldDescriptor *field, const void *value, bn_error *err) {
    bool ok = true;
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: ok = isfinite(*(const float *)value); break;
    case PROTOBUF_C_TYPE_DOUBLE: ok = isfinite(*(const double *)value); break;
    case PROTOBUF_C_TYPE_BYTES:
        ok = ((const ProtobufCBinaryData *)value)->len == BN_HASH_BYTES;
        break;
    case PROTOBUF_C_TYPE_ENUM:
        ok = protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)value) != NULL;
        break;
    case PROTOBUF_C_TYPE_MESSAGE: return check_fields(*(ProtobufCMessage *const *)value, err);
    default: break;
    }
    return ok || bn_fail(err, "the view's %s is out of range", field->name);
}

/* Of one value of a repeated field; 0 for a type whose values need no check. */
static size_t checked_size(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_FLOAT: return sizeof(float);
    case PROTOBUF_C_TYPE_DOUBLE: return sizeof(double);
    case PROTOBUF_C_TYPE_BYTES: return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_ENUM: return sizeof(int);
    case PROTOBUF_C_TYPE_MESSAGE: return sizeof(ProtobufCMessage *);
    default: return 0;
    }
}

/* Numbers are finite, enums known, and bytes are hashes. */
static bool check_fields(const ProtobufCMessage *message, bn_error *err) {
    for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const char *values = (const char *)message + field->offset;
        size_t count = 1, size = checked_size(field->type);
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            count = *(const size_t *)((const char *)message + field->quantifier_offset);
            values = *(const char *const *)values;
        }
        for (size_t k = 0; size && k < count; k++)
            if (!check_value(field, values + k * size, err)) return false;
    }
    return true;
}

static bool check_lighting(const Bn__Lighting *lighting, bn_error *err) {
    const Bn__Environment *environment = lighting->environment;
    if (environment->kind == BN__ENVIRONMENT__KIND__MAP && !environment->map)
        return bn_fail(err, "the view's environment names no map");
    if (lighting->group_count < 1 || lighting->group_count > BN_MAX_GROUPS)
        return bn_fail(err, "the view must have from 1 to %d groups of lights", BN_MAX_GROUPS);
    bool negative =
        environment->strength < 0 || lighting->lamp_gain < 0 || lighting->emission_gain < 0;
    for (size_t i = 0; i < lighting->n_lamps; i++) negative |= lighting->lamps[i]->intensity < 0;
    return !negative || bn_fail(err, "the view has a light of negative strength");
}

static bool check_amounts(const Bn__RenderSpec *spec, bn_error *err) {
    uint32_t width = spec->sampling->width, height = spec->sampling->height;
    if (width == 0 || height == 0 || width > BN_MAX_PICTURE_SIDE || height > BN_MAX_PICTURE_SIDE ||
        width * height > BN_MAX_PICTURE_PIXELS)
        return bn_fail(err, "a picture of %ux%u is empty or larger than 8K", width, height);
    uint32_t most_bounces = spec->sampling->n_grids > 0 ? BN_MAX_SENSOR_BOUNCES : BN_MAX_BOUNCES;
    if (spec->sampling->bounces > most_bounces)
        return bn_fail(err, "the bounces must be at most %u", most_bounces);
    if (spec->goal->samples == 0 || spec->goal->samples > BN_MAX_SAMPLES)
        return bn_fail(err, "the samples must be from 1 to %d", BN_MAX_SAMPLES);
    const Bn__Gather *gather = spec->display->gather;
    if (gather->radius_px < 0 || gather->radius_px > BN_MAX_GATHER_RADIUS_PX)
        return bn_fail(err, "the gather's radius must be from 0 to %d", BN_MAX_GATHER_RADIUS_PX);
    return true;
}

bool bn_is_scratch_name(const char *name) {
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-");
    return length > 0 && length <= MAX_SCRATCH_NAME && !name[length] && name[0] != '.';
}

static bool check_share(const Bn__Share *share, bn_error *err) {
    if (!share) return true;
    if (share->weight < LEAST_WEIGHT || share->weight > 1 / LEAST_WEIGHT)
        return bn_fail(err, "the workspace's weight is out of range");
    return !share->checkpoint || bn_is_scratch_name(share->checkpoint) ||
           bn_fail(err, "the checkpoint's name is not that of a folder");
}

bool bn_spec_check(const Bn__RenderSpec *spec, bn_error *err) {
    return check_fields(&spec->base, err) && check_lighting(spec->lighting, err) &&
           check_amounts(spec, err) && check_share(spec->share, err) &&
           bn_camera_check(spec->camera, err);
}

bool bn_spec_check_view(const Bn__RenderSpec *spec, bn_error *err) {
    return check_fields(&spec->camera->base, err) && check_fields(&spec->sampling->base, err) &&
           check_amounts(spec, err) && bn_camera_check(spec->camera, err);
}

static uint64_t digest(uint64_t earlier, const void *message) {
    bn_bytes packed = bn_message_pack(message);
    bn_hash hash = bn_hash_of(packed.data, packed.size);
    free(packed.data);
    uint64_t own;
    memcpy(&own, hash.bytes, sizeof own);
    return bn_mix64(earlier) ^ own ?: 1;
}

uint64_t bn_spec_scene_id(const Bn__RenderSpec *spec) { return digest(0, spec->scene); }

uint64_t bn_spec_lit_scene_id(const Bn__RenderSpec *spec) {
    return digest(bn_spec_scene_id(spec), spec->lighting);
}

uint64_t bn_spec_samples_id(const Bn__RenderSpec *spec) {
    return digest(digest(bn_spec_lit_scene_id(spec), spec->camera) + spec->goal->quality,
                  spec->sampling);
}

bool bn_spec_is_calibrated(const Bn__RenderSpec *spec) {
    const Bn__Environment *environment = spec->lighting->environment;
    const Bn__Display *display = spec->display;
    const Bn__Rgb *gain = environment->group < display->n_group_gains
                              ? display->group_gains[environment->group]
                              : NULL;
    bn_vec3 mixed = bn_mul(bn_rgb_or(gain, bn_splat(1)), bn_rgb_or(environment->tint, bn_splat(1)));
    return !environment->unitless || environment->strength * bn_max_component(mixed) == 0;
}

uint32_t bn_spec_groups(const Bn__RenderSpec *spec) { return spec->lighting->group_count; }
