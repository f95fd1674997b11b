/* prepared_scene.h: a scene under one lighting, ready to be traced.
 * Ownership: counted references; a prepared scene keeps no argument.
 * Threads:   any number may trace on one prepared scene at once. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/scene/scene.h"

typedef struct bn_prepared_scene bn_prepared_scene;

/* Returns a reference to a prepared scene for the spec's scene and lighting. What is unchanged is
 * shared with `previous` (may be NULL): a camera move costs nothing and keeps the light cache, a
 * lighting edit loads no geometry, and a moved object or a changed mesh alone is built anew. May
 * take seconds, on up to `threads` threads. */
bn_prepared_scene *bn_prepared_scene_create(const Bn__RenderSpec *spec, bn_prepared_scene *previous,
                                            bn_blob_source source, uint32_t threads, bn_error *err);
bn_prepared_scene *bn_prepared_scene_retain(bn_prepared_scene *prepared);
void bn_prepared_scene_release(bn_prepared_scene *prepared); /* Accepts NULL. */

const Bn__Manifest *bn_prepared_scene_manifest(const bn_prepared_scene *prepared);
