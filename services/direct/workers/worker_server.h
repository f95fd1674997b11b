/* worker_server.h: the direct process's end of work.proto.
 * Threads: the poll loop's. No call blocks. */
#pragma once

#include "services/direct/workers/worker_list.h"
#include "services/direct/workspace/workspaces.h"

typedef struct {
    bn_worker_list list;
    bn_rpc_server *requests;
    nng_socket deliveries;
    uint64_t bytes_in;
    double complained_s;
} bn_worker_server;

/* Whether it fails or not, its list is then for bn_worker_list_free. */
bool bn_worker_server_open(bn_worker_server *server, bn_direct_context *context, bn_error *err);
/* Sends waiting workers their news: scenes to hold, leases that are void, and jobs. */
void bn_worker_server_deal(bn_worker_server *server, const bn_scene_cache *scenes,
                           bn_open_work *work, double now_s);
