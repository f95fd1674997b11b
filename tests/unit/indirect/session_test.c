#include "services/indirect/session.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "shared/base/clock.h"
#include "shared/base/message.h"
#include "tests/unit/check.h"
#include "tests/unit/indirect/direct.h"

enum { PATIENCE_S = 20 };

static void await_joining(bn_session *session, double now_s) {
    double deadline_s = bn_now_s() + PATIENCE_S;
    while (!bn_session_id(session)) {
        assert_true(bn_now_s() < deadline_s);
        bn_message_free(bn_session_advance(session, now_s));
        struct pollfd fds[BN_SESSION_FDS];
        bn_session_watch(session, fds);
        poll(fds, BN_SESSION_FDS, 20);
    }
}

static bool has_dialled(const bn_session *session) {
    struct pollfd fds[BN_SESSION_FDS];
    bn_session_watch(session, fds);
    return fds[0].fd >= 0;
}

/* Dialling closes the old sockets, and nng can hang on one whose answer is just arriving. */
static void test_a_worker_that_was_held_up_pauses_before_it_dials_again(void **state) {
    const direct *self = *state;
    int wake_fd = eventfd(0, EFD_NONBLOCK);
    bn_session *session = bn_session_create(&self->context.config.listen, "held up", 1, wake_fd);
    double now_s = 0;
    await_joining(session, now_s);
    for (int answers = 0; bn_session_id(session); answers++) {
        assert_in_range(answers, 0, 10);
        now_s += BN_SILENCE_S + 1;
        bn_message_free(bn_session_advance(session, now_s));
    }
    assert_false(has_dialled(session));
    assert_null(bn_session_advance(session, now_s + BN_HEARTBEAT_S));
    assert_true(has_dialled(session));
    await_joining(session, now_s + BN_HEARTBEAT_S); /* Nor may the test close in mid-handshake. */
    bn_session_destroy(session);
    close(wake_fd);
}

int main(void) {
    const struct CMUnitTest session[] = {
        cmocka_unit_test(test_a_worker_that_was_held_up_pauses_before_it_dials_again),
    };
    return cmocka_run_group_tests(session, start_direct, stop_direct);
}
