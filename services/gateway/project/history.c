#include "services/gateway/project/history.h"

#include <string.h>

enum { MAX_STEPS = 100, MAX_STACK_BYTES = 4 << 20 };

static const char *const STACKS[] = {[BN_UNDO] = "undo", [BN_REDO] = "redo"};

/* A difference has an entry for each member that differs: [] to remove it, [VALUE] to set it, or
 * the difference between two objects. */
static json_t *difference(const json_t *from, const json_t *to) {
    json_t *changes = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach ((json_t *)from, key, value)
        if (!json_object_get(to, key)) json_object_set_new(changes, key, json_array());
    json_object_foreach ((json_t *)to, key, value) {
        const json_t *old = json_object_get(from, key);
        if (bn_json_same(old, value)) continue;
        bool nested = json_is_object(old) && json_is_object(value);
        json_object_set_new(changes, key,
                            nested ? difference(old, value) : json_pack("[O]", value));
    }
    return changes;
}

static json_t *changed_by(const json_t *from, const json_t *changes) {
    json_t *to = json_is_object(from) ? json_copy((json_t *)from) : json_object(), *change = NULL;
    const char *key = NULL;
    json_object_foreach ((json_t *)changes, key, change) {
        if (json_is_object(change))
            json_object_set_new(to, key, changed_by(json_object_get(from, key), change));
        else if (json_array_size(change))
            json_object_set(to, key, json_array_get(change, 0));
        else
            json_object_del(to, key);
    }
    return to;
}

static json_t *top_of(const json_t *stack) {
    return json_array_get(stack, json_array_size(stack) - 1);
}

static json_t *copy_stack(const json_t *history, bn_direction direction) {
    json_t *stack = json_object_get(history, STACKS[direction]);
    return json_is_array(stack) ? json_copy(stack) : json_array();
}

/* Has the top step hold `value` under `key`, in place of what it had under `old_key`. */
static void rewrite_top(json_t *stack, const char *old_key, const char *key, json_t *value) {
    json_t *step = bn_json_with(top_of(stack), old_key, NULL);
    json_object_set_new(step, key, value);
    json_array_set_new(stack, json_array_size(stack) - 1, step);
}

static void drop_oldest(json_t *stack) {
    size_t kept = 0;
    for (size_t bytes = 0; kept < json_array_size(stack) && kept < MAX_STEPS; kept++) {
        bytes += json_dumpb(json_array_get(stack, json_array_size(stack) - 1 - kept), NULL, 0, 0);
        if (kept && bytes > MAX_STACK_BYTES) break;
    }
    while (json_array_size(stack) > kept) json_array_remove(stack, 0);
}

static void push(json_t *stack, bn_history_step step) {
    const json_t *nearest = json_object_get(top_of(stack), "edits");
    if (nearest) rewrite_top(stack, "edits", "difference", difference(step.edits, nearest));
    json_t *json = json_pack("{sO}", "edits", step.edits);
    if (!bn_transform_is_identity(step.frame))
        json_object_set_new(json, "frame", bn_transform_json(step.frame));
    if (step.moves_model) json_object_set_new(json, "moves_model", json_true());
    json_array_append_new(stack, json);
    drop_oldest(stack);
}

static void pop(json_t *stack) {
    json_auto_t *edits = json_incref(json_object_get(top_of(stack), "edits"));
    json_array_remove(stack, json_array_size(stack) - 1);
    const json_t *changes = json_object_get(top_of(stack), "difference");
    if (changes) rewrite_top(stack, "difference", "edits", changed_by(edits, changes));
}

json_t *bn_history_record(const json_t *history, bn_history_step before, const char *gesture) {
    const char *last = bn_json_string_at(history, "gesture");
    json_t *undo = copy_stack(history, BN_UNDO);
    if (!gesture || !last || strcmp(gesture, last) != 0 || before.moves_model) push(undo, before);
    return json_pack("{so ss*}", "undo", undo, "gesture", gesture);
}

bn_history_step bn_history_peek(const json_t *history, bn_direction direction) {
    const json_t *step = top_of(json_object_get(history, STACKS[direction]));
    return (bn_history_step){json_object_get(step, "edits"),
                             bn_transform_read(json_object_get(step, "frame")),
                             json_is_true(json_object_get(step, "moves_model"))};
}

json_t *bn_history_take(const json_t *history, bn_direction direction, bn_history_step present) {
    bn_direction opposite = direction == BN_UNDO ? BN_REDO : BN_UNDO;
    json_t *from = copy_stack(history, direction), *to = copy_stack(history, opposite);
    pop(from);
    push(to, present);
    return json_pack("{so so}", STACKS[direction], from, STACKS[opposite], to);
}
