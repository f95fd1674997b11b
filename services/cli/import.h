/* import.h: asking the importer about a scene file, with no gateway. */
#pragma once

#include <jansson.h>

#include "shared/base/error.h"

/* Returns the importer's report. If `bundle` is not NULL and the scene needs other files, they are
 * all packed into a zip at that path. */
json_t *bn_import_report(const char *scene, const char *bundle, bn_error *err);
