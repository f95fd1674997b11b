/* connection.h: a socket that dials the direct process for as long as the worker lives.
 * Ownership: nng's threads point into it until the process exits.
 * Threads:   any. */
#pragma once

#include "services/indirect/push_relay.h"

typedef struct {
    nng_socket socket;
    bool pushes;
    bn_push_relay *relay; /* Or NULL. */
    int wake_fd;
    atomic_uint pipe;   /* nng's id for the present connection, or 0. */
    atomic_uint losses; /* Of connections, so far. */
} bn_connection;

/* `wake_fd` is an eventfd, signalled when a connection opens or closes. */
bool bn_connection_open(bn_connection *connection, bn_socket_config config, int wake_fd,
                        bn_error *err);
/* Makes nng dial again. It is only for a connection that has fallen silent, since nng 1.5 can hang
 * on one that is closed while a message arrives. */
void bn_connection_hang_up(bn_connection *connection);
