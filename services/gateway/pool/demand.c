#include "services/gateway/pool/demand.h"

#include <pthread.h>
#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { PATIENCE_S = 15 };

struct bn_demand {
    bn_workspace *workspace;
    bool in_cluster;
    pthread_mutex_t lock;
    bn_scaler *scaler;
    bn_workers workers;
    double content_at_s; /* When workers were last complete, or arriving. */
};

/* Needs the lock. */
static void follow(bn_demand *demand, uint32_t connected) {
    bn_workers last = demand->workers, now = {bn_scaler_read(demand->scaler), connected};
    if (!now.scale.adjustable) now.scale.requested = connected;
    if (connected >= now.scale.requested || now.scale.parked || connected > last.connected ||
        now.scale.requested != last.scale.requested)
        demand->content_at_s = bn_now_s();
    if (!*now.scale.problem.text && bn_now_s() - demand->content_at_s > PATIENCE_S)
        bn_error_set(&now.scale.problem, "only %u of %u requested workers are connected: %s",
                     connected, now.scale.requested,
                     demand->in_cluster ? "the cluster may lack room for more; `kubectl describe "
                                          "pods` tells why they wait"
                                        : "the log tells why the others end");
    demand->workers = now;
    bn_workspace_set_workers(demand->workspace, now.scale.requested);
}

static void on_scaled(void *context) {
    bn_demand *demand = context;
    pthread_mutex_lock(&demand->lock);
    follow(demand, demand->workers.connected);
    pthread_mutex_unlock(&demand->lock);
}

bn_demand *bn_demand_create(bn_scaler_config config, bn_workspace *workspace, bn_error *err) {
    bn_demand *demand = bn_alloc(1, sizeof *demand);
    *demand = (bn_demand){
        .workspace = workspace, .in_cluster = config.deployment, .lock = PTHREAD_MUTEX_INITIALIZER};
    config.changed = on_scaled;
    config.context = demand;
    pthread_mutex_lock(&demand->lock);
    demand->scaler = bn_scaler_create(&config, err);
    if (demand->scaler) follow(demand, 0);
    pthread_mutex_unlock(&demand->lock);
    if (demand->scaler) return demand;
    free(demand);
    return NULL;
}

void bn_demand_destroy(bn_demand *demand) {
    if (demand) bn_scaler_destroy(demand->scaler);
    free(demand);
}

bn_workers bn_demand_read(bn_demand *demand) {
    pthread_mutex_lock(&demand->lock);
    bn_workers workers = demand->workers;
    pthread_mutex_unlock(&demand->lock);
    return workers;
}

bool bn_demand_request(bn_demand *demand, uint32_t workers, bn_error *err) {
    if (bn_scaler_request(demand->scaler, workers, err)) return true;
    err->kind = bn_scaler_read(demand->scaler).adjustable ? BN_ERR_UNAVAILABLE : BN_ERR_CONFLICT;
    return false;
}

void bn_demand_observe(bn_demand *demand, uint32_t connected, bool busy) {
    bn_scaler_set_busy(demand->scaler, busy);
    pthread_mutex_lock(&demand->lock);
    follow(demand, connected);
    pthread_mutex_unlock(&demand->lock);
}
