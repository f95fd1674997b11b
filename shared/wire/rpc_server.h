/* rpc_server.h: a listening REP socket whose requests may be answered late, and in any order.
 * Ownership: like its socket, it lasts as long as the process, and so must its `wake_fd`.
 * Threads:   every call is one poll loop's, and none blocks. */
#pragma once

#include "shared/wire/socket.h"

typedef struct bn_rpc_server bn_rpc_server;
/* A request that awaits its reply. It ends with bn_call_reply or bn_call_drop. */
typedef struct bn_call bn_call;

typedef struct {
    uint32_t connection; /* Tells it from all others of this process. */
    bn_call *call;       /* NULL when the connection has closed. */
} bn_rpc_server_event;

/* A connection is ignored while it has `max_calls` unanswered requests and unread replies.
 * `wake_fd` is an eventfd, signalled while there are events. */
bn_rpc_server *bn_rpc_server_open(const bn_address *address, bn_port port, size_t max_bytes,
                                  uint32_t max_calls, int wake_fd, bn_error *err);
bool bn_rpc_server_next(bn_rpc_server *server, bn_rpc_server_event *out);

/* As bn_socket_unpack. */
void *bn_call_unpack(bn_call *call, const ProtobufCMessageDescriptor *type, bn_error *err);
void bn_call_reply(bn_call *call, const void *message);
void bn_call_drop(bn_call *call); /* Accepts NULL. */
