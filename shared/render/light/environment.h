/* environment.h: the light from infinitely far away, and sampling it by brightness.
 * Threads: immutable. */
#pragma once

#include "shared/render/math/directions.h"
#include "shared/scene/blob.h"

#define BN_SUN_RADIUS 0.00465f /* Radians. */

/* A map and its distribution, which turning or dimming an environment does not make again. */
typedef struct bn_dome bn_dome;

typedef struct {
    bn_dome *dome; /* NULL if it is all black. */
    bn_vec3 gain;  /* On the map. */
    uint32_t group;
    float turns; /* Clockwise from above, from 0 to 1. */
    /* The sky's sun, which is not in the map. */
    bn_vec3 towards_sun, sun_lux;
} bn_environment;

/* Radiance from a direction, and the density of sampling that. */
typedef struct {
    bn_vec3 direction, radiance;
    float pdf;
} bn_far_light;

/* `previous` may be NULL. Whether it fails or not, *out is then for bn_environment_close. */
bool bn_environment_open(bn_environment *out, const Bn__Environment *settings,
                         const bn_environment *previous, bn_blob_source source, bn_error *err);
void bn_environment_close(bn_environment *environment);

/* A direction, and where it lies on the map and among its cells. */
typedef struct {
    bn_vec3 direction;
    bn_vec2 point;
    uint32_t column, row;
} bn_dome_place;

/* The rest need a dome. The first two begin to fetch what the third will read. */
bn_dome_place bn_environment_find(const bn_environment *environment, bn_vec3 direction);
bn_dome_place bn_environment_choose(const bn_environment *environment, bn_vec2 u);
bn_far_light bn_environment_at(const bn_environment *environment, const bn_dome_place *place);

static inline bn_far_light bn_environment_towards(const bn_environment *environment,
                                                  bn_vec3 direction) {
    bn_dome_place place = bn_environment_find(environment, direction);
    return bn_environment_at(environment, &place);
}
