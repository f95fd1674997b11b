/* stage.h: a scene under one lighting, ready to be traced.
 * Ownership: counted references; a stage keeps no argument.
 * Threads:   any number may trace on one stage at once. */
#pragma once

#include "proto/view.pb-c.h"
#include "shared/scene/scene.h"

typedef struct bn_stage bn_stage;

/* Returns a reference to a stage for the view's scene and lighting. What is unchanged is shared
 * with `previous` (may be NULL): a camera move costs nothing and keeps the light cache, and a
 * lighting edit loads no geometry. May take seconds, on up to `threads` threads. */
bn_stage *bn_stage_create(const Bn__View *view, bn_stage *previous, bn_blob_source source,
                          uint32_t threads, bn_error *err);
bn_stage *bn_stage_retain(bn_stage *stage);
void bn_stage_release(bn_stage *stage); /* Accepts NULL. */

const Bn__Manifest *bn_stage_manifest(const bn_stage *stage);
