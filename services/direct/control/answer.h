/* answer.h: ending one of the gateway's calls.
 * Threads: the poll loop's. */
#pragma once

#include "proto/control.pb-c.h"
#include "shared/wire/rpc_server.h"

void bn_answer(bn_call *call, Bn__Answer *answer); /* Fills in the protocol. */
/* `passing` tells the gateway to ask again. */
void bn_answer_error(bn_call *call, const char *cause, bool passing);
