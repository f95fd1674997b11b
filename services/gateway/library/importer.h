/* importer.h: running bounce-import. One runs at a time, since each may use much memory. */
#pragma once

#include "services/gateway/base/json.h"
#include "shared/base/error.h"

/* `arguments` is an array of strings. Returns the importer's report. Blocks until the importer
 * ends, or until `stop_fd` is readable. */
json_t *bn_importer_run(const json_t *arguments, int stop_fd, bn_error *err);
