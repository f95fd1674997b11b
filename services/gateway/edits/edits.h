/* edits.h: what a designer changed in a scene, as a JSON document (docs/edits.md) that names
 * lamps and materials, so that it outlives a re-export. An empty object changes nothing.
 * These are pure functions. They keep no argument, and return new references. */
#pragma once

#include <jansson.h>

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"

/* Whether the document is well formed. The error names the field and its valid range. */
bool bn_edits_check(const json_t *edits, bn_error *err);
/* Applies a JSON merge patch (RFC 7396: null removes). Returns the checked result, or NULL. */
json_t *bn_edits_patch(const json_t *edits, const json_t *patch, bn_error *err);

/* From here on, `edits` has passed the check. */

/* The name of the environment map that the edits show, or NULL. It points into `edits`. */
const char *bn_edits_environment_map(const json_t *edits);
/* For bn_message_free. `map` is that environment map; with NULL the scene's own light stands in. */
Bn__Lighting *bn_edits_lighting(const json_t *edits, const Bn__Manifest *manifest,
                                const Bn__BlobRef *map);
/* The lamps, materials and environment as edited, and the edits that match no name. */
json_t *bn_edits_describe(const json_t *edits, const Bn__Manifest *manifest);

/* A lighting set-up is the part of the edits that concerns light, in the same form. */
json_t *bn_edits_setup(const json_t *edits);
/* The edits with that part replaced. */
json_t *bn_edits_with_setup(const json_t *edits, const json_t *setup);

enum { BN_MAX_IMPORT_FLAGS = 8 };
/* The importer's arguments for the edits' "model", ending in NULL. They point into `edits` or are
 * static. The scene is imported again when they change. */
void bn_edits_import_flags(const json_t *edits, const char *flags[BN_MAX_IMPORT_FLAGS]);
