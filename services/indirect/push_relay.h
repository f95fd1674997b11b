/* push_relay.h: the TCP connection of a PUSH socket, under nng 1.5 only.
 * There, a connection that breaks between two writes of one message stops the thread that clears
 * connections away, and the process never dials again. So the socket pushes to a thread in this
 * process, which writes what nng's TCP transport would.
 * Ownership: it lasts as long as the process.
 * Threads:   any. */
#pragma once

#include "shared/wire/socket.h"

typedef struct bn_push_relay bn_push_relay;

/* Opens the PUSH socket that `config` describes. Its `on_connection` gets no pipe, and is called
 * from the relay's thread. */
bn_push_relay *bn_push_relay_open(const bn_socket_config *config, nng_socket *out, bn_error *err);
void bn_push_relay_hang_up(bn_push_relay *relay);
