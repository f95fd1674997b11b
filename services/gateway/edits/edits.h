/* edits.h: what a designer changed in a scene, as a JSON document (docs/edits.md) that names
 * lamps and materials, so that it outlives a re-export. An empty object changes nothing.
 * These are pure functions. They keep no argument, and return new references. */
#pragma once

#include <jansson.h>

#include "proto/spec.pb-c.h"
#include "services/gateway/edits/files.h"
#include "shared/base/error.h"

/* Whether the document is well formed. The error names the field and its valid range. */
bool bn_edits_check(const json_t *edits, bn_error *err);
/* Applies a JSON merge patch (RFC 7396: null removes), and removes the old values that would
 * override it. Returns the checked result, or NULL. */
json_t *bn_edits_patch(const json_t *edits, const json_t *patch, bn_error *err);

/* From here on, `edits` has passed the check. */

/* The name of the environment map that the edits show, or NULL. It points into `edits`. */
const char *bn_edits_environment_map(const json_t *edits);
/* Visits the name of each uploaded file that the edits show, perhaps more than once. */
void bn_edits_each_file(const json_t *edits,
                        void (*visit)(void *context, bn_edits_file_kind kind, const char *name),
                        void *context);
/* For bn_message_free. Without its map the scene's own light stands in, and without its profile a
 * lamp is dark. */
Bn__Lighting *bn_edits_lighting(const json_t *edits, const Bn__Manifest *manifest,
                                bn_edits_files files);
/* Sets the gains and names of that lighting's groups, in a display that bn_message_free will free.
 */
void bn_edits_mix(const json_t *edits, const Bn__Manifest *manifest, Bn__Display *display);
/* The lamps, materials, groups and environment as edited, and the edits that match no name. */
json_t *bn_edits_describe(const json_t *edits, const Bn__Manifest *manifest, bn_edits_files files);

/* A lighting set-up is the part of the edits that concerns light, in the same form. */
json_t *bn_edits_setup(const json_t *edits);
/* The edits with that part replaced. */
json_t *bn_edits_with_setup(const json_t *edits, const json_t *setup);

/* Edits or a set-up from a data folder of format 1, with that format's defaults written out. */
json_t *bn_edits_upgrade(const json_t *edits);

enum { BN_MAX_IMPORT_FLAGS = 11 };
/* The importer's arguments for the edits' "model", ending in NULL. They point into `edits` or are
 * static. The scene is imported again when they change. */
void bn_edits_import_flags(const json_t *edits, const char *flags[BN_MAX_IMPORT_FLAGS]);
