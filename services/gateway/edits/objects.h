/* objects.h: hiding and moving a scene's objects. */
#pragma once

#include <jansson.h>

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"

/* Whether the objects' edits, which are well formed, have matrices that can place an object. */
bool bn_objects_check(const json_t *edits, bn_error *err);
/* Fills the objects of a lighting that bn_message_free will free. */
void bn_objects_edit(const json_t *edits, const Bn__Manifest *manifest, Bn__Lighting *lighting);
/* The edited objects that the scene has. If there are others, *unmatched becomes their names. */
json_t *bn_objects_describe(const json_t *edits, const Bn__Manifest *manifest, json_t **unmatched);
