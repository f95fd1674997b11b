/* worker_server.h: the direct process's end of work.proto.
 * Threads: the poll loop's. No call blocks. */
#pragma once

#include "services/direct/workers/worker_list.h"
#include "services/direct/workspace/workspaces.h"

typedef struct {
    bn_worker_list list;
    bn_rpc_server *requests;
    nng_socket deliveries, recalls;
    uint64_t generation;
    uint64_t bytes_in;
    double complained_s;
} bn_worker_server;

/* Whether it fails or not, *server is then for bn_worker_server_close. */
bool bn_worker_server_open(bn_worker_server *server, bn_direct_context *context, bn_error *err);
void bn_worker_server_close(bn_worker_server *server);

/* Answers requests, pools results, and notices who has gone (intake.c). */
void bn_worker_server_receive(bn_worker_server *server, double now_s);
void bn_worker_server_take_delivery(bn_worker_server *server, const Bn__Delivery *delivery,
                                    double now_s);

/* Makes workers abandon every job that they hold. */
void bn_worker_server_recall(bn_worker_server *server);
/* Sends waiting workers jobs from the accumulations, most urgent first, and the views that they
 * need. */
void bn_worker_server_deal(bn_worker_server *server, const bn_workspaces *workspaces,
                           bn_accumulation *const *accumulations, size_t count, double now_s);
