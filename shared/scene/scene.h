/* scene.h: a compiled scene in memory, checked so that a renderer can trust every index and number.
 * Threads: immutable once loaded. */
#pragma once

#include "shared/scene/blob.h"
#include "shared/scene/mesh.h"
#include "shared/scene/texture.h"

/* Raise it when a blob's layout or a manifest's meaning changes: scenes are then imported again. */
enum { BN_SCENE_FORMAT = 2 };

typedef struct {
    Bn__Manifest *manifest;
    bn_mesh *meshes;      /* As manifest->meshes. */
    bn_texture *textures; /* As manifest->textures. */
    bn_blob **blobs;      /* What those two point into. */
} bn_scene;

/* Returns the checked manifest alone, for bn_message_free. */
Bn__Manifest *bn_manifest_load(const Bn__BlobRef *ref, bn_blob_source source, bn_error *err);
/* Renderers work in floats, relative to this point: the scene's *local* space. It is near the point
 * of the bounds nearest the first camera, since floats are densest where the designer looks; and on
 * a coarse grid, so that a new export seldom moves it, which would void every mesh's tree. */
Bn__Vec3 bn_manifest_origin(const Bn__Manifest *manifest);
/* The diagonal of its bounds, in metres. Above 0. */
float bn_manifest_size(const Bn__Manifest *manifest);
/* About how much memory a renderer needs to hold the scene and its ray-tracing hierarchy. */
uint64_t bn_manifest_memory_bytes(const Bn__Manifest *manifest);

bn_scene *bn_scene_load(const Bn__BlobRef *ref, bn_blob_source source, bn_error *err);
void bn_scene_destroy(bn_scene *scene); /* Accepts NULL. */
