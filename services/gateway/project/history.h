/* history.h: undo and redo for a scene's edits. A history is a JSON value that never changes;
 * NULL is the empty one. Each function returns a new reference. */
#pragma once

#include "services/gateway/base/json.h"

typedef enum { BN_UNDO, BN_REDO } bn_direction;

/* The history after the edits `before` were changed. Successive changes with one `gesture`, which
 * may be NULL, make one step. */
json_t *bn_history_record(const json_t *history, json_t *before, const char *gesture);
/* The edits that a step would lead to, borrowed, or NULL. */
json_t *bn_history_peek(const json_t *history, bn_direction direction);
/* The history after that step away from the edits `present`. */
json_t *bn_history_step(const json_t *history, bn_direction direction, json_t *present);
