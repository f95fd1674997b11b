/* document.h: what the parts of the glTF reader share. A reference to something that is not there
 * is an error; an optional value of the wrong type is taken as absent. */
#pragma once

#include <jansson.h>

#include "services/importer/raw/raw_scene.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} bn_slice;

/* The compiled scene has two sets of UVs. Each material says which of the file's they are. */
typedef struct {
    uint32_t index; /* In the raw scene. */
    uint32_t uv_count;
    size_t uv_sets[2];
} bn_gltf_material;

typedef struct {
    bn_raw_scene *raw;
    json_t *root;
    bn_slice binary_chunk;
    double unpacked_mb;
    size_t variant; /* Of the materials, or BN_GLTF_NONE. */

    /* Filled on first use, and as long as the file's arrays. */
    bn_slice *buffers, *views;
    int32_t *images;
    bn_gltf_material *materials; /* With one more, for primitives that have none. */
    bn_affine *world;            /* Of each node. */
    bn_name_index *meshes_read;  /* The raw scene's index for a primitive, by its description. */
} bn_gltf;

/* ---- JSON (values.c) ---- */

#define BN_GLTF_NONE SIZE_MAX

/* A whole number from 0 up. Anything else that is present gives a number too large to be used. */
size_t bn_gltf_whole(const json_t *value, size_t absent);
size_t bn_gltf_size(const json_t *object, const char *key, size_t absent);
double bn_gltf_number(const json_t *object, const char *key, double absent);
/* Leaves `out` as it is unless the value is an array of at least `count` numbers. */
bool bn_gltf_numbers(const json_t *object, const char *key, double *out, size_t count);
bn_vec3 bn_gltf_rgb(const json_t *object, const char *key, float absent);
const char *bn_gltf_text(const json_t *object, const char *key); /* "" if absent. */
const json_t *bn_gltf_extension(const json_t *object, const char *name);

size_t bn_gltf_count(const bn_gltf *gltf, const char *table);
/* An object in one of the top-level arrays. */
const json_t *bn_gltf_item(const bn_gltf *gltf, const char *table, size_t index, bn_error *err);

/* ---- Bytes (buffer.c, meshopt.c) ---- */

/* `uri` starts with "data:". */
bool bn_gltf_data_uri(bn_gltf *gltf, const char *uri, bn_slice *out, bn_error *err);
bool bn_gltf_view(bn_gltf *gltf, size_t index, bn_slice *out, bn_error *err);
bool bn_gltf_meshopt_decode(bn_gltf *gltf, const json_t *compression, bn_slice packed,
                            bn_slice *out, bn_error *err);

/* ---- Accessors (accessor.c). Release the arrays with free(). ---- */

bool bn_gltf_accessor_count(const bn_gltf *gltf, size_t index, size_t *count, bn_error *err);
/* `count` items of `width` floats. A fourth component that the file lacks is 1. */
float *bn_gltf_floats(bn_gltf *gltf, size_t index, size_t count, size_t width, bn_error *err);
uint32_t *bn_gltf_indices(bn_gltf *gltf, size_t index, size_t count, bn_error *err);
/* What takes the accessor's stored values to their meaning: 1 unless it is normalized. */
float bn_gltf_accessor_scale(const json_t *accessor);

/* ---- The scene's parts (material.c, attribute.c, primitive.c, pose.c, node.c) ---- */

bool bn_gltf_read_materials(bn_gltf *gltf, bn_error *err);

typedef struct bn_draco_mesh bn_draco_mesh;

/* A primitive that is being read. */
typedef struct {
    bn_gltf *gltf;
    const json_t *json;
    bn_draco_mesh *draco; /* NULL unless it is compressed. */
    bn_raw_mesh geometry;
} bn_gltf_primitive;

const json_t *bn_gltf_draco_of(const json_t *primitive); /* The extension, or NULL. */
/* The index of an attribute in a primitive, or in its compressed data. */
size_t bn_gltf_attribute_index(const json_t *owner, const char *name);
/* Sets *out to `width` floats for each vertex, or to NULL if there is no such attribute. */
bool bn_gltf_attribute(const bn_gltf_primitive *primitive, const char *name, size_t width,
                       float **out, bn_error *err);
/* Adds the primitive, as `node` poses it, and fills all of *out but the transform. Its mesh is
 * UINT32_MAX if there is nothing to show. */
bool bn_gltf_read_primitive(bn_gltf *gltf, const json_t *primitive, const json_t *weights,
                            size_t skin, bn_placement *out, bn_error *err);

bool bn_gltf_morph(bn_gltf_primitive *primitive, const json_t *weights, bn_error *err);
/* Takes the vertices to world space. */
bool bn_gltf_skin(bn_gltf_primitive *primitive, size_t skin, bn_error *err);

bool bn_gltf_read_nodes(bn_gltf *gltf, bn_error *err);
/* Adds the mesh, lamp and camera that the node has. `group` names its nearest named ancestor. */
bool bn_gltf_read_contents(bn_gltf *gltf, const json_t *node, const char *group,
                           const bn_affine *world, bn_error *err);

/* ---- Blender's lamps (balance.c) ---- */

/* Sets the gain on emission, if the lamps show that their watts were turned into lumens. */
void bn_gltf_balance_emission(bn_raw_scene *raw);
