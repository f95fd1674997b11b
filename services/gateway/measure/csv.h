/* csv.h: a finished measurement as a table, with a row for each point. */
#pragma once

#include <jansson.h>

#include "shared/base/file.h"

bn_bytes bn_measurement_csv(const json_t *results);
