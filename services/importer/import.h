/* import.h: from a file to a compiled scene or environment map, in this process. */
#pragma once

#include <jansson.h>

#include "services/importer/input/options.h"

/* Returns the report that bounce-import prints. After a failure the store is as it was. */
json_t *bn_import(const bn_import_options *options, bn_error *err);
