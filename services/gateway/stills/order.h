/* order.h: from a request for stills to their records. docs/delivery.md has the request's fields.
 */
#pragma once

#include "services/gateway/stills/record.h"
#include "services/gateway/workspace/workspace.h"

enum { BN_MAX_STILLS_AN_ORDER = 200 };

typedef struct {
    json_t *record; /* It has no epoch yet. */
    bn_edited_scene *scene;
} bn_still_order;

/* Whether it has `views`, `options` or `setups`. */
bool bn_order_is_for_lists(const json_t *request);
/* An array of bn_still_order, which owns them. The state has its model. `request` may be NULL.
 * It may wait for the disk or an import. */
GPtrArray *bn_order_plan(const bn_workspace_state *now, const json_t *request, bn_error *err);
