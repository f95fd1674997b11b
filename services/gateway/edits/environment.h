/* environment.h: the scene's own environment under the whole edits document. */
#pragma once

#include <jansson.h>

#include "proto/scene.pb-c.h"

/* The result points to `map`. Where a map is wanted and that is NULL, the original stands in. */
Bn__Environment bn_environment_edited(const Bn__Environment *original, const json_t *edits,
                                      const Bn__BlobRef *map);
json_t *bn_environment_describe(const Bn__Environment *original, const json_t *edits);
