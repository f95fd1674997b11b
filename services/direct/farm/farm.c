/* The sockets, and what goes out on them. */
#include "services/direct/farm/farm.h"

#include <nng/nng.h>
#include <nng/protocol/pipeline0/pull.h>
#include <nng/protocol/pubsub0/pub.h>

#include "shared/base/rng.h"

enum { CALLS_PER_CONNECTION = 4 };

bool bn_farm_open(bn_farm *farm, bn_rig *rig, bn_error *err) {
    const bn_address *address = &rig->config.listen;
    *farm = (bn_farm){.roster = bn_roster_make(rig), .complained_s = -INFINITY};
    bn_socket_config deliveries = {nng_pull0_open, address, BN_PORT_RESULTS, BN_MAX_DELIVERY_BYTES};
    bn_socket_config recalls = {nng_pub0_open, address, BN_PORT_EPOCHS, BN_MAX_REQUEST_BYTES};
    /* Requests come last, so that a worker that has joined finds the others open. */
    return bn_socket_listen(&deliveries, &farm->deliveries, err) &&
           bn_socket_listen(&recalls, &farm->recalls, err) &&
           (farm->requests = bn_rpc_server_open(address, BN_PORT_REQUESTS, BN_MAX_REQUEST_BYTES,
                                                CALLS_PER_CONNECTION, rig->wake_fd, err));
}

void bn_farm_close(bn_farm *farm) {
    bn_roster_free(&farm->roster);
    bn_rpc_server_close(farm->requests);
    bn_socket_close(farm->deliveries);
    bn_socket_close(farm->recalls);
}

void bn_farm_recall(bn_farm *farm) {
    Bn__Recall recall = BN__RECALL__INIT;
    recall.protocol = BN_PROTOCOL;
    recall.generation = ++farm->generation;
    bn_socket_send(farm->recalls, &recall);
}

typedef struct {
    Bn__Agenda agenda;
    uint64_t agenda_id, stage_changes;
    bn_take *const *takes;
    size_t take_count;
    uint64_t lease; /* The next id. */
} dealing;

static bool deal_job(bn_farm *farm, bn_worker *worker, dealing *d, double now_s, Bn__Job *out) {
    for (bn_take *const *take = d->takes; take < d->takes + d->take_count; take++) {
        if (!bn_worker_can_trace(worker, (*take)->spec)) continue;
        while (!d->lease) bn_random_bytes(&d->lease, sizeof d->lease);
        const bn_lease *lease = bn_scheduler_deal(&farm->roster.rig->scheduler, &worker->hand,
                                                  &(*take)->ledger, d->lease, now_s);
        if (!lease) continue;
        *out = bn_job_message(&lease->piece.job);
        out->lease = lease->id;
        out->epoch = (*take)->spec->epoch;
        out->has_compact = out->compact = lease->draft;
        d->lease = 0;
        return true;
    }
    return false;
}

/* A camera move alone is not news: its spec travels with the first job that needs it. */
static void answer(bn_farm *farm, bn_worker *worker, dealing *d, double now_s) {
    Bn__Job job, *jobs = &job;
    Bn__Reply reply = BN__REPLY__INIT;
    reply.protocol = BN_PROTOCOL;
    reply.jobs = &jobs;
    reply.n_jobs = deal_job(farm, worker, d, now_s, &job);
    if (reply.n_jobs == 0 && worker->told_stage_changes == d->stage_changes &&
        now_s < worker->waiting_since_s + BN_HEARTBEAT_S)
        return;
    if (worker->told_agenda != d->agenda_id) reply.agenda = &d->agenda;
    BN_SET(&reply, generation, farm->generation);
    bn_call_reply(worker->waiting, &reply);
    worker->waiting = NULL;
    worker->told_agenda = d->agenda_id;
    worker->told_stage_changes = d->stage_changes;
}

void bn_farm_deal(bn_farm *farm, const bn_workspaces *workspaces, bn_take *const *takes,
                  size_t count, double now_s) {
    Bn__RenderSpec *specs[BN_MAX_WORKSPACES];
    dealing d = {BN__AGENDA__INIT, 1, workspaces->stage_changes, takes, count};
    d.agenda.specs = specs;
    d.agenda.n_specs = workspaces->count;
    for (size_t i = 0; i < workspaces->count; i++) {
        specs[i] = (Bn__RenderSpec *)bn_workspace_view_in_work(workspaces->all[i]);
        d.agenda_id = bn_mix64(d.agenda_id + specs[i]->epoch);
    }
    for (uint32_t load = 0; load <= BN_LEASES_PER_WORKER; load++) /* The idle ones first. */
        for (size_t i = 0; i < farm->roster.count; i++) {
            bn_worker *worker = farm->roster.workers[i];
            if (worker->waiting && bn_hand_load(&worker->hand) == load)
                answer(farm, worker, &d, now_s);
        }
}
