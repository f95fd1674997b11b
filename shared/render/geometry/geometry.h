/* geometry.h: a scene's triangles in local space, with objects moved and hidden as its edits say,
 * under one hierarchy. Every edit of lamps and materials shares it.
 * Ownership: counted references.
 * Threads:   immutable. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/render/geometry/bvh.h"
#include "shared/render/math/directions.h"
#include "shared/scene/scene.h"

/* One of the manifest's instances. */
typedef struct {
    const bn_mesh *mesh; /* It has no triangles if the part is hidden. */
    const Bn__Instance *instance;
    /* The manifest's; or, counting on from those, the edit that paints only this object. */
    uint32_t material;
    float area;
    float handedness; /* -1 if its transform mirrors, otherwise 1. */
    const bn_vec3
        *placed;      /* Its own copy of the positions, in local space; NULL if it is instanced. */
    bn_vec3 reach;    /* Bounds the size of its coordinates, and so their rounding errors. */
    bn_frame normals; /* Takes the mesh's normals to local space, and scales them as areas. */
    bn_frame axes;    /* The same for its directions. Neither frame is orthonormal. */
    bn_vec3 translation;
} bn_part;

typedef struct bn_loaded_scene bn_loaded_scene;

typedef struct {
    atomic_uint references;
    bn_loaded_scene *loaded; /* Keeps `scene`, for all the geometries that are made of it. */
    const bn_scene *scene;
    Bn__Vec3 origin; /* Of local space. */
    bn_part *parts;
    uint32_t part_count;
    bn_bvh *bvh;
    struct RTCDeviceTy *device;
} bn_geometry;

/* Whether the two give a scene the same geometry. */
bool bn_geometry_same_edits(const Bn__Lighting *a, const Bn__Lighting *b);
/* Of the spec's scene and its lighting's objects. `previous` may be NULL, or of another scene: only
 * meshes that it does not have in the same place are put into a tree. */
bn_geometry *bn_geometry_create(const Bn__RenderSpec *spec, const bn_geometry *previous,
                                bn_blob_source source, uint32_t threads, bn_error *err);
bn_geometry *bn_geometry_retain(bn_geometry *geometry);
void bn_geometry_release(bn_geometry *geometry); /* Accepts NULL. */

/* The position of one of the mesh's vertices, in local space. */
static inline bn_vec3 bn_part_vertex(const bn_part *part, uint32_t vertex) {
    if (part->placed) return part->placed[vertex];
    return bn_add(bn_out_of_frame(part->axes, part->mesh->positions[vertex]), part->translation);
}

/* Points out of the front of the triangle that was hit, and is twice as long as its area. */
static inline bn_vec3 bn_part_front(const bn_part *part, const bn_hit *hit) {
    return part->placed ? bn_scale(hit->cross, part->handedness)
                        : bn_out_of_frame(part->normals, hit->cross);
}

/* How far off the part a point must be, along the unit `normal`, to be surely on that side of it,
 * if it was found from `origin`. It is some ten rounding errors, so it holds at any scale. */
static inline float bn_part_margin(const bn_part *part, bn_vec3 normal, bn_vec3 origin) {
    bn_vec3 size = bn_add(part->reach, bn_abs(origin));
    return 0x1p-20f *
           bn_dot(bn_abs(normal), bn_add(size, bn_splat(0.02f * bn_max_component(size))));
}
