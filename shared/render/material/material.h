/* material.h: a scene's materials with the designer's edits, and their values on a surface. */
#pragma once

#include <glib.h>

#include "proto/spec.pb-c.h"
#include "shared/render/material/bsdf.h"
#include "shared/render/material/lookup.h"

typedef enum {
    BN_MAP_COLOR,
    BN_MAP_METAL_ROUGHNESS,
    BN_MAP_NORMAL,
    BN_MAP_EMISSION,
    BN_MAP_SPECULAR,
    BN_MAP_SPECULAR_COLOR,
    BN_MAP_TRANSMISSION,
    BN_MAP_COAT,
    BN_MAP_COAT_ROUGHNESS,
    BN_MAP_COAT_NORMAL,
    BN_MAP_SHEEN_COLOR,
    BN_MAP_SHEEN_ROUGHNESS,
    BN_MAP_TRANSLUCENCY,
    BN_MAP_TRANSLUCENT_COLOR,
    BN_MAP_COUNT,
} bn_map;

/* Glass up to this roughness blurs by a degree or two, which light that falls through it does not
 * show. */
#define BN_CLEAR_ROUGHNESS 0.2f

typedef struct {
    bool matte;       /* Opaque and exactly Lambertian. */
    bool see_through; /* Some light may pass straight through it somewhere. */
    bool
        passes_diffused; /* The same for diffused rays and shadow rays, which more glass lets by. */
    bool solid_glass;    /* Its mesh bounds a medium that light may enter. */
    bool scatters_through; /* As frosted glass and curtains do. */
    bool emits, absorbs, unlit, double_sided;
    bool hides_back; /* Unscattered camera rays pass through its back. */
    bool hidden_from_camera;
    bool covers_vertex_colors;
    bool casts_no_shadow; /* Diffused rays find only its emission. */
    bool detailed;        /* It has other maps than of colour and emission. */
    Bn__Material__AlphaMode alpha_mode;
    float alpha_cutoff;
    bn_material_values factors;
    bn_vec3 emission;   /* Nits. */
    uint32_t group;     /* Of that light. */
    bn_vec3 absorption; /* A metre, inside it. */
    float normal_scale, coat_normal_scale;
    bn_lookup maps[BN_MAP_COUNT];
} bn_material;

/* As bn_part.material counts them. They point into the scene. */
typedef struct {
    bn_material *items;
    GHashTable *finish_textures; /* Those that edits name. */
} bn_materials;

/* Whether it fails or not, *out is then for bn_materials_close. */
bool bn_materials_open(bn_materials *out, const bn_scene *scene, const Bn__Lighting *lighting,
                       bn_blob_source source, bn_error *err);
void bn_materials_close(bn_materials *materials);

/* The base colour, and the alpha that its mode makes of it. */
bn_rgba bn_material_color(const bn_material *material, const bn_mesh_point *point);
/* Nits, after alpha and a clear coat, at such a cosine to the triangle, on a side that emits. */
bn_vec3 bn_material_emission(const bn_material *material, const bn_mesh_point *point, float cosine);
/* Whether its glass, if it has any, is smooth enough for diffused rays to pass unbent. */
bool bn_material_is_clear(const bn_material *material, const bn_mesh_point *point);
void bn_material_bsdf(const bn_material *material, const bn_surface *surface, bn_vec3 out,
                      const bn_boundary *boundary, bn_bsdf *bsdf);
