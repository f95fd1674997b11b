#include "shared/wire/socket.h"

#include <nng/nng.h>
#include <nng/protocol/pubsub0/sub.h>
#include <nng/protocol/reqrep0/rep.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <stdlib.h>

#include "shared/base/cancel.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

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

static int listen_at(nng_socket socket, const char *host, const bn_socket_config *config) {
    char *url = bn_format("tcp://%s:%d", host, config->address->first_port + (int)config->port);
    int cause = nng_listen(socket, url, NULL, 0);
    free(url);
    return cause;
}

/* A machine may lack either family, and IPv6's wildcard usually takes IPv4's port too. */
static int listen_everywhere(nng_socket socket, const bn_socket_config *config) {
    int v6_cause = listen_at(socket, "[::]", config);
    if (v6_cause == NNG_EADDRINUSE) return v6_cause;
    int v4_cause = listen_at(socket, "0.0.0.0", config);
    return v6_cause ? v4_cause : 0;
}

/* nng makes the descriptors for poll when they are first asked for, without a lock against its own
 * threads. So they are asked for before there is any traffic. */
static void prepare_polling(const bn_socket_config *config, nng_socket socket) {
    if (config->open == nng_req0_open) bn_socket_send_fd(socket);
    if (config->open != nng_rep0_open) bn_socket_fd(socket);
}

static int configure(const bn_socket_config *config, nng_socket socket) {
    prepare_polling(config, socket);
    if (config->on_connection) {
        nng_pipe_notify(socket, NNG_PIPE_EV_ADD_POST, config->on_connection, config->context);
        nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, config->on_connection, config->context);
    }
    if (config->queued_sends) nng_socket_set_int(socket, NNG_OPT_SENDBUF, config->queued_sends);
    return nng_socket_set_size(socket, NNG_OPT_RECVMAXSZ, config->max_received_bytes);
}

static bool open_socket(const bn_socket_config *config, bool dial, nng_socket *out, bn_error *err) {
    char *url = bn_address_url(config->address, config->port);
    int cause = config->open(out);
    if (!cause) cause = configure(config, *out);
    if (!cause && dial) cause = set_dial_options(config, *out);
    if (!cause && dial) cause = nng_dial(*out, url, config->dialer, NNG_FLAG_NONBLOCK);
    if (!cause && !dial)
        cause = bn_address_is_everywhere(config->address, config->port)
                    ? listen_everywhere(*out, config)
                    : nng_listen(*out, url, NULL, 0);
    if (cause)
        bn_error_set(err, "%s %s: %s", dial ? "dial" : "listen on", url, nng_strerror(cause));
    free(url);
    return !cause;
}

bool bn_socket_listen(const bn_socket_config *config, nng_socket *out, bn_error *err) {
    return open_socket(config, false, out, err);
}

bool bn_socket_dial(const bn_socket_config *config, nng_socket *out, bn_error *err) {
    return open_socket(config, true, out, err);
}

void bn_socket_redial(const bn_socket_config *config, nng_socket socket) {
    char *url = bn_address_url(config->address, config->port);
    nng_dialer_close(*config->dialer);
    nng_dial(socket, url, config->dialer, NNG_FLAG_NONBLOCK);
    free(url);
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

nng_msg *bn_socket_pack(const void *message) {
    nng_msg *packed = NULL;
    if (nng_msg_alloc(&packed, protobuf_c_message_get_packed_size(message)) != 0) abort();
    protobuf_c_message_pack(message, nng_msg_body(packed));
    return packed;
}

void bn_socket_note_accepted(const nng_msg *packed) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_ignore_object(packed);
#endif
}

bool bn_socket_send(nng_socket socket, const void *message) {
    return bn_socket_send_packed(socket, bn_socket_pack(message));
}

bool bn_socket_send_packed(nng_socket socket, nng_msg *packed) {
    bool sent = nng_sendmsg(socket, packed, NNG_FLAG_NONBLOCK) == 0;
    if (sent)
        bn_socket_note_accepted(packed);
    else
        nng_msg_free(packed);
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
        poll(&wanted, 1, CANCEL_CHECK_MS);
        nng_msg *packed = NULL;
        int cause = sent ? nng_recvmsg(socket, &packed, NNG_FLAG_NONBLOCK) : NNG_EAGAIN;
        if (cause == NNG_EAGAIN) continue;
        if (cause) {
            bn_error_raise(err, BN_ERR_GONE, "the connection was lost");
            return NULL;
        }
        void *reply = bn_socket_unpack(type, packed, err);
        nng_msg_free(packed);
        return reply;
    }
    bn_error_raise(err, BN_ERR_UNAVAILABLE, "no answer within %g s", timeout_s);
    return NULL;
}
