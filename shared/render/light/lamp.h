/* lamp.h: one lamp at a finite distance: its shape, the intensity that it sends each way, and
 * sampling it. Every part of its surface sends out the same distribution.
 * Ownership: a lamp borrows its profile.
 * Threads:   immutable. */
#pragma once

#include "proto/scene.pb-c.h"
#include "shared/render/light/tree.h"

/* Light that would arrive if nothing were in the way. */
typedef struct {
    bn_vec3 direction;
    float distance; /* How far the way must be free. */
    bn_vec3 light;  /* Over the density of the sample. Black if it gives none. */
    float pdf;      /* By solid angle; 0 if no scattered ray could find this light. */
    uint32_t group;
    bool of_mesh; /* It is an emissive surface, not a lamp. */
} bn_light_sample;

/* A shadow ray stops this share short, since a lamp often lies right on its ceiling. */
#define BN_SHADOW_SHORTFALL 1e-4f

/* 1 - the cosine of a cone's half angle, in a form that stays exact for narrow ones. */
static inline float bn_cap_of(float radians) { return 2 * bn_square(sinf(radians / 2)); }

/* Evenly within such a cone. */
static inline bn_vec3 bn_sample_cap(bn_vec3 axis, float cap, bn_vec2 u) {
    float drop = u.x * cap, aside = sqrtf(drop * (2 - drop));
    bn_vec2 around = bn_circle_point(u.y);
    return bn_out_of_frame(bn_frame_around(axis),
                           bn_v3(aside * around.x, aside * around.y, 1 - drop));
}

/* A checked profile, and the bounds of a lamp that has it at an intensity of 1. */
typedef struct {
    const Bn__Profile *table;
    bn_light_bounds bounds;
} bn_lamp_profile;

typedef struct {
    enum { BN_LAMP_POINT, BN_LAMP_SPHERE, BN_LAMP_RECTANGLE, BN_LAMP_ELLIPSE } shape;
    enum { BN_BEAM_CONE, BN_BEAM_SMOOTH_CONE, BN_BEAM_COSINE, BN_BEAM_PROFILE } beam;
    bn_vec3 position;
    bn_frame frame;  /* C0, C90 and its direction. */
    bn_vec3 axes[2]; /* Of a flat one, the longer first... */
    float radii[2];  /* ...and how far it reaches along them. A sphere has the first. */
    float area;      /* Seen from straight ahead. */
    bn_vec3 candela; /* Where the beam's factor is 1. */
    float cone_scale, cone_offset; /* glTF's, on the cosine to the direction. */
    float inverse_range;
    bn_lamp_profile profile; /* Zeroed if it has none. */
    uint32_t group;
    bool hidden_from_camera;
    /* Scattered rays look for it too. They would find a small lamp rarely, and as a firefly. */
    bool large;
} bn_lamp;

/* A ray that has run into a lamp. */
typedef struct {
    bn_vec3 nits; /* Black for a miss. */
    float pdf;    /* As bn_light_sample's. */
} bn_lamp_hit;

bn_lamp_profile bn_lamp_profile_make(const Bn__Profile *table);
/* `position` is in local space, and `gain` multiplies its intensity. */
bn_lamp bn_lamp_make(const Bn__Lamp *settings, bn_vec3 position, float gain,
                     bn_lamp_profile profile);
bn_light_bounds bn_lamp_bounds(const bn_lamp *lamp);
bn_light_sample bn_lamp_sample(const bn_lamp *lamp, bn_vec3 from, bn_vec2 u);
bn_lamp_hit bn_lamp_intersect(const bn_lamp *lamp, bn_vec3 origin, bn_vec3 direction, float near,
                              float far);
