#include "services/direct/direct.h"

#include <malloc.h>
#include <nng/nng.h>
#include <nng/protocol/pubsub0/pub.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "services/direct/accumulate/scratch.h"
#include "services/direct/control/commands.h"
#include "services/direct/control/status.h"
#include "services/direct/workers/intake.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"

enum { BUSY_TURN_MS = 10, IDLE_TURN_MS = 250, CALLS_PER_CONNECTION = 256, PROBE_TIMEOUT_S = 10 };
enum { QUEUED_UPDATES = 256 };
static const double BUSY_STATUS_S = 0.1, IDLE_STATUS_S = 1;
/* News goes out at once, but a long status not so often that it would take the loop's time. */
static const double STATUS_GAP_PER_ENTRY_S = 2e-4;
static const double TRIM_GAP_S = 1;

static const struct {
    const char *name;
    bool parallel;
    bn_runner_manner manner;
} RUNNERS[BN_RUNNER_COUNT] = {
    [BN_RUN_TRACING] = {"trace", true, BN_RUNNER_YIELDING},
    [BN_RUN_DRAFT_FRAMES] = {"draft", true, BN_RUNNER_PROMPT},
    [BN_RUN_RESTING_FRAMES] = {"frame", true, BN_RUNNER_PROMPT},
    [BN_RUN_IMAGES] = {"image", true, BN_RUNNER_YIELDING},
    [BN_RUN_DISK] = {"disk", false, BN_RUNNER_PROMPT},
    [BN_RUN_QUICK_LOADS] = {"relight", false, BN_RUNNER_PROMPT},
    [BN_RUN_SLOW_LOADS] = {"load", false, BN_RUNNER_PROMPT},
};

typedef struct {
    bn_direct_context context;
    bn_direct_workspaces workspaces;
    bn_worker_server server;
    bn_local_executor local;
    bn_rpc_server *commands;
    bn_open_work work;

    bool busy, has_news;
    uint64_t summary; /* Of what the gateway should hear of at once. */
    double status_s, trimmed_s;
} direct;

static bool open_sockets(direct *d, bn_error *err) {
    bn_direct_context *context = &d->context;
    const bn_address *address = &context->config.listen;
    bn_socket_config updates = {nng_pub0_open, address, BN_PORT_UPDATES, BN_MAX_REQUEST_BYTES,
                                .queued_sends = QUEUED_UPDATES};
    if (!bn_worker_server_open(&d->server, context, err) ||
        !bn_socket_listen(&updates, &context->updates, err))
        return false;
    d->commands = bn_rpc_server_open(address, BN_PORT_COMMANDS, BN_MAX_SPEC_BYTES,
                                     CALLS_PER_CONNECTION, context->wake_fd, err);
    return d->commands != NULL;
}

static void take_in(direct *d, double now_s) {
    for (size_t i = 0; i < BN_RUNNER_COUNT; i++) bn_runner_collect(d->context.runners[i]);
    for (bn_rpc_server_event event; bn_rpc_server_next(d->commands, &event);)
        if (event.call) d->has_news |= bn_command_obey(&d->workspaces, event.call, now_s);
    bn_intake_receive(&d->server, now_s);
    bn_worker_list_count(&d->server.list, &d->workspaces.scenes);
    bn_scheduler_expire(&d->context.scheduler, now_s);
}

static void advance(direct *d, double now_s) {
    bn_scene_cache *scenes = &d->workspaces.scenes;
    bn_direct_workspaces_advance(&d->workspaces, now_s, &d->work);
    bn_local_executor_deal(&d->local, &d->work, now_s);
    bn_worker_server_deal(&d->server, scenes, &d->work, now_s);
    bn_worker_list_count(&d->server.list, scenes);
}

static void report_if_due(direct *d, double now_s) {
    GPtrArray *all = d->workspaces.all;
    uint64_t summary = d->server.list.count > 0;
    d->busy = false;
    for (guint i = 0; i < all->len; i++) {
        Bn__WorkspaceStatus__State state = bn_state_of(all->pdata[i]);
        summary = bn_mix64(summary + state + 1);
        d->busy |= state <= BN__WORKSPACE_STATUS__STATE__RENDERING;
    }
    d->has_news |= summary != d->summary;
    d->summary = summary;
    double gap_s = d->busy ? BUSY_STATUS_S : IDLE_STATUS_S;
    if (d->has_news)
        gap_s = fmin(gap_s, STATUS_GAP_PER_ENTRY_S * (double)(all->len + d->server.list.count));
    if (now_s < d->status_s + gap_s) return;
    bn_status_publish(&d->workspaces, &d->server, &d->local, now_s);
    d->has_news = false;
    d->status_s = now_s;
}

typedef struct {
    bn_async_call async;
    bn_filter_scratch **scratch;
} trim_call;

static void trim(bn_async_call *async, bn_pool *pool) {
    bn_filter_scratch **scratch = ((trim_call *)async)->scratch;
    bn_filter_scratch_destroy(g_steal_pointer(scratch));
    malloc_trim(0);
}

static void end_trim(bn_async_call *async) { g_free(async); }

/* The frames' scratch has grown to the largest picture, which may be the one that has gone; and the
 * allocator would keep what that has freed. */
static void trim_if_due(direct *d, double now_s) {
    if (!d->context.freed_memory || now_s < d->trimmed_s + TRIM_GAP_S) return;
    const bn_runner_role roles[] = {BN_RUN_DRAFT_FRAMES, BN_RUN_RESTING_FRAMES, BN_RUN_IMAGES};
    for (size_t i = 0; i < BN_COUNT(roles); i++) {
        trim_call call = {{trim, end_trim}, &d->context.scratch[roles[i]]};
        bn_direct_submit(&d->context, roles[i], g_memdup2(&call, sizeof call));
    }
    d->context.freed_memory = false;
    d->trimmed_s = now_s;
}

static void turn_until_stopped(direct *d, int stop_fd) {
    struct pollfd waits[] = {{stop_fd, POLLIN},
                             {d->context.wake_fd, POLLIN},
                             {bn_socket_fd(d->server.deliveries), POLLIN}};
    while (!waits[0].revents) {
        eventfd_read(d->context.wake_fd, &(eventfd_t){0});
        take_in(d, bn_now_s());
        double now_s = bn_now_s();
        advance(d, now_s);
        report_if_due(d, now_s);
        trim_if_due(d, now_s);
        poll(waits, BN_COUNT(waits), d->busy || d->has_news ? BUSY_TURN_MS : IDLE_TURN_MS);
    }
}

bool bn_direct_run(const bn_direct_config *config, int stop_fd, bn_error *err) {
    static direct d; /* Its sockets last as long as the process. */
    bn_direct_context *context = &d.context;
    *context =
        (bn_direct_context){.config = *config, .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    for (size_t i = 0; i < BN_RUNNER_COUNT; i++)
        context->runners[i] =
            bn_runner_create(RUNNERS[i].name, RUNNERS[i].parallel ? config->threads : 1,
                             RUNNERS[i].manner, context->wake_fd);
    bn_direct_workspaces_init(&d.workspaces, context);
    bn_local_executor_join(&d.local, context);
    bool ok = open_sockets(&d, err);
    if (ok) bn_scratch_clear_bands(context);
    if (ok) turn_until_stopped(&d, stop_fd);

    context->stopping = true;
    bn_direct_workspaces_stop(&d.workspaces);
    for (size_t i = 0; i < BN_RUNNER_COUNT; i++) bn_runner_destroy(context->runners[i]);
    for (size_t i = 0; i < BN_RUNNER_COUNT; i++) bn_filter_scratch_destroy(context->scratch[i]);
    bn_worker_list_free(&d.server.list);
    bn_direct_workspaces_free(&d.workspaces);
    bn_scheduler_free(&context->scheduler);
    return ok;
}

bool bn_direct_probe(const bn_address *address, bn_error *err) {
    nng_socket socket;
    if (!bn_socket_dial(
            &(bn_socket_config){nng_req0_open, address, BN_PORT_COMMANDS, BN_MAX_REQUEST_BYTES},
            &socket, err))
        return false;
    Bn__Command nothing = BN__COMMAND__INIT;
    nothing.protocol = BN_PROTOCOL;
    Bn__Answer *answer =
        bn_socket_ask(socket, &nothing, &bn__answer__descriptor, PROBE_TIMEOUT_S, NULL, err);
    bool answered = answer != NULL;
    bn_message_free(answer);
    return answered;
}
