/* connection.h: a socket that dials the direct process for as long as the worker lives.
 * Ownership: nng's threads point into it until the process exits.
 * Threads:   any, but one only may call bn_connection_advance. */
#pragma once

#include "services/indirect/push_relay.h"

typedef struct {
    nng_socket socket;
    bn_socket_config config;
    nng_dialer dialer;
    double dial_timeout_s, dialled_at_s; /* The timeout is 0 while it is connected. */
    bn_push_relay *relay;                /* Or NULL. */
    int wake_fd;
    atomic_uint pipe;   /* nng's id for the present connection, or 0. */
    atomic_uint losses; /* Of connections, so far. */
} bn_connection;

/* `wake_fd` is an eventfd, signalled when a connection opens or closes. */
bool bn_connection_open(bn_connection *connection, bn_socket_config config, int wake_fd,
                        bn_error *err);
/* Starts over with a dial that gets no answer. nng would wait two minutes for the kernel to give
 * up, and in a cluster those that are routed to a pod that has gone, or to none yet, never get one.
 */
void bn_connection_advance(bn_connection *connection, double now_s);
/* Makes nng dial again. It is only for a connection that has fallen silent, since nng 1.5 can hang
 * on one that is closed while a message arrives. */
void bn_connection_hang_up(bn_connection *connection);
