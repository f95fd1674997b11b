#include "services/gateway/workspace/camera.h"

#include <string.h>

#include "services/gateway/base/fields.h"
#include "shared/base/message.h"
#include "shared/scene/camera.h"

#define PROJECTIONS "perspective|orthographic"

enum { NAMES_IN_ERROR = 12 };

static const bn_field FIELDS[] = {
    {"position", BN_FIELD_VECTOR, .required = true},
    {"target", BN_FIELD_VECTOR, .required = true},
    {"up", BN_FIELD_VECTOR},
    {"projection", BN_FIELD_WORD, .words = PROJECTIONS},
    {"yfov_deg", BN_FIELD_NUMBER, 0.01, 179},
    {"ymag", BN_FIELD_NUMBER, 1e-12, 1e12},
    {"section_height", BN_FIELD_NUMBER, -1e12, 1e12, .nullable = true},
    {"name", BN_FIELD_TEXT},
    {"epoch", BN_FIELD_READ_ONLY},
    {0},
};

json_t *bn_json_vec3(const Bn__Vec3 *vector) {
    return json_pack("[fff]", vector->x, vector->y, vector->z);
}

json_t *bn_camera_json(const Bn__Camera *camera) {
    json_t *json = json_object();
    json_object_set_new(json, "position", bn_json_vec3(camera->position));
    json_object_set_new(json, "target", bn_json_vec3(camera->target));
    json_object_set_new(json, "up", bn_json_vec3(camera->up));
    json_object_set_new(json, "projection",
                        json_string(camera->orthographic ? "orthographic" : "perspective"));
    json_object_set_new(json, "yfov_deg", json_real(camera->yfov_deg));
    json_object_set_new(json, "ymag", json_real(camera->ymag));
    json_object_set_new(json, "section_height",
                        bn_json_number(camera->has_section_height, camera->section_height));
    return json;
}

static Bn__Vec3 vector_at(const json_t *camera, const char *key) {
    Bn__Vec3 v = bn_vec3_message(0, 1, 0); /* Only `up` can be absent. */
    json_unpack(json_object_get(camera, key), "[FFF]", &v.x, &v.y, &v.z);
    return v;
}

Bn__Camera *bn_camera_message(const json_t *camera) {
    Bn__Vec3 position = vector_at(camera, "position"), target = vector_at(camera, "target"),
             up = vector_at(camera, "up");
    Bn__Camera message = BN__CAMERA__INIT;
    message.position = &position;
    message.target = &target;
    message.up = &up;
    BN_SET(&message, orthographic,
           bn_word_index(PROJECTIONS, bn_json_string_at(camera, "projection")) == 1);
    if (bn_json_has_number(camera, "yfov_deg"))
        BN_SET(&message, yfov_deg, bn_json_number_at(camera, "yfov_deg"));
    if (bn_json_has_number(camera, "ymag"))
        BN_SET(&message, ymag, bn_json_number_at(camera, "ymag"));
    if (bn_json_has_number(camera, "section_height"))
        BN_SET(&message, section_height, bn_json_number_at(camera, "section_height"));
    return bn_message_clone(&message);
}

static json_t *camera_called(const Bn__Manifest *manifest, const char *name, bn_error *err) {
    size_t count = manifest ? manifest->n_cameras : 0;
    bn_error_set(err, "the scene has no camera called '%.100s'", name);
    for (size_t i = 0; i < count; i++) {
        const char *own = manifest->cameras[i]->name ? manifest->cameras[i]->name : "";
        if (strcmp(own, name) == 0) return bn_camera_json(manifest->cameras[i]);
        if (i < NAMES_IN_ERROR)
            bn_error_set(err, "%s%s '%s'", err->text, i ? "," : "; it has", own);
    }
    return NULL;
}

json_t *bn_camera_change(const json_t *base, const json_t *changes, const Bn__Manifest *manifest,
                         bn_error *err) {
    const char *name = bn_json_string_at(changes, "name");
    json_t *named = name ? camera_called(manifest, name, err) : NULL;
    if (name && !named) return NULL;
    json_t *fields = bn_fields_apply(FIELDS, named ? named : base, changes, err);
    Bn__Camera *message = fields ? bn_camera_message(fields) : NULL;
    json_t *camera = message && bn_camera_check(message, err) ? bn_camera_json(message) : NULL;
    bn_message_free(message);
    json_decref(fields);
    json_decref(named);
    return camera;
}

json_t *bn_camera_read(const json_t *stored, bn_error *err) {
    return bn_camera_change(NULL, stored, NULL, err);
}
