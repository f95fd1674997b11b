/* The sockets, and what goes out on them. */
#include "services/direct/workers/worker_server.h"

#include <nng/nng.h>
#include <nng/protocol/pipeline0/pull.h>
#include <nng/protocol/pubsub0/pub.h>

#include "shared/base/rng.h"

enum { CALLS_PER_CONNECTION = 4 };

bool bn_worker_server_open(bn_worker_server *server, bn_direct_context *context, bn_error *err) {
    const bn_address *address = &context->config.listen;
    *server = (bn_worker_server){.list = bn_worker_list_make(context), .complained_s = -INFINITY};
    bn_socket_config deliveries = {nng_pull0_open, address, BN_PORT_RESULTS, BN_MAX_DELIVERY_BYTES};
    bn_socket_config recalls = {nng_pub0_open, address, BN_PORT_EPOCHS, BN_MAX_REQUEST_BYTES};
    /* Requests come last, so that a worker that has joined finds the others open. */
    return bn_socket_listen(&deliveries, &server->deliveries, err) &&
           bn_socket_listen(&recalls, &server->recalls, err) &&
           (server->requests = bn_rpc_server_open(address, BN_PORT_REQUESTS, BN_MAX_REQUEST_BYTES,
                                                  CALLS_PER_CONNECTION, context->wake_fd, err));
}

void bn_worker_server_close(bn_worker_server *server) {
    bn_worker_list_free(&server->list);
    bn_rpc_server_close(server->requests);
    bn_socket_close(server->deliveries);
    bn_socket_close(server->recalls);
}

void bn_worker_server_recall(bn_worker_server *server) {
    Bn__Recall recall = BN__RECALL__INIT;
    recall.protocol = BN_PROTOCOL;
    recall.generation = ++server->generation;
    bn_socket_send(server->recalls, &recall);
}

typedef struct {
    Bn__Agenda agenda;
    uint64_t agenda_id, scene_changes;
    bn_accumulation *const *accumulations;
    size_t accumulation_count;
    uint64_t lease; /* The next id. */
} dealing;

static bool deal_job(bn_worker_server *server, bn_worker *worker, dealing *d, double now_s,
                     Bn__Job *out) {
    for (bn_accumulation *const *accumulation = d->accumulations;
         accumulation < d->accumulations + d->accumulation_count; accumulation++) {
        if (!bn_worker_can_trace(worker, (*accumulation)->spec)) continue;
        while (!d->lease) bn_random_bytes(&d->lease, sizeof d->lease);
        const bn_lease *lease =
            bn_scheduler_deal(&server->list.context->scheduler, &worker->executor,
                              &(*accumulation)->queue, d->lease, now_s);
        if (!lease) continue;
        *out = bn_job_message(&lease->queued.job);
        out->lease = lease->id;
        out->epoch = (*accumulation)->spec->epoch;
        out->has_compact = out->compact = lease->draft;
        d->lease = 0;
        return true;
    }
    return false;
}

/* A camera move alone is not news: its spec travels with the first job that needs it. */
static void answer(bn_worker_server *server, bn_worker *worker, dealing *d, double now_s) {
    Bn__Job job, *jobs = &job;
    Bn__Reply reply = BN__REPLY__INIT;
    reply.protocol = BN_PROTOCOL;
    reply.jobs = &jobs;
    reply.n_jobs = deal_job(server, worker, d, now_s, &job);
    if (reply.n_jobs == 0 && worker->told_scene_changes == d->scene_changes &&
        now_s < worker->waiting_since_s + BN_HEARTBEAT_S)
        return;
    if (worker->told_agenda != d->agenda_id) reply.agenda = &d->agenda;
    BN_SET(&reply, generation, server->generation);
    bn_call_reply(worker->waiting, &reply);
    worker->waiting = NULL;
    worker->told_agenda = d->agenda_id;
    worker->told_scene_changes = d->scene_changes;
}

void bn_worker_server_deal(bn_worker_server *server, const bn_workspaces *workspaces,
                           bn_accumulation *const *accumulations, size_t count, double now_s) {
    Bn__RenderSpec *specs[BN_MAX_WORKSPACES];
    dealing d = {BN__AGENDA__INIT, 1, workspaces->scene_changes, accumulations, count};
    d.agenda.specs = specs;
    d.agenda.n_specs = workspaces->count;
    for (size_t i = 0; i < workspaces->count; i++) {
        specs[i] = (Bn__RenderSpec *)bn_workspace_spec_in_work(workspaces->all[i]);
        d.agenda_id = bn_mix64(d.agenda_id + specs[i]->epoch);
    }
    for (uint32_t load = 0; load <= BN_LEASES_PER_WORKER; load++) /* The idle ones first. */
        for (size_t i = 0; i < server->list.count; i++) {
            bn_worker *worker = server->list.workers[i];
            if (worker->waiting && bn_executor_load(&worker->executor) == load)
                answer(server, worker, &d, now_s);
        }
}
