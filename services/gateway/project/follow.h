/* follow.h: keeping lamps, grids, moved objects and cameras where they are in the room, when the
 * room itself is scaled, turned or shifted by `move`. Each call returns a new reference. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/base/transform.h"

/* With `before`, only the values that are still as they were there: whoever wrote the others meant
 * the room as it is now. Edits that would leave their valid range stay as they are. */
json_t *bn_follow_edits(const json_t *edits, const json_t *before, bn_transform move);
/* An upright camera stays upright. */
json_t *bn_follow_camera(const json_t *camera, bn_transform move);
