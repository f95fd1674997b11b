/* The stored history, which keeps differences, against a plain list of whole documents. */
#include "services/gateway/project/history.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { MAX_STEPS = 100 };

static json_t *random_value(bn_rng *rng, int depth) {
    uint32_t kind = bn_rng_below(rng, depth ? 6 : 3);
    if (kind == 0) return json_integer(bn_rng_below(rng, 3));
    if (kind == 1) return json_pack("[i]", bn_rng_below(rng, 2));
    if (kind == 2) return json_null();
    json_t *object = json_object();
    for (uint32_t i = bn_rng_below(rng, 4); i > 0; i--)
        json_object_set_new(object, (char[]){(char)('a' + bn_rng_below(rng, 3)), 0},
                            random_value(rng, depth - 1));
    return object;
}

static bn_history_step step_at(const json_t *states, size_t at) {
    return (bn_history_step){json_array_get(states, at), BN_IDENTITY};
}

static void test_every_step_leads_to_the_document_that_was_left(void **state) {
    bn_rng rng = bn_rng_seed(1);
    json_auto_t *states = json_pack("[{}]"), *history = NULL;
    size_t at = 0, oldest = 0;
    for (int round = 0; round < 3000; round++) {
        /* Long runs of edits pass the limit, and long runs of undos then reach it. */
        bool editing = round / 500 % 2 == 0 && bn_rng_below(&rng, 4) > 0;
        bn_direction way = bn_rng_below(&rng, 4) ? BN_UNDO : BN_REDO;
        if (editing) {
            while (json_array_size(states) > at + 1) json_array_remove(states, at + 1);
            bn_json_replace(&history, bn_history_record(history, step_at(states, at), NULL));
            json_array_append_new(states, json_pack("{so}", "x", random_value(&rng, 3)));
            if (++at > oldest + MAX_STEPS) oldest = at - MAX_STEPS;
            continue;
        }
        const json_t *found = bn_history_peek(history, way).edits;
        if (at == (way == BN_UNDO ? oldest : json_array_size(states) - 1)) {
            assert_null(found);
            continue;
        }
        size_t next = way == BN_UNDO ? at - 1 : at + 1;
        assert_true(json_equal(found, json_array_get(states, next)));
        bn_json_replace(&history, bn_history_take(history, way, step_at(states, at)));
        at = next;
    }
    assert_true(oldest > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_step_leads_to_the_document_that_was_left),
    };
    return cmocka_run_group_tests_name("history", tests, NULL, NULL);
}
