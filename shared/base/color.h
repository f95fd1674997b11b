/* color.h: conversions to and from linear Rec.709. */
#pragma once

#include "shared/base/vec.h"

enum { BN_MIN_KELVIN = 1700, BN_MAX_KELVIN = 20000 };

static inline float bn_srgb_decode(float coded) {
    return coded <= 0.04045f ? coded / 12.92f : powf((coded + 0.055f) / 1.055f, 2.4f);
}

static inline float bn_srgb_encode(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

static inline bn_vec3 bn_rgb_from_xyz(bn_vec3 xyz) {
    return bn_v3(bn_dot(xyz, bn_v3(3.2404542f, -1.5371385f, -0.4985314f)),
                 bn_dot(xyz, bn_v3(-0.9692660f, 1.8760108f, 0.0415560f)),
                 bn_dot(xyz, bn_v3(0.0556434f, -0.2040259f, 1.0572252f)));
}

/* The colour of a black body, with a luminance of 1 and no negative component. */
bn_vec3 bn_rgb_from_kelvin(float kelvin);
