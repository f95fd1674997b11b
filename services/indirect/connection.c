#include "services/indirect/connection.h"

#include <math.h>
#include <nng/nng.h>
#include <nng/protocol/pipeline0/push.h>
#include <stdlib.h>
#include <sys/eventfd.h>

/* The timeout doubles, so that a slow name server still gets through. */
enum { QUEUED_DELIVERIES = 16, FIRST_DIAL_TIMEOUT_S = 3, LONGEST_DIAL_TIMEOUT_S = 24 };

static bool pushes(const bn_socket_config *config) { return config->open == nng_push0_open; }

/* If a send ends just as its connection closes, PUSH lists that connection as idle and then frees
 * it, and the next send would crash. nng calls us between the two, and a message sent now either
 * takes the connection off that list or keeps it from getting there. */
static void occupy_closing_pipe(nng_socket socket) {
    nng_msg *empty = NULL;
    if (nng_msg_alloc(&empty, 0) != 0) abort();
    bn_socket_send_packed(socket, empty);
}

static void note_change(nng_pipe pipe, nng_pipe_ev event, void *context) {
    bn_connection *connection = context;
    atomic_store(&connection->pipe, event == NNG_PIPE_EV_ADD_POST ? pipe.id : 0);
    if (event == NNG_PIPE_EV_REM_POST) {
        if (pushes(&connection->config) && pipe.id) occupy_closing_pipe(connection->socket);
        atomic_fetch_add(&connection->losses, 1);
    }
    eventfd_write(connection->wake_fd, 1);
}

bool bn_connection_open(bn_connection *connection, bn_socket_config config, int wake_fd,
                        bn_error *err) {
    connection->wake_fd = wake_fd;
    config.on_connection = note_change;
    config.context = connection;
    config.queued_sends = pushes(&config) ? QUEUED_DELIVERIES : 0;
    config.dialer = &connection->dialer;
    connection->config = config;
    if (!pushes(&config) || !BN_NNG_HANGS_IN_MID_SEND)
        return bn_socket_dial(&config, &connection->socket, err);
    connection->relay = bn_push_relay_open(&config, &connection->socket, err);
    return connection->relay != NULL;
}

void bn_connection_advance(bn_connection *connection, double now_s) {
    if (connection->relay || atomic_load(&connection->pipe)) {
        connection->dial_timeout_s = 0;
    } else if (connection->dial_timeout_s == 0) {
        connection->dial_timeout_s = FIRST_DIAL_TIMEOUT_S;
        connection->dialled_at_s = now_s;
    } else if (now_s - connection->dialled_at_s > connection->dial_timeout_s) {
        bn_socket_redial(&connection->config, connection->socket);
        connection->dial_timeout_s = fmin(2 * connection->dial_timeout_s, LONGEST_DIAL_TIMEOUT_S);
        connection->dialled_at_s = now_s;
    }
}

void bn_connection_hang_up(bn_connection *connection) {
    nng_pipe pipe = {atomic_load(&connection->pipe)};
    if (pipe.id) nng_pipe_close(pipe);
    if (connection->relay) bn_push_relay_hang_up(connection->relay);
}
