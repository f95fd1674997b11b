#include "services/gateway/project/history.h"

#include <string.h>

enum { MAX_STEPS = 100 };

static const char *const STACKS[] = {[BN_UNDO] = "undo", [BN_REDO] = "redo"};

static json_t *copy_stack(const json_t *history, bn_direction direction) {
    return history ? json_copy(json_object_get(history, STACKS[direction])) : json_array();
}

json_t *bn_history_record(const json_t *history, json_t *before, const char *gesture) {
    const char *last = bn_json_string_at(history, "gesture");
    json_t *undo = copy_stack(history, BN_UNDO);
    if (!gesture || !last || strcmp(gesture, last) != 0) json_array_append(undo, before);
    if (json_array_size(undo) > MAX_STEPS) json_array_remove(undo, 0);
    return json_pack("{so s[] ss?}", "undo", undo, "redo", "gesture", gesture);
}

json_t *bn_history_peek(const json_t *history, bn_direction direction) {
    json_t *stack = json_object_get(history, STACKS[direction]);
    return json_array_get(stack, json_array_size(stack) - 1);
}

json_t *bn_history_step(const json_t *history, bn_direction direction, json_t *present) {
    bn_direction opposite = direction == BN_UNDO ? BN_REDO : BN_UNDO;
    json_t *from = copy_stack(history, direction), *to = copy_stack(history, opposite);
    json_array_remove(from, json_array_size(from) - 1);
    json_array_append(to, present);
    return json_pack("{so so}", STACKS[direction], from, STACKS[opposite], to);
}
