/* planes.h: the grids on which light is measured. */
#pragma once

#include <jansson.h>

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"

/* Whether the planes, which are well formed, stay within the limit of points. */
bool bn_planes_check(const json_t *edits, bn_error *err);
/* For bn_message_free. Seen from its front, columns run to the right and rows downwards. */
Bn__Grid *bn_plane_grid(const json_t *plane);
/* Each plane with its defaults filled in, its counts of columns and rows, and its two axes. */
json_t *bn_planes_describe(const json_t *edits);
