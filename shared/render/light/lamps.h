/* lamps.h: a scene's lamps under one lighting, and finding those that a ray runs into.
 * Threads: immutable. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/render/light/lamp.h"
#include "shared/scene/blob.h"
#include "shared/scene/mesh.h"

/* A directional lamp, or the sky's sun. */
typedef struct {
    bn_vec3 towards, lux;
    float cap; /* Its size in the sky: see bn_cap_of. */
    uint32_t group;
    float chance; /* Among the suns. */
} bn_sun;

typedef struct {
    bn_blob *blob; /* Held, so that the next lighting need not fetch it again. */
    const Bn__BlobRef *ref;
    bn_lamp_profile profile;
} bn_loaded_profile;

/* Only lamps that give light are listed. */
typedef struct {
    bn_lamp *items; /* Those that have a surface come first... */
    uint32_t count;
    bn_light_tree surfaces; /* ...and are in this tree, of which only the spheres are used. */
    bn_mesh_box box;        /* Around those. */
    bool any_large;
    bn_sun *suns; /* With room for one more. */
    uint32_t sun_count;
    bn_loaded_profile *profiles;
    uint32_t profile_count;
} bn_lamps;

/* Whether it fails or not, *lamps is then for bn_lamps_close. `origin` is that of local space. */
bool bn_lamps_open(bn_lamps *lamps, const Bn__Manifest *manifest, const Bn__Lighting *lighting,
                   const Bn__Vec3 *origin, bn_blob_source source, bn_error *err);
void bn_lamps_close(bn_lamps *lamps);

typedef struct {
    bn_vec3 origin, direction;
    float near, far;
    /* Called for each lamp whose bounds the ray meets. */
    void (*visit)(void *context, uint32_t lamp);
    void *context;
} bn_lamp_search;

/* There must be lamps with a surface. */
void bn_lamps_search(const bn_lamps *lamps, const bn_lamp_search *search);
