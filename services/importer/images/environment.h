/* environment.h: from a .hdr or .exr file to an environment map's texture. */
#pragma once

#include <jansson.h>

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

/* Describes the map in `report`. On success the caller frees texture->data. */
bool bn_environment_compile(const bn_blob *file, const bn_import_options *options, json_t *report,
                            bn_bytes *texture, bn_error *err);
