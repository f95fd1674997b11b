/* placement.h: where an import put a file's model in the world, and how far it moved from one
 * import to the next. A placement is JSON, and is stored with a design. */
#pragma once

#include "services/gateway/base/transform.h"
#include "services/gateway/store/compiled.h"

json_t *bn_placement_of(const bn_compiled *model, const char *revision);
/* For a design of data format 1, which did not record one. */
json_t *bn_placement_of_format_1(void);

/* Whether both are of one model, but from two exports of it. */
bool bn_placement_is_reexport(const json_t *from, const json_t *to);
/* How unlike two models' widths, heights and depths are: 0 if equal, 1 if one is e times another.
 */
double bn_placement_misfit(const json_t *from, const json_t *to);
/* What takes a point of the room as it lay at `from`, which may be NULL, to the same point of it
 * in `model`, which lies at `to`. */
bn_transform bn_placement_move(const json_t *from, const json_t *to, const bn_compiled *model);
