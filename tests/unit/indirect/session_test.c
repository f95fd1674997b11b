#include "services/indirect/session.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "shared/base/clock.h"
#include "shared/base/message.h"
#include "tests/unit/check.h"
#include "tests/unit/indirect/direct.h"

enum { PATIENCE_S = 20 };

static void await_joining(bn_worker_session *session, double now_s) {
    double deadline_s = bn_now_s() + PATIENCE_S;
    while (!bn_worker_session_id(session)) {
        assert_true(bn_now_s() < deadline_s);
        bn_message_free(bn_worker_session_advance(session, now_s));
        struct pollfd wanted = bn_worker_session_watch(session);
        poll(&wanted, 1, 20);
    }
}

/* This direct process never has news, so the request for it is met with silence. */
static bn_worker_session *join(const direct *self) {
    static bn_worker_config config = {.name = "worker", .threads = 1};
    config.direct = self->context.config.listen;
    bn_worker_session *session =
        bn_worker_session_open(&config, eventfd(0, EFD_NONBLOCK), &(bn_error){0});
    await_joining(session, 0);
    return session;
}

/* Hanging up could hang nng, since the answer may be arriving just then. */
static void test_a_worker_that_was_held_up_keeps_its_session(void **state) {
    bn_worker_session *session = join(*state);
    uint64_t id = bn_worker_session_id(session);
    assert_null(bn_worker_session_advance(session, 10 * BN_SILENCE_S));
    assert_int_equal(bn_worker_session_id(session), id);
}

static void test_after_silence_a_worker_dials_and_joins_again(void **state) {
    bn_worker_session *session = join(*state);
    uint64_t id = bn_worker_session_id(session);
    int now_s = 0;
    while (bn_worker_session_id(session) && now_s <= BN_SILENCE_S)
        assert_null(bn_worker_session_advance(session, ++now_s));
    assert_int_equal(now_s, BN_SILENCE_S + 1);
    assert_int_equal(bn_worker_session_id(session), 0);
    await_joining(session, now_s);
    assert_int_not_equal(bn_worker_session_id(session), id);
}

int main(void) {
    const struct CMUnitTest session[] = {
        cmocka_unit_test(test_a_worker_that_was_held_up_keeps_its_session),
        cmocka_unit_test(test_after_silence_a_worker_dials_and_joins_again),
    };
    return cmocka_run_group_tests(session, start_direct, stop_direct);
}
