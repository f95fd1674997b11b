#include "services/direct/workers/worker_server.h"

#include <nng/nng.h>
#include <nng/protocol/pipeline0/pull.h>

#include "services/direct/workers/scene_lists.h"

enum { CALLS_PER_CONNECTION = 4 };

bool bn_worker_server_open(bn_worker_server *server, bn_direct_context *context, bn_error *err) {
    const bn_address *address = &context->config.listen;
    *server = (bn_worker_server){.list = bn_worker_list_make(context), .complained_s = -INFINITY};
    bn_socket_config deliveries = {nng_pull0_open, address, BN_PORT_RESULTS, BN_MAX_DELIVERY_BYTES};
    /* Requests come last, so that a worker that has joined finds the other open. */
    return bn_socket_listen(&deliveries, &server->deliveries, err) &&
           (server->requests = bn_rpc_server_open(address, BN_PORT_REQUESTS, BN_MAX_REQUEST_BYTES,
                                                  CALLS_PER_CONNECTION, context->wake_fd, err));
}

typedef struct {
    bn_worker_list *list;
    const bn_scene_cache *scenes;
    bn_open_work *work;
    double now_s;
    uint64_t lease; /* The next id. */
} dealing;

static Bn__Job job_of(const bn_lease *lease, bn_accumulation *accumulation,
                      const bn_worker *worker) {
    Bn__Job job = bn_job_message(&lease->queued.job);
    job.lease = lease->id;
    job.scene = accumulation->scene->id;
    job.camera = accumulation->spec->camera;
    job.sampling = accumulation->spec->sampling;
    job.has_compact = job.compact = lease->draft;
    bn_bytes learned = accumulation->learned;
    if (learned.data &&
        g_hash_table_add(accumulation->taught, g_memdup2(&worker->session, sizeof worker->session)))
        BN_SET(&job, learned, ((ProtobufCBinaryData){learned.size, learned.data}));
    return job;
}

static bool deal_job(dealing *d, bn_worker *worker, Bn__Job *out) {
    bn_open_work *work = d->work;
    if (bn_executor_load(&worker->executor) == BN_LEASES_PER_WORKER) return false;
    for (size_t i = 0; i < work->count; i++) {
        bn_accumulation *accumulation = bn_accumulation_of(work->queues[i]);
        if (accumulation->learning != BN_LEARNING_DONE ||
            !bn_worker_can_trace(worker, accumulation->scene->id))
            continue;
        while (!d->lease) bn_random_bytes(&d->lease, sizeof d->lease);
        const bn_lease *lease = bn_scheduler_deal(&d->list->context->scheduler, &worker->executor,
                                                  work->queues[i], d->lease, d->now_s);
        if (!lease) continue;
        *out = job_of(lease, accumulation, worker);
        d->lease = 0;
        bn_scheduler_order(work->queues, work->count, BN_WORKER_THREADS);
        return true;
    }
    return false;
}

static size_t recall(bn_executor *executor, uint64_t ids[BN_LEASES_PER_WORKER]) {
    size_t count = 0;
    for (bn_lease *lease = executor->leases; lease < executor->leases + BN_LEASES_PER_WORKER;
         lease++) {
        if (!lease->id || lease->queue || lease->recalled) continue;
        lease->recalled = true;
        ids[count++] = lease->id;
    }
    return count;
}

static void answer(dealing *d, size_t index) {
    bn_worker *worker = d->list->workers[index];
    Bn__Job job, *jobs = &job;
    uint64_t recalled[BN_LEASES_PER_WORKER];
    Bn__Reply reply = BN__REPLY__INIT;
    reply.protocol = BN_PROTOCOL;
    reply.scenes = bn_scene_list_take(d->list, index, d->scenes, d->now_s);
    reply.recalled = recalled;
    reply.n_recalled = recall(&worker->executor, recalled);
    reply.jobs = &jobs;
    reply.n_jobs = deal_job(d, worker, &job);
    if (reply.scenes || reply.n_recalled || reply.n_jobs ||
        d->now_s >= worker->waiting_since_s + BN_HEARTBEAT_S)
        bn_call_reply(g_steal_pointer(&worker->waiting), &reply);
    bn_scene_list_free(reply.scenes);
}

void bn_worker_server_deal(bn_worker_server *server, const bn_scene_cache *scenes,
                           bn_open_work *work, double now_s) {
    dealing d = {&server->list, scenes, work, now_s};
    bn_scheduler_order(work->queues, work->count, BN_WORKER_THREADS);
    for (uint32_t load = 0; load <= BN_LEASES_PER_WORKER; load++) /* The idle ones first. */
        for (size_t i = 0; i < server->list.count; i++) {
            const bn_worker *worker = server->list.workers[i];
            if (worker->waiting && bn_executor_load(&worker->executor) == load) answer(&d, i);
        }
}
