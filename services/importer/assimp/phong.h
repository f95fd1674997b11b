/* phong.h: materials as the older formats describe them, and the physical ones that they mean. */
#pragma once

#include "services/importer/raw/raw_scene.h"

typedef enum {
    BN_PHONG_COLOR,
    BN_PHONG_ALPHA,
    BN_PHONG_EMISSION,
    BN_PHONG_BUMP,
    BN_PHONG_ROUGHNESS,
    BN_PHONG_METAL,
    BN_PHONG_MAP_COUNT,
} bn_phong_slot;

typedef struct {
    int32_t image;
    bn_vec2 scale, offset; /* Of UVs that count v from the bottom. */
    bool clamped;
    float strength; /* Of a bump. */
} bn_phong_map;

/* A number is NAN where the file gives none. */
typedef struct {
    const char *name;
    bn_vec3 diffuse, specular, emission, filter;
    float shininess, roughness, metallic, ior, opacity;
    bool mirrors, refracts;
    bn_phong_map maps[BN_PHONG_MAP_COUNT];
} bn_phong;

/* One of which the file has said nothing yet. */
bn_phong bn_phong_blank(const char *name);
/* Returns the index of the new material. */
uint32_t bn_phong_add(bn_raw_scene *raw, const bn_phong *phong);
