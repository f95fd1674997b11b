#include "shared/wire/socket.h"

#include <nng/nng.h>
#include <nng/protocol/pubsub0/sub.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "shared/base/cancel.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/process.h"

enum { REDIAL_MIN_MS = 20, REDIAL_MAX_MS = 500, CANCEL_CHECK_MS = 20, FIELD_1_VARINT = 0x08 };

static int set_dial_options(const bn_socket_config *config, nng_socket socket) {
    int cause = nng_socket_set_ms(socket, NNG_OPT_RECONNMINT, REDIAL_MIN_MS);
    if (!cause) cause = nng_socket_set_ms(socket, NNG_OPT_RECONNMAXT, REDIAL_MAX_MS);
    if (!cause && config->open == nng_req0_open) /* A resent request would be a second lease. */
        cause = nng_socket_set_ms(socket, NNG_OPT_REQ_RESENDTIME, NNG_DURATION_INFINITE);
    if (!cause && config->open == nng_sub0_open)
        cause = nng_socket_set(socket, NNG_OPT_SUB_SUBSCRIBE, "", 0);
    return cause;
}

static bool open_socket(const bn_socket_config *config, bool dial, nng_socket *out, bn_error *err) {
    char *url = bn_address_url(config->address, config->port);
    nng_socket socket = NNG_SOCKET_INITIALIZER;
    int cause = config->open(&socket);
    if (!cause) cause = nng_socket_set_size(socket, NNG_OPT_RECVMAXSZ, config->max_received_bytes);
    if (!cause && dial) cause = set_dial_options(config, socket);
    if (!cause && dial) cause = nng_dial(socket, url, NULL, NNG_FLAG_NONBLOCK);
    if (!cause && !dial) cause = nng_listen(socket, url, NULL, 0);
    if (cause) {
        bn_error_set(err, "%s %s: %s", dial ? "dial" : "listen on", url, nng_strerror(cause));
        bn_socket_close(socket);
    } else {
        *out = socket;
    }
    free(url);
    return !cause;
}

bool bn_socket_listen(const bn_socket_config *config, nng_socket *out, bn_error *err) {
    return open_socket(config, false, out, err);
}

bool bn_socket_dial(const bn_socket_config *config, nng_socket *out, bn_error *err) {
    return open_socket(config, true, out, err);
}

static void give_up(int signal_number) {
    static const char why[] = "bounce: nng hangs in closing a socket, so this process ends\n";
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it only reads the pending signals. */
    if (bn_process_was_asked_to_stop()) _exit(0);
    (void)!write(STDERR_FILENO, why, sizeof why - 1);
    _exit(BN_EXIT_FAILURE);
}

/* Each call has its own timer, since threads close sockets at the same time. */
void bn_socket_close(nng_socket socket) {
    timer_t limit;
    signal(SIGALRM, give_up);
    bool limited = timer_create(CLOCK_MONOTONIC, NULL, &limit) == 0;
    if (limited) timer_settime(limit, 0, &(struct itimerspec){.it_value = {1, 500000000}}, NULL);
    nng_close(socket);
    if (limited) timer_delete(limit);
}

int bn_socket_fd(nng_socket socket) {
    int fd = -1;
    nng_socket_get_int(socket, NNG_OPT_RECVFD, &fd);
    return fd;
}

int bn_socket_send_fd(nng_socket socket) {
    int fd = -1;
    nng_socket_get_int(socket, NNG_OPT_SENDFD, &fd);
    return fd;
}

/* Kept out of line, since tests/lsan.supp knows it by name. */
__attribute__((noinline)) nng_msg *bn_socket_pack(const void *message) {
    nng_msg *packed = NULL;
    if (nng_msg_alloc(&packed, protobuf_c_message_get_packed_size(message)) != 0) abort();
    protobuf_c_message_pack(message, nng_msg_body(packed));
    return packed;
}

bool bn_socket_send(nng_socket socket, const void *message) {
    nng_msg *packed = bn_socket_pack(message);
    bool sent = nng_sendmsg(socket, packed, NNG_FLAG_NONBLOCK) == 0;
    if (!sent) nng_msg_free(packed);
    return sent;
}

void *bn_socket_unpack(const ProtobufCMessageDescriptor *type, nng_msg *from, bn_error *err) {
    /* The version is read from the bytes, since the rest may not parse in another release. */
    _Static_assert(BN_PROTOCOL < 0x80, "the version is a varint of one byte");
    const uint8_t *body = nng_msg_body(from);
    size_t size = nng_msg_len(from);
    bool has_version = size >= 2 && body[0] == FIELD_1_VARINT && body[1] < 0x80;
    if (has_version && body[1] != BN_PROTOCOL) {
        bn_error_set(err,
                     "the other process speaks protocol %d and this one protocol %d: "
                     "run the same release of Bounce in both",
                     body[1], BN_PROTOCOL);
        return NULL;
    }
    void *message = has_version ? bn_message_unpack(type, body, size) : NULL;
    if (!message) bn_error_set(err, "%zu bytes are not a %s message", size, type->short_name);
    return message;
}

bool bn_socket_receive(nng_socket socket, const ProtobufCMessageDescriptor *type, void **out,
                       bn_error *err) {
    nng_msg *packed = NULL;
    if (nng_recvmsg(socket, &packed, NNG_FLAG_NONBLOCK) != 0) return false;
    *out = bn_socket_unpack(type, packed, err);
    nng_msg_free(packed);
    return true;
}

/* Polls rather than use nng's timeouts, which crash 1.5.2. */
void *bn_socket_ask(nng_socket socket, const void *request, const ProtobufCMessageDescriptor *type,
                    double timeout_s, const atomic_bool *cancel, bn_error *err) {
    double deadline_s = bn_now_s() + timeout_s;
    bool sent = false;
    while (bn_now_s() < deadline_s && !bn_cancelled(cancel)) {
        sent = sent || bn_socket_send(socket, request);
        struct pollfd wanted = {.fd = sent ? bn_socket_fd(socket) : bn_socket_send_fd(socket),
                                .events = POLLIN};
        bool ready = poll(&wanted, 1, CANCEL_CHECK_MS) > 0;
        void *reply = NULL;
        if (sent && ready && bn_socket_receive(socket, type, &reply, err)) return reply;
    }
    bn_error_set(err, "no answer within %g s", timeout_s);
    return NULL;
}
