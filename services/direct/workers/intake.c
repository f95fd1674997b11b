#include "services/direct/workers/intake.h"

#include <stdlib.h>

#include "shared/base/log.h"
#include "shared/base/message.h"
#include "shared/scene/store.h"

enum { DELIVERIES_A_TURN = 32 }; /* So that commands and frames get their turn too. */
enum { ONE_WRITE_BYTES = 32 << 10 };
static const double COMPLAINT_INTERVAL_S = 5;

static void complain(bn_worker_server *server, const char *cause, double now_s) {
    if (now_s < server->complained_s + COMPLAINT_INTERVAL_S) return;
    bn_log("refused a worker's message: %s", cause);
    server->complained_s = now_s;
}

/* Where nng could hang between two writes, a chunk is no more than a new connection takes in one.
 */
static size_t chunk_bytes(const bn_worker_server *server) {
    bool loopback = g_str_has_prefix(server->list.context->config.listen.host, "127.");
    return BN_NNG_HANGS_IN_MID_SEND && !loopback ? ONE_WRITE_BYTES : BN_CHUNK_BYTES;
}

static bool send_chunk(const bn_worker_server *server, bn_call *call,
                       const Bn__ChunkRequest *request, Bn__Reply *reply, bn_error *err) {
    bn_blob *blob = bn_store_get(server->list.context->config.store, request->blob, err);
    bool ok =
        blob && (request->offset < blob->size || bn_fail(err, "a chunk lies past its blob's end"));
    if (ok) {
        size_t size = blob->size - request->offset;
        BN_SET(reply, chunk,
               ((ProtobufCBinaryData){MIN(size, chunk_bytes(server)),
                                      (uint8_t *)blob->data + request->offset}));
        bn_call_reply(call, reply);
    }
    bn_blob_release(blob);
    return ok;
}

/* Unless it fails, the call has been answered or is a worker's to wait on. */
static bool serve(bn_worker_server *server, bn_rpc_server_event event, const Bn__Request *request,
                  Bn__Reply *reply, double now_s, bn_error *err) {
    if (request->ask_case == BN__REQUEST__ASK_HELLO) {
        bn_key challenge = bn_worker_list_challenge(&server->list, event.connection);
        Bn__Reply challenging = *reply;
        BN_SET(&challenging, challenge, ((ProtobufCBinaryData){BN_KEY_BYTES, challenge.bytes}));
        bn_call_reply(event.call, &challenging);
        return true;
    }
    if (request->ask_case == BN__REQUEST__ASK_JOIN) {
        const bn_worker *joined =
            bn_worker_list_admit(&server->list, request->join, event.connection, now_s, err);
        if (!joined) return false;
        BN_SET(reply, session, joined->session);
        bn_call_reply(event.call, reply);
        return true;
    }
    bn_worker *worker = bn_worker_list_find(&server->list, request->session);
    if (!worker) {
        BN_SET(reply, session_ended, true);
        return bn_fail(err, "the worker's session has ended");
    }
    if (request->ask_case == BN__REQUEST__ASK_CHUNK)
        return send_chunk(server, event.call, request->chunk, reply, err);
    if (request->ask_case != BN__REQUEST__ASK_NEXT)
        return bn_fail(err, "the request asks for nothing");
    bn_call_drop(worker->waiting);
    worker->waiting = event.call;
    worker->waiting_since_s = now_s;
    return true;
}

static void take_request(bn_worker_server *server, bn_rpc_server_event event, double now_s) {
    bn_error err;
    Bn__Reply reply = BN__REPLY__INIT;
    reply.protocol = BN_PROTOCOL;
    Bn__Request *request = bn_call_unpack(event.call, &bn__request__descriptor, &err);
    if (!request || !serve(server, event, request, &reply, now_s, &err)) {
        complain(server, err.text, now_s);
        reply.refusal = err.text;
        bn_call_reply(event.call, &reply);
    }
    bn_message_free(request);
}

/* A lease that the worker does not hold is a duplicate, long expired, or another's. */
static void take_result(bn_worker_server *server, bn_worker *worker, const Bn__Result *result,
                        double now_s) {
    bn_scheduler *scheduler = &server->list.context->scheduler;
    bn_lease *lease = bn_executor_find(&worker->executor, result->lease);
    if (!lease) return;
    if (!result->has_sums || !lease->queue) {
        double traced_s = result->traced_s > 0 ? fmin(result->traced_s, now_s - lease->dealt_s) : 0;
        bn_scheduler_give_back(scheduler, &worker->executor, lease, traced_s);
        return;
    }
    size_t width = lease->draft ? sizeof(uint16_t) : sizeof(float);
    size_t floats = result->sums.len % width ? 0 : result->sums.len / width;
    float *expanded = lease->draft ? bn_sums_expand(result->sums.data, result->sums.len) : NULL;
    const float *sums = expanded ?: (const float *)result->sums.data;
    bn_error err;
    if (bn_job_check_sums(&lease->queued.job, sums, floats, &err)) {
        bn_accumulation_settle(scheduler, &worker->executor, lease, sums,
                               (bn_timing){result->traced_s, result->held_s}, now_s);
    } else {
        bn_worker_list_distrust(&server->list, worker, err.text);
        bn_scheduler_give_back(scheduler, &worker->executor, lease, 0);
    }
    free(expanded);
}

void bn_intake_take_delivery(bn_worker_server *server, const Bn__Delivery *delivery, double now_s) {
    bn_worker *worker = bn_worker_list_find(&server->list, delivery->session);
    if (!worker) return;
    worker->heard_s = now_s;
    if (delivery->content_case == BN__DELIVERY__CONTENT_RESULT)
        take_result(server, worker, delivery->result, now_s);
    if (delivery->content_case == BN__DELIVERY__CONTENT_READINESS)
        bn_worker_list_note_readiness(&server->list, worker, delivery->readiness);
}

/* False when none waits. */
static bool receive_delivery(bn_worker_server *server, double now_s) {
    nng_msg *packed = NULL;
    if (nng_recvmsg(server->deliveries, &packed, NNG_FLAG_NONBLOCK) != 0) return false;
    if (nng_msg_len(packed) == 0) { /* What a worker sends after it has lost a connection. */
        nng_msg_free(packed);
        return true;
    }
    bn_error err;
    server->bytes_in += nng_msg_len(packed);
    Bn__Delivery *delivery = bn_socket_unpack(&bn__delivery__descriptor, packed, &err);
    if (delivery)
        bn_intake_take_delivery(server, delivery, now_s);
    else
        complain(server, err.text, now_s);
    bn_message_free(delivery);
    nng_msg_free(packed);
    return true;
}

void bn_intake_receive(bn_worker_server *server, double now_s) {
    int taken = 0;
    while (taken < DELIVERIES_A_TURN && receive_delivery(server, now_s)) taken++;
    for (bn_rpc_server_event event; bn_rpc_server_next(server->requests, &event);) {
        if (event.call)
            take_request(server, event, now_s);
        else
            bn_worker_list_hang_up(&server->list, event.connection);
    }
    if (taken < DELIVERIES_A_TURN) bn_worker_list_drop_silent(&server->list, now_s);
}
