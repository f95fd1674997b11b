#include "services/gateway/pool/scaler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "proto/supervisor.pb-c.h"
#include "services/gateway/pool/kubernetes.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { POLL_INTERVAL_S = 1 };

struct bn_scaler {
    bn_scaler_config config;
    bn_kubernetes *api; /* NULL without a Deployment, and then there is no follower. */
    pthread_t follower;
    /* Held from asking to recording the answer, so that an old answer never replaces a newer. */
    pthread_mutex_t asking;

    pthread_mutex_t lock; /* Guards the rest. Taken after `asking`, and never held for long. */
    pthread_cond_t wake;
    bn_replicas replicas;
    bn_error problem;
    double active_s; /* When work last ended, or the replica count changed. */
    bool busy, stopping;
};

/* Both return whether what bn_scaler_read says has changed. */
static bool record_replicas(bn_scaler *scaler, bn_replicas replicas) {
    pthread_mutex_lock(&scaler->lock);
    bn_replicas before = scaler->replicas;
    scaler->replicas = replicas;
    if (replicas.running != before.running) scaler->active_s = bn_now_s();
    pthread_mutex_unlock(&scaler->lock);
    bool parked = bn_parking_is_parked(replicas);
    if (replicas.running == before.running && parked == bn_parking_is_parked(before) &&
        bn_parking_requested(replicas) == bn_parking_requested(before))
        return false;
    bn_log_info("workers requested: %u%s", bn_parking_requested(replicas),
                parked ? ", parked until there is something to render" : "");
    return true;
}

static bool record_problem(bn_scaler *scaler, const bn_error *problem) {
    pthread_mutex_lock(&scaler->lock);
    bool changed = strcmp(scaler->problem.text, problem->text) != 0;
    scaler->problem = *problem;
    pthread_mutex_unlock(&scaler->lock);
    if (changed) bn_log("%s", *problem->text ? problem->text : "Kubernetes answers again");
    return changed;
}

static void announce(const bn_scaler *scaler) {
    if (scaler->config.changed) scaler->config.changed(scaler->config.context);
}

static bool park_or_wake(bn_scaler *scaler, bn_error *err) {
    pthread_mutex_lock(&scaler->lock);
    bn_replicas now = scaler->replicas;
    bn_activity activity = {scaler->busy, bn_now_s() - scaler->active_s,
                            scaler->config.park_after_s};
    pthread_mutex_unlock(&scaler->lock);
    bn_replicas next = bn_parking_decide(now, activity);
    if (next.running == now.running && next.kept == now.kept) return true;
    return bn_kubernetes_write_if_unchanged(scaler->api, next, err);
}

/* Returns whether anything changed. */
static bool poll_deployment(bn_scaler *scaler) {
    pthread_mutex_lock(&scaler->asking);
    bn_replicas replicas;
    bn_error err;
    bool ok = bn_kubernetes_apply_configured(scaler->api, &err) &&
              bn_kubernetes_read(scaler->api, &replicas, &err);
    bool changed = ok && record_replicas(scaler, replicas);
    ok = ok && park_or_wake(scaler, &err);
    changed |= record_problem(scaler, ok ? &(bn_error){0} : &err);
    pthread_mutex_unlock(&scaler->asking);
    return changed;
}

/* False when it is time to stop. */
static bool wait_for_next_poll(bn_scaler *scaler) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += POLL_INTERVAL_S;
    pthread_mutex_lock(&scaler->lock);
    if (!scaler->stopping)
        pthread_cond_clockwait(&scaler->wake, &scaler->lock, CLOCK_MONOTONIC, &deadline);
    bool stopping = scaler->stopping;
    pthread_mutex_unlock(&scaler->lock);
    return !stopping;
}

/* Kubernetes cannot watch a scale, and watching the Deployment would take more rights. */
static void *follow_deployment(void *scaler) {
    while (wait_for_next_poll(scaler))
        if (poll_deployment(scaler)) announce(scaler);
    return NULL;
}

static bool start_following(bn_scaler *scaler, bn_error *err) {
    const bn_scaler_config *config = &scaler->config;
    scaler->api =
        bn_kubernetes_open(config->deployment, config->config_map, config->park_after_s > 0, err);
    if (!scaler->api) return false;
    poll_deployment(scaler);
    int failure = pthread_create(&scaler->follower, NULL, follow_deployment, scaler);
    if (!failure) return true;
    bn_kubernetes_close(scaler->api);
    return bn_fail(err, "start a thread: %s", strerror(failure));
}

bn_scaler *bn_scaler_create(const bn_scaler_config *config, bn_error *err) {
    bn_scaler *scaler = bn_alloc(1, sizeof *scaler);
    *scaler = (bn_scaler){.config = *config,
                          .asking = PTHREAD_MUTEX_INITIALIZER,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .wake = PTHREAD_COND_INITIALIZER,
                          .replicas.running = config->deployment ? 0 : config->workers,
                          .active_s = bn_now_s()};
    if (!config->deployment || start_following(scaler, err)) return scaler;
    free(scaler);
    return NULL;
}

bn_scaling bn_scaler_read(bn_scaler *scaler) {
    pthread_mutex_lock(&scaler->lock);
    bn_scaling scale = {.adjustable = scaler->api || scaler->config.supervisor_fd >= 0,
                        .requested = bn_parking_requested(scaler->replicas),
                        .max = scaler->config.max_workers,
                        .parked = bn_parking_is_parked(scaler->replicas),
                        .problem = scaler->problem};
    pthread_mutex_unlock(&scaler->lock);
    return scale;
}

static bool ask_supervisor(int fd, uint32_t workers, bn_error *err) {
    if (fd < 0)
        return bn_fail(err, "this gateway cannot start workers: run bounce-indirect yourself, or "
                            "use `bounce serve` or the Helm chart");
    Bn__SupervisorRequest request = BN__SUPERVISOR_REQUEST__INIT;
    request.request_case = BN__SUPERVISOR_REQUEST__REQUEST_WORKERS;
    request.workers = workers;
    bn_bytes bytes = bn_message_pack(&request);
    bool sent = send(fd, bytes.data, bytes.size, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0;
    if (!sent) bn_error_set(err, "ask `bounce serve` for workers: %s", strerror(errno));
    free(bytes.data);
    return sent;
}

bool bn_scaler_request(bn_scaler *scaler, uint32_t workers, bn_error *err) {
    bn_replicas replicas = {.running = workers};
    pthread_mutex_lock(&scaler->asking);
    bool ok = scaler->api ? bn_kubernetes_write(scaler->api, replicas, err)
                          : ask_supervisor(scaler->config.supervisor_fd, workers, err);
    bool changed = ok && record_replicas(scaler, replicas);
    pthread_mutex_unlock(&scaler->asking);
    if (changed) announce(scaler);
    return ok;
}

void bn_scaler_set_busy(bn_scaler *scaler, bool busy) {
    pthread_mutex_lock(&scaler->lock);
    if (scaler->busy) scaler->active_s = bn_now_s();
    if (busy && !scaler->busy && bn_parking_is_parked(scaler->replicas))
        pthread_cond_signal(&scaler->wake);
    scaler->busy = busy;
    pthread_mutex_unlock(&scaler->lock);
}

void bn_scaler_destroy(bn_scaler *scaler) {
    if (!scaler) return;
    if (scaler->api) {
        pthread_mutex_lock(&scaler->lock);
        scaler->stopping = true;
        pthread_cond_signal(&scaler->wake);
        pthread_mutex_unlock(&scaler->lock);
        pthread_join(scaler->follower, NULL);
        /* The next gateway may have parking turned off, and so never see the kept count. */
        bn_error err;
        if (bn_parking_is_parked(scaler->replicas) &&
            !bn_kubernetes_scale(scaler->api, scaler->replicas.kept, &err))
            bn_log("%s", err.text);
        bn_kubernetes_close(scaler->api);
    }
    free(scaler);
}
