/* phong.h: materials as the older formats describe them, and the physical ones that they mean. */
#pragma once

#include "services/importer/raw/habits.h"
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
    /* UVs, which count v from the bottom, are scaled, turned anticlockwise and then offset. */
    bn_vec2 scale, offset;
    float turn_deg;
    Bn__TextureUse__Wrap wrap_u, wrap_v;
    bool inverted;  /* It is of transparency for alpha, or of glossiness for roughness. */
    float strength; /* Of a bump. */
} bn_phong_map;

/* A number is NAN where the file gives none. */
typedef struct {
    const char *name;
    const bn_habits *habits;
    bn_vec3 diffuse, specular, emission;
    float shininess, roughness, metallic, opacity;
    float transmission, ior; /* Of glass. */
    bn_vec3 filter;          /* Its colour. */
    bool thin_walled, mirrors;
    bool
        map_replaces_color; /* The diffuse colour is a swatch, to be shown if the map is missing. */
    bn_phong_map maps[BN_PHONG_MAP_COUNT];
} bn_phong;

/* One of which the file has said nothing yet. `habits` may be NULL. */
bn_phong bn_phong_blank(const char *name, const bn_habits *habits);
/* Returns the index of the new material. */
uint32_t bn_phong_add(bn_raw_scene *raw, const bn_phong *phong);
/* For faces without a material: light grey paint, or white under the vertices' own colours. */
uint32_t bn_phong_add_plain(bn_raw_scene *raw, const char *name, bool painted);
