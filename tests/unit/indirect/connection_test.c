/* The two faults of nng's PUSH are races that a real worker meets once in many thousand lost
 * connections. Here a peer does nothing but hang up at the worst moments. */
#include "services/indirect/connection.h"

#include <arpa/inet.h>
#include <nng/protocol/pipeline0/push.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "shared/base/clock.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { PEERS = 24, ROUNDS = 30, PATIENCE_MS = 20000 };

typedef struct {
    int listener;
    bn_address address;
    bn_connection connection;
} peer;

static void peer_open(peer *p) {
    struct sockaddr_in at = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    p->listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(p->listener, SOL_SOCKET, SO_RCVBUF, &(int){1 << 16}, sizeof(int));
    assert_int_equal(bind(p->listener, (struct sockaddr *)&at, sizeof at), 0);
    assert_int_equal(listen(p->listener, 4), 0);
    getsockname(p->listener, (struct sockaddr *)&at, &(socklen_t){sizeof at});
    p->address = (bn_address){"127.0.0.1", ntohs(at.sin_port)};
    bn_socket_config config = {nng_push0_open, &p->address};
    assert_true(bn_connection_open(&p->connection, config, eventfd(0, 0), &(bn_error){0}));
}

static void await_readable(int fd) {
    assert_int_equal(poll(&(struct pollfd){fd, POLLIN}, 1, PATIENCE_MS), 1);
}

/* Returns the next connection, once both ends have greeted each other. */
static int answer(const peer *p) {
    uint8_t greeting[] = {0, 'S', 'P', 0, 0, 0x51, 0, 0};
    await_readable(p->listener);
    int fd = accept(p->listener, NULL, NULL);
    assert_int_equal(send(fd, greeting, sizeof greeting, MSG_NOSIGNAL), sizeof greeting);
    assert_int_equal(recv(fd, greeting, sizeof greeting, MSG_WAITALL), sizeof greeting);
    return fd;
}

static void push(peer *p, size_t bytes) {
    nng_msg *message = NULL;
    assert_int_equal(nng_msg_alloc(&message, bytes), 0);
    bn_socket_send_packed(p->connection.socket, message);
}

/* Every peer is dialled again after each round, or `answer` fails. The peers stay, since their
 * connections dial until the process ends. */
static void hang_up_again_and_again(peer *peers, void (*hang_up)(peer *, int fd, bn_rng *)) {
    bn_rng rng = bn_rng_seed(1);
    for (size_t i = 0; i < PEERS; i++) peer_open(&peers[i]);
    for (int round = 0; round < ROUNDS; round++) {
        int fds[PEERS];
        for (size_t i = 0; i < PEERS; i++) fds[i] = answer(&peers[i]);
        for (size_t i = 0; i < PEERS; i++) hang_up(&peers[i], fds[i], &rng);
    }
}

static void as_a_message_ends(peer *p, int fd, bn_rng *rng) {
    push(p, 1);
    await_readable(fd);
    push(p, 1);
    for (double until_s = bn_now_s() + 30e-6 * bn_rng_float(rng); bn_now_s() < until_s;) {
    }
    close(fd);
}

static void test_a_connection_may_end_together_with_a_message(void **state) {
    static peer peers[PEERS];
    hang_up_again_and_again(peers, as_a_message_ends);
}

static void in_a_long_message(peer *p, int fd, bn_rng *rng) {
    static char part[1 << 19];
    push(p, 1 << 22);
    await_readable(fd);
    recv(fd, part, 1 + bn_rng_below(rng, sizeof part), MSG_WAITALL);
    close(fd);
}

static void test_a_connection_may_end_between_two_writes(void **state) {
    static peer peers[PEERS];
    hang_up_again_and_again(peers, in_a_long_message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_connection_may_end_together_with_a_message),
        cmocka_unit_test(test_a_connection_may_end_between_two_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
