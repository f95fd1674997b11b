/* lights.h: all that gives light under one lighting, and sampling it.
 * Lights come in three families, which are sampled apart: nearby ones, through the tree; suns; and
 * the environment's dome.
 * Ownership: lights borrow their geometry and materials.
 * Threads:   immutable. */
#pragma once

#include "shared/render/light/environment.h"
#include "shared/render/light/lamps.h"
#include "shared/render/material/material.h"
#include "shared/simd/simd.h"

/* A glowing triangle of a mesh. */
typedef struct {
    bn_vec3 corner, edges[2]; /* Anticlockwise from the front. */
    bn_vec3 nits;             /* Before its material's maps. */
    uint32_t part, triangle;
    uint32_t group;
} bn_emitter;

typedef struct {
    const bn_geometry *geometry;
    const bn_material *materials;

    /* The tree's lights are the emitters, and then the lamps. */
    bn_light_tree tree;
    bn_emitter *emitters;
    uint32_t emitter_count;
    uint32_t *first_emitters; /* For each part; BN_NO_LIGHT unless its triangles are in the tree. */
    bn_lamps lamps;           /* Its suns end with the sky's. */
    bn_environment environment;
    bool can_be_hit; /* Some light is not a point or a direction. */
} bn_lights;

/* `previous` may be NULL. Whether it fails or not, *lights is then for bn_lights_close. */
bool bn_lights_open(bn_lights *lights, const bn_geometry *geometry, const bn_material *materials,
                    const Bn__Lighting *lighting, const bn_lights *previous, bn_blob_source source,
                    bn_error *err);
void bn_lights_close(bn_lights *lights);

/* The choices have been through bn_light_tree_choose. Each has a number in `u` and one in `v`. */
void bn_lights_sample_nearby(const bn_lights *lights, const bn_light_choice *choices,
                             const float *u, const float *v, uint32_t count,
                             bn_light_sample *samples);
bn_light_sample bn_lights_sample_sun(const bn_lights *lights, bn_vec2 u);

/* The density with which the receiver samples the point of an emitter that it sees so far away. */
float bn_lights_emitter_pdf(const bn_lights *lights, uint32_t emitter, const bn_receiver *receiver,
                            bn_vec3 direction, float distance);
/* The radiance of the sun's disc, if the direction is in it. */
bn_vec3 bn_lights_sun_disc(const bn_lights *lights, bn_vec3 direction);
