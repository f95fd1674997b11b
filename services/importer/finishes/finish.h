/* finish.h: one map of a finish, as a texture that edits can lay on a material. */
#pragma once

#include <jansson.h>

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

/* The pattern that a path such as "finishes/oak" names, or NULL. */
const char *bn_finish_built_in(const char *path);

/* Makes the map that options->texture asks for: from `file`, or if that is NULL, a built-in one.
 * Describes it in `report`. On success the caller frees texture->data. */
bool bn_finish_compile(const bn_blob *file, const bn_import_options *options, json_t *report,
                       bn_bytes *texture, bn_error *err);
