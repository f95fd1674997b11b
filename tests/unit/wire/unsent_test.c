/* Messages that never leave are freed. These tests weigh the heap. */
#include <arpa/inet.h>
#include <malloc.h>
#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/cli/ports.h"
#include "services/gateway/renderer/call.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/wire/rpc_server.h"
#include "tests/unit/check.h"

/* The message is more than a connection buffers, and far more than nng needs for itself. */
enum { MESSAGE_BYTES = 64 << 20, PATIENCE_S = 10, REQUESTS = 2 };

typedef struct {
    Bn__Command message;
    size_t heap_before;
} scales;

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static int set_up(void **state) {
    static scales test = {BN__COMMAND__INIT};
    test.message.action_case = BN__COMMAND__ACTION_DROP;
    test.message.drop = memset(bn_alloc(MESSAGE_BYTES + 1, 1), 'x', MESSAGE_BYTES);
    test.heap_before = heap_bytes();
    *state = &test;
    return 0;
}

static int tear_down(void **state) {
    free(((scales *)*state)->message.drop);
    return 0;
}

static scales *scales_or_skip(void **state) {
    scales *test = *state;
    if (test->heap_before < MESSAGE_BYTES) skip(); /* A sanitizer has its own heap. */
    return test;
}

/* Waits, since nng's threads free what a closed connection held. */
static void assert_no_message_is_kept(const scales *test) {
    double deadline_s = bn_now_s() + PATIENCE_S;
    while (heap_bytes() > test->heap_before + MESSAGE_BYTES / 2) {
        if (bn_now_s() > deadline_s) fail_msg("%zu bytes kept", heap_bytes() - test->heap_before);
        poll(NULL, 0, 1);
    }
}

static nng_socket open_unconnected(void) {
    nng_socket socket;
    assert_int_equal(nng_req0_open(&socket), 0);
    return socket;
}

static void test_a_message_that_is_refused_is_freed(void **state) {
    scales *test = scales_or_skip(state);
    nng_socket socket = open_unconnected();
    assert_false(bn_socket_send(socket, &test->message));
    assert_no_message_is_kept(test);
}

static void test_a_command_that_nobody_takes_is_freed(void **state) {
    scales *test = scales_or_skip(state);
    nng_socket socket = open_unconnected();
    bn_error err;
    assert_null(bn_renderer_call(socket, &(bn_key){0}, &test->message, PATIENCE_S, NULL, &err));
    assert_contains(err.text, "does not answer");
    assert_no_message_is_kept(test);
}

/* A REQ peer in plain TCP, since nng's would read the replies. */
static int ask_without_reading(uint16_t port) {
    static const uint8_t greeting[] = {0, 'S', 'P', 0, 0, 0x30, 0, 0};
    static const uint8_t empty_request[] = {0, 0, 0, 0, 0, 0, 0, 4, 0x80, 0, 0, 1};
    struct sockaddr_in where = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&where, sizeof where), 0);
    assert_int_equal(write(fd, greeting, sizeof greeting), sizeof greeting);
    for (int i = 0; i < REQUESTS; i++)
        assert_int_equal(write(fd, empty_request, sizeof empty_request), sizeof empty_request);
    return fd;
}

static bn_call *await_call(bn_rpc_server *server, int wake_fd) {
    bn_rpc_server_event event;
    double deadline_s = bn_now_s() + PATIENCE_S;
    while (!bn_rpc_server_next(server, &event)) {
        assert_true(bn_now_s() < deadline_s);
        poll(&(struct pollfd){wake_fd, POLLIN}, 1, PATIENCE_S * 1000);
    }
    assert_non_null(event.call);
    return event.call;
}

static void test_a_reply_that_waits_behind_another_is_freed_when_its_peer_goes(void **state) {
    scales *test = scales_or_skip(state);
    bn_address address = {"127.0.0.1"};
    bn_error err;
    assert_true(bn_ports_pick_inner(&address.first_port, &err));
    int wake_fd = eventfd(0, 0);
    bn_rpc_server *server =
        bn_rpc_server_open(&address, BN_PORT_REQUESTS, 1024, REQUESTS, wake_fd, &err);
    assert_non_null(server);
    int peer = ask_without_reading(address.first_port + BN_PORT_REQUESTS);
    for (int i = 0; i < REQUESTS; i++) bn_call_reply(await_call(server, wake_fd), &test->message);
    assert_true(heap_bytes() > test->heap_before + (size_t)REQUESTS * MESSAGE_BYTES);
    close(peer);
    assert_no_message_is_kept(test);
}

int main(void) {
    const struct CMUnitTest unsent[] = {
        cmocka_unit_test_setup_teardown(test_a_message_that_is_refused_is_freed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_command_that_nobody_takes_is_freed, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            test_a_reply_that_waits_behind_another_is_freed_when_its_peer_goes, set_up, tear_down),
    };
    return cmocka_run_group_tests(unsent, NULL, NULL);
}
