/* compile.h: from a draft to a manifest that passes bn_manifest_check, in metres with Y up. What
 * is out of range is clamped or dropped, with a note. */
#pragma once

#include "services/importer/draft/draft.h"
#include "shared/scene/store.h"

/* Adds the meshes and textures to `store`, unless that is NULL. The draft owns the result. */
const Bn__Manifest *bn_compile(bn_draft *draft, bn_store_batch *store, bn_error *err);
/* Hashes the bytes, adds them to `store` unless that is NULL, and frees them. */
bool bn_compile_put(bn_store_batch *store, bn_bytes blob, bn_hash *out, bn_error *err);
