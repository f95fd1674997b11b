/* values.h: between the small messages of scene.proto and the types that we compute with. */
#pragma once

#include "proto/scene.pb-c.h"
#include "shared/base/vec.h"

static inline Bn__Vec3 bn_vec3_message(double x, double y, double z) {
    Bn__Vec3 message = BN__VEC3__INIT;
    message.x = x;
    message.y = y;
    message.z = z;
    return message;
}

static inline Bn__Rgb bn_rgb_message(bn_vec3 rgb) {
    Bn__Rgb message = BN__RGB__INIT;
    message.r = rgb.x;
    message.g = rgb.y;
    message.b = rgb.z;
    return message;
}

static inline bn_vec3 bn_vec3_of(const Bn__Vec3 *v) {
    return bn_v3((float)v->x, (float)v->y, (float)v->z);
}

/* to - from, rounded to floats only afterwards, so that it is exact far from the origin too. */
static inline bn_vec3 bn_vec3_between(const Bn__Vec3 *from, const Bn__Vec3 *to) {
    return bn_v3((float)(to->x - from->x), (float)(to->y - from->y), (float)(to->z - from->z));
}

static inline bn_vec3 bn_rgb_or(const Bn__Rgb *rgb, bn_vec3 absent) {
    return rgb ? bn_v3(rgb->r, rgb->g, rgb->b) : absent;
}

/* Sets an optional scalar field. */
#define BN_SET(message, field, value) ((message)->has_##field = 1, (message)->field = (value))
