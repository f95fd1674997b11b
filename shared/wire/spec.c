#include "shared/wire/spec.h"

#include <math.h>

#include "shared/base/limits.h"
#include "shared/base/message.h"
#include "shared/scene/blob.h"
#include "shared/scene/camera.h"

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

/* Numbers are finite, enums known, and bytes are hashes. In a spec, only messages repeat. */
static bool check_fields(const ProtobufCMessage *message, bn_error *err) {
    for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *value = (const char *)message + field->offset;
        if (field->label != PROTOBUF_C_LABEL_REPEATED) {
            if (!check_value(field, value, err)) return false;
            continue;
        }
        size_t count = *(const size_t *)((const char *)message + field->quantifier_offset);
        ProtobufCMessage *const *items = *(ProtobufCMessage *const *const *)value;
        for (size_t k = 0; k < count; k++)
            if (!check_fields(items[k], err)) return false;
    }
    return true;
}

static bool check_lighting(const Bn__Lighting *lighting, bn_error *err) {
    const Bn__Environment *environment = lighting->environment;
    if (environment->kind == BN__ENVIRONMENT__KIND__MAP && !environment->map)
        return bn_fail(err, "the view's environment names no map");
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
    if (spec->sampling->bounces > BN_MAX_BOUNCES)
        return bn_fail(err, "the bounces must be at most %d", BN_MAX_BOUNCES);
    if (spec->goal->samples == 0 || spec->goal->samples > BN_MAX_SAMPLES)
        return bn_fail(err, "the samples must be from 1 to %d", BN_MAX_SAMPLES);
    const Bn__Gather *gather = spec->display->gather;
    if (gather->radius_px < 0 || gather->radius_px > BN_MAX_GATHER_RADIUS_PX)
        return bn_fail(err, "the gather's radius must be from 0 to %d", BN_MAX_GATHER_RADIUS_PX);
    return true;
}

bool bn_spec_check(const Bn__RenderSpec *spec, bn_error *err) {
    return check_fields(&spec->base, err) && check_lighting(spec->lighting, err) &&
           check_amounts(spec, err) && bn_camera_check(spec->camera, err);
}

bool bn_spec_same_scene(const Bn__RenderSpec *a, const Bn__RenderSpec *b) {
    return bn_message_equal(a->scene, b->scene);
}

bool bn_spec_same_lit_scene(const Bn__RenderSpec *a, const Bn__RenderSpec *b) {
    return bn_spec_same_scene(a, b) && bn_message_equal(a->lighting, b->lighting);
}
