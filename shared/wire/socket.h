/* socket.h: nng sockets that carry protobuf messages, for use from a poll loop.
 * A socket lasts as long as the process, since nng 1.5 can hang in closing one while a message
 * arrives. nng dials again by itself, and the kernel closes the connections at exit. */
#pragma once

#include <nng/nng.h>
#include <protobuf-c/protobuf-c.h>
#include <stdatomic.h>

#include "shared/wire/address.h"

/* Before 1.6, if the connection breaks between two writes of one message. */
enum { BN_NNG_HANGS_IN_MID_SEND = NNG_MAJOR_VERSION == 1 && NNG_MINOR_VERSION < 6 };

typedef struct {
    int (*open)(nng_socket *); /* The protocol, such as nng_req0_open. */
    const bn_address *address;
    bn_port port;
    size_t max_received_bytes; /* A larger message closes its connection. */
    /* May be NULL. Called on nng's threads as each connection opens and closes, until exit. */
    nng_pipe_cb on_connection;
    void *context;
    int queued_sends;   /* PUSH and PUB: messages that may wait. 0 is nng's default. */
    nng_dialer *dialer; /* May be NULL. Gets the dialer, for bn_socket_redial. */
} bn_socket_config;

bool bn_socket_listen(const bn_socket_config *config, nng_socket *out, bn_error *err);
/* Returns at once, and keeps dialling. A REQ socket never resends; a SUB socket hears everything.
 */
bool bn_socket_dial(const bn_socket_config *config, nng_socket *out, bn_error *err);
/* Gives up the attempt to connect that is under way, and makes a new one. */
void bn_socket_redial(const bn_socket_config *config, nng_socket socket);
/* Readable, for poll, while a message waits. The socket owns it. */
int bn_socket_fd(nng_socket socket);
/* Readable while a message could be sent. */
int bn_socket_send_fd(nng_socket socket);

/* Makes every message that is sent. The caller frees it, unless nng accepts it. */
nng_msg *bn_socket_pack(const void *message);
/* Tells LeakSanitizer that nng has accepted the message, and may have freed it: 1.5 loses one whose
 * connection closes at that moment. */
void bn_socket_note_accepted(const nng_msg *packed);
/* Never blocks. False when the message could not be queued. */
bool bn_socket_send(nng_socket socket, const void *message);
/* The same for a message that is packed already, which it takes over either way. */
bool bn_socket_send_packed(nng_socket socket, nng_msg *packed);
/* Every message on a socket starts with its sender's BN_PROTOCOL, as field 1. Returns it for
 * bn_message_free, or NULL, saying whether it is garbage or from another release. */
void *bn_socket_unpack(const ProtobufCMessageDescriptor *type, nng_msg *from, bn_error *err);
/* Never blocks. False when no message waits; otherwise *out is as bn_socket_unpack returns it. */
bool bn_socket_receive(nng_socket socket, const ProtobufCMessageDescriptor *type, void **out,
                       bn_error *err);

/* Sends a request on a REQ socket and blocks until its reply, for bn_message_free. Returns NULL
 * if the connection is lost (BN_ERR_GONE); or after `timeout_s`, or soon after `cancel` (may be
 * NULL) becomes true (BN_ERR_UNAVAILABLE). */
void *bn_socket_ask(nng_socket socket, const void *request, const ProtobufCMessageDescriptor *type,
                    double timeout_s, const atomic_bool *cancel, bn_error *err);
