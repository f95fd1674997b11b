/* intake.h: what comes in from workers, none of which is trusted before it is checked.
 * Threads: the poll loop's. No call blocks. */
#pragma once

#include "services/direct/workers/worker_server.h"

/* Answers requests, pools results, and notices who has gone. */
void bn_intake_receive(bn_worker_server *server, double now_s);
void bn_intake_take_delivery(bn_worker_server *server, const Bn__Delivery *delivery, double now_s);
