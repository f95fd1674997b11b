/* history.h: undo and redo for one option's edits. A history is a JSON value that never changes;
 * NULL is the empty one. Only the nearest step each way holds whole edits, and the others what
 * they differ by, so a history can be stored with every change. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/base/transform.h"

typedef enum { BN_UNDO, BN_REDO } bn_direction;

typedef struct {
    json_t *edits;      /* Borrowed. */
    bn_transform frame; /* The design's, when they were left. */
    bool moves_model;   /* The step changes which model it is, its unit or its axis. */
} bn_history_step;

/* The history after a change from `before`. Successive changes with one `gesture`, which may be
 * NULL, make one step. */
json_t *bn_history_record(const json_t *history, bn_history_step before, const char *gesture);
/* Where a step would lead. Its edits are NULL if there is none. */
bn_history_step bn_history_peek(const json_t *history, bn_direction direction);
/* The history after taking that step away from `present`. */
json_t *bn_history_take(const json_t *history, bn_direction direction, bn_history_step present);
