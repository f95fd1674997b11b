/* The side that talks to Kubernetes is tested against a real one, in tests/cluster. */
#include "services/gateway/pool/scaler.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/supervisor.pb-c.h"
#include "shared/base/message.h"
#include "tests/unit/check.h"

typedef struct {
    bn_scaler *scaler;
    int supervisor, gateway; /* The ends of the socket. */
    uint32_t announced;
} supervised;

static void on_change(void *context) {
    supervised *test = context;
    test->announced = bn_scaler_read(test->scaler).requested;
}

static int start_supervised(void **state) {
    static supervised test;
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    test = (supervised){.supervisor = ends[0], .gateway = ends[1]};
    bn_scaler_config config = {.supervisor_fd = test.gateway,
                               .workers = 2,
                               .max_workers = 8,
                               .changed = on_change,
                               .context = &test};
    bn_error err;
    test.scaler = bn_scaler_create(&config, &err);
    *state = &test;
    return 0;
}

static int stop_supervised(void **state) {
    supervised *test = *state;
    bn_scaler_destroy(test->scaler);
    close(test->gateway);
    return close(test->supervisor);
}

static void test_a_request_reaches_the_supervisor_and_is_announced(void **state) {
    supervised *test = *state;
    bn_scaling scale = bn_scaler_read(test->scaler);
    assert_true(scale.adjustable && scale.requested == 2 && scale.max == 8);
    for (uint32_t workers = 0; workers <= 8; workers += 4) {
        bn_error err;
        assert_true(bn_scaler_request(test->scaler, workers, &err));
        char packet[64];
        ssize_t size = recv(test->supervisor, packet, sizeof packet, MSG_DONTWAIT);
        assert_true(size > 0);
        Bn__SupervisorRequest *request =
            bn_message_unpack(&bn__supervisor_request__descriptor, packet, size);
        assert_int_equal(request->request_case, BN__SUPERVISOR_REQUEST__REQUEST_WORKERS);
        assert_int_equal(request->workers, workers);
        assert_int_equal(test->announced, workers);
        bn_message_free(request);
    }
}

static void test_a_request_that_is_not_delivered_changes_nothing(void **state) {
    supervised *test = *state;
    shutdown(test->supervisor, SHUT_RDWR);
    bn_error err;
    assert_false(bn_scaler_request(test->scaler, 5, &err));
    assert_contains(err.text, "bounce serve");
    assert_int_equal(bn_scaler_read(test->scaler).requested, 2);
}

static void test_a_gateway_started_by_hand_refuses_requests(void **state) {
    bn_error err;
    bn_scaler *scaler = bn_scaler_create(&(bn_scaler_config){.supervisor_fd = -1}, &err);
    assert_false(bn_scaler_read(scaler).adjustable);
    assert_false(bn_scaler_request(scaler, 1, &err));
    assert_contains(err.text, "bounce-indirect");
    bn_scaler_destroy(scaler);
}

static void test_a_deployment_outside_a_pod_is_refused(void **state) {
    unsetenv("KUBERNETES_SERVICE_HOST");
    bn_error err;
    assert_null(bn_scaler_create(&(bn_scaler_config){.deployment = "workers"}, &err));
    assert_contains(err.text, "only in a Kubernetes pod");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_request_reaches_the_supervisor_and_is_announced,
                                        start_supervised, stop_supervised),
        cmocka_unit_test_setup_teardown(test_a_request_that_is_not_delivered_changes_nothing,
                                        start_supervised, stop_supervised),
        cmocka_unit_test(test_a_gateway_started_by_hand_refuses_requests),
        cmocka_unit_test(test_a_deployment_outside_a_pod_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
