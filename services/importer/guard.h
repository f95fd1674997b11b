/* guard.h: runs the parsers where they can do no harm. */
#pragma once

#include <jansson.h>

#include "services/importer/input/options.h"

typedef json_t *bn_guarded(const bn_import_options *options, bn_error *err);

/* Runs `work` in a child process, under the limits on time and memory. Returns its result, or
 * {"error": ...} if it fails, crashes or passes a limit. Call it before starting any thread. */
json_t *bn_guard_run(bn_guarded *work, const bn_import_options *options);
