/* compile.h: from a raw scene to a manifest that passes bn_manifest_check, in metres with Y up.
 * What is out of range is clamped or dropped, with a note. */
#pragma once

#include "services/importer/raw/raw_scene.h"
#include "shared/scene/store.h"

/* Adds the meshes and textures to `store`, unless that is NULL. The raw scene owns the result. */
const Bn__Manifest *bn_compile(bn_raw_scene *raw, bn_store_batch *store, bn_error *err);
