#include "services/gateway/pool/parking.h"

#include "tests/unit/check.h"

static const bn_activity BUSY = {.busy = true, .idle_s = 1e6, .park_after_s = 60};
static const bn_activity JUST_IDLE = {.idle_s = 59.9, .park_after_s = 60};
static const bn_activity LONG_IDLE = {.idle_s = 60, .park_after_s = 60};

static void assert_decision(bn_replicas now, bn_activity activity, bn_replicas want) {
    bn_replicas got = bn_parking_decide(now, activity);
    assert_int_equal(got.running, want.running);
    assert_int_equal(got.kept, want.kept);
}

static void test_workers_park_only_after_the_idle_time(void **state) {
    bn_replicas three = {.running = 3};
    assert_decision(three, BUSY, three);
    assert_decision(three, JUST_IDLE, three);
    assert_decision(three, LONG_IDLE, (bn_replicas){.kept = 3});
}

static void test_no_idle_time_means_never(void **state) {
    bn_replicas three = {.running = 3};
    assert_decision(three, (bn_activity){.idle_s = 1e9}, three);
}

static void test_parked_workers_are_still_requested_and_return_for_work(void **state) {
    bn_replicas parked = {.kept = 3};
    assert_true(bn_parking_is_parked(parked));
    assert_int_equal(bn_parking_requested(parked), 3);
    assert_decision(parked, LONG_IDLE, parked);
    assert_decision(parked, BUSY, (bn_replicas){.running = 3});
}

static void test_a_restarted_gateway_leaves_workers_parked(void **state) {
    bn_replicas parked = {.kept = 3};
    assert_decision(parked, (bn_activity){.idle_s = 0, .park_after_s = 60}, parked);
}

static void test_scaling_while_parked_replaces_the_kept_count(void **state) {
    bn_replicas scaled = {.running = 2, .kept = 5};
    assert_false(bn_parking_is_parked(scaled));
    assert_int_equal(bn_parking_requested(scaled), 2);
    assert_decision(scaled, JUST_IDLE, (bn_replicas){.running = 2});
    assert_decision(scaled, LONG_IDLE, (bn_replicas){.kept = 2});
}

static void test_a_request_for_none_is_not_parking(void **state) {
    bn_replicas none = {0};
    assert_false(bn_parking_is_parked(none));
    assert_decision(none, LONG_IDLE, none);
    assert_decision(none, BUSY, none);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_workers_park_only_after_the_idle_time),
        cmocka_unit_test(test_no_idle_time_means_never),
        cmocka_unit_test(test_parked_workers_are_still_requested_and_return_for_work),
        cmocka_unit_test(test_a_restarted_gateway_leaves_workers_parked),
        cmocka_unit_test(test_scaling_while_parked_replaces_the_kept_count),
        cmocka_unit_test(test_a_request_for_none_is_not_parking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
