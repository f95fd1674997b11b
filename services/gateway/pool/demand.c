#include "services/gateway/pool/demand.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "services/gateway/base/locked.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { PATIENCE_S = 15, RETRY_MS = 1000, UNKNOWN = -1 };

struct bn_demand {
    bn_workspaces *workspaces;
    bn_scaler *scaler;
    bool in_cluster, has_thread;
    pthread_t thread;
    atomic_bool stopping;
    atomic_uint stills, usual;

    pthread_mutex_t sizing; /* From adding up the requests until the scaler has the sum. */
    bn_last_pool last;
    atomic_int size; /* Of the pool, when it was last seen. */
    int last_sum;    /* Of the requests, when the pool last had the size that was meant for them. */

    pthread_mutex_t lock;
    uint32_t connected, requested;
    double content_at_s; /* When workers were last complete, or arriving. */
};

typedef struct {
    uint32_t sum, awake;
} requests;

static void set_usual(bn_demand *demand, uint32_t workers, bool for_all) {
    demand->usual = workers;
    bn_workspaces_set_usual_request(demand->workspaces, workers, for_all);
}

/* The functions up to the next comment need `sizing`. */

static requests add_up(bn_demand *demand, uint32_t max) {
    g_autoptr(GPtrArray) list = bn_workspaces_list(demand->workspaces);
    requests all = {0};
    for (guint i = 0; i < list->len; i++) {
        g_auto(bn_workspace_state) now = bn_workspace_read(list->pdata[i]);
        all.sum += now.awake ? now.workers : 0;
        all.awake += now.awake;
    }
    uint32_t stills = demand->stills;
    all.sum = MIN(list->len == 1 ? MAX(all.sum, stills) : all.sum + stills, max);
    return all;
}

static void adopt_as_usual(bn_demand *demand, uint32_t workers) {
    set_usual(demand, workers, false);
    g_autoptr(GPtrArray) list = bn_workspaces_list(demand->workspaces);
    for (guint i = 0; i < list->len; i++) {
        g_auto(bn_workspace_state) now = bn_workspace_read(list->pdata[i]);
        if (now.awake) bn_workspace_set_request(list->pdata[i], BN_USUAL_REQUEST);
    }
}

static void follow_outside_change(bn_demand *demand, const bn_scaling *scale) {
    /* Only in a cluster can somebody else have sized the pool between two runs. */
    bool is_first = demand->size == UNKNOWN;
    demand->size = (int)scale->requested;
    if (is_first && demand->last.is_known &&
        (!demand->in_cluster || demand->last.size == scale->requested)) {
        set_usual(demand, demand->last.usual, false);
        return;
    }
    if (is_first || add_up(demand, scale->max).awake <= 1) adopt_as_usual(demand, scale->requested);
    demand->last_sum = (int)add_up(demand, scale->max).sum;
}

static bool catch_up(bn_demand *demand, const bn_scaling *scale, bn_error *err) {
    if (*scale->problem.text && demand->size == UNKNOWN)
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "%s", scale->problem.text);
    if ((int)scale->requested != demand->size) follow_outside_change(demand, scale);
    return true;
}

static bool resize(bn_demand *demand, const bn_scaling *scale, bool even_if_same, bn_error *err) {
    uint32_t sum = add_up(demand, scale->max).sum;
    bool is_due = (int)sum != demand->last_sum && (int)sum != demand->size;
    if ((is_due || even_if_same) && !bn_scaler_request(demand->scaler, sum, err))
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "%s", err->text);
    if (is_due || even_if_same) demand->size = (int)sum;
    demand->last_sum = (int)sum;
    return true;
}

/* These take it. */

static bool keep_up(bn_demand *demand) {
    BN_LOCKED(&demand->sizing);
    bn_scaling scale = bn_scaler_read(demand->scaler);
    bn_error err;
    return catch_up(demand, &scale, &err) && resize(demand, &scale, false, &err);
}

bool bn_demand_request(bn_demand *demand, bn_workspace *workspace, uint32_t workers,
                       bn_error *err) {
    BN_LOCKED(&demand->sizing);
    bn_scaling scale = bn_scaler_read(demand->scaler);
    if (!scale.adjustable)
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "this gateway cannot start workers: run bounce-indirect yourself, or use "
                         "`bounce serve` or the Helm chart");
    if (!catch_up(demand, &scale, err)) return false;
    int before = bn_workspace_set_request(workspace, (int)workers);
    if (resize(demand, &scale, true, err)) return true;
    bn_workspace_set_request(workspace, before);
    return false;
}

static void look_again(void *context) {
    const bn_demand *demand = context;
    eventfd_write(bn_workspaces_requests_fd(demand->workspaces), 1);
}

static void *keep_sizing(void *context) {
    bn_demand *demand = context;
    struct pollfd changed = {bn_workspaces_requests_fd(demand->workspaces), POLLIN};
    while (!demand->stopping) {
        poll(&changed, 1, keep_up(demand) ? -1 : RETRY_MS);
        eventfd_read(changed.fd, &(eventfd_t){0});
    }
    return NULL;
}

bn_demand *bn_demand_create(bn_scaler_config config, bn_workspaces *workspaces, bn_last_pool last,
                            bn_error *err) {
    bn_demand *demand = bn_alloc(1, sizeof *demand);
    *demand = (bn_demand){.workspaces = workspaces,
                          .in_cluster = config.deployment,
                          .sizing = PTHREAD_MUTEX_INITIALIZER,
                          .last = last,
                          .size = UNKNOWN,
                          .last_sum = UNKNOWN,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .content_at_s = bn_now_s()};
    config.changed = look_again;
    config.context = demand;
    demand->scaler = bn_scaler_create(&config, err);
    if (!demand->scaler) {
        free(demand);
        return NULL;
    }
    demand->has_thread = bn_scaler_read(demand->scaler).adjustable;
    if (!demand->has_thread) return demand;
    keep_up(demand);
    if (pthread_create(&demand->thread, NULL, keep_sizing, demand) != 0) abort();
    return demand;
}

void bn_demand_destroy(bn_demand *demand) {
    if (!demand) return;
    demand->stopping = true;
    look_again(demand);
    if (demand->has_thread) pthread_join(demand->thread, NULL);
    bn_scaler_destroy(demand->scaler);
    free(demand);
}

void bn_demand_set_stills(bn_demand *demand, uint32_t workers) {
    if (atomic_exchange(&demand->stills, workers) != workers) look_again(demand);
}

/* Needs the lock. */
static bn_workers follow(bn_demand *demand, uint32_t connected) {
    bn_workers now = {bn_scaler_read(demand->scaler), connected, demand->usual,
                      demand->size == UNKNOWN};
    if (!now.scale.adjustable) now.scale.requested = connected;
    if (connected >= now.scale.requested || now.scale.parked || connected > demand->connected ||
        now.scale.requested != demand->requested)
        demand->content_at_s = bn_now_s();
    if (!*now.scale.problem.text && bn_now_s() - demand->content_at_s > PATIENCE_S)
        bn_error_set(&now.scale.problem, "only %u of %u requested workers are connected: %s",
                     connected, now.scale.requested,
                     demand->in_cluster ? "the cluster may lack room for more; `kubectl describe "
                                          "pods` tells why they wait"
                                        : "the log tells why the others end");
    demand->connected = connected;
    demand->requested = now.scale.requested;
    return now;
}

bn_workers bn_demand_read(bn_demand *demand) {
    BN_LOCKED(&demand->lock);
    return follow(demand, demand->connected);
}

void bn_demand_observe(bn_demand *demand, uint32_t connected, bool busy) {
    bn_scaler_set_busy(demand->scaler, busy);
    if (!demand->has_thread) set_usual(demand, connected, true);
    BN_LOCKED(&demand->lock);
    follow(demand, connected);
}
