/* call.h: one command to the direct process, and its answer. */
#pragma once

#include "proto/control.pb-c.h"
#include "shared/wire/secret.h"
#include "shared/wire/socket.h"

/* Signs the command, and blocks until the answer, the timeout, the loss of the connection, or
 * `cancel`, which may be NULL. Any
 * number of threads may call on one REQ socket. Returns the answer for bn_message_free, or NULL. */
Bn__Answer *bn_renderer_call(nng_socket socket, const bn_key *key, const Bn__Command *command,
                             double timeout_s, const atomic_bool *cancel, bn_error *err);
