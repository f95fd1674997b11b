#include "services/direct/direct.h"

#include <nng/nng.h>
#include <nng/protocol/pubsub0/pub.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/direct/control/commands.h"
#include "services/direct/control/status.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { BUSY_TURN_MS = 10, IDLE_TURN_MS = 250, CALLS_PER_CONNECTION = 256, PROBE_TIMEOUT_S = 10 };
static const double BUSY_STATUS_S = 0.1, IDLE_STATUS_S = 1;

typedef struct {
    bn_direct_context context;
    bn_workspaces workspaces;
    bn_worker_server server;
    bn_local_executor local;
    bn_rpc_server *commands;

    bool busy, recalled_leftovers;
    uint64_t summary; /* Of what the gateway should hear of at once. */
    double status_s;
} direct;

static bn_address loopback_of(const bn_address *address) {
    return (bn_address){"127.0.0.1", address->first_port};
}

static bool open_sockets(direct *d, bn_error *err) {
    bn_address loopback = loopback_of(&d->context.config.listen);
    bn_socket_config updates = {nng_pub0_open, &loopback, BN_PORT_UPDATES, BN_MAX_REQUEST_BYTES};
    return bn_worker_server_open(&d->server, &d->context, err) &&
           bn_socket_listen(&updates, &d->workspaces.streamer.updates, err) &&
           (d->commands = bn_rpc_server_open(&loopback, BN_PORT_COMMANDS, BN_MAX_VIEW_BYTES,
                                             CALLS_PER_CONNECTION, d->context.wake_fd, err));
}

static bool take_in(direct *d, double now_s) {
    bn_runner_collect(d->context.loader);
    bn_runner_collect(d->context.tracer);
    bn_runner_collect(d->context.frame_maker);
    bn_runner_collect(d->context.file_maker);
    bool commanded = false;
    for (bn_rpc_server_event event; bn_rpc_server_next(d->commands, &event);)
        if (event.call) commanded |= bn_command_obey(&d->workspaces, event.call, now_s);
    bn_worker_server_receive(&d->server, now_s);
    bn_scheduler_expire(&d->context.scheduler, now_s);
    return commanded;
}

static void advance(direct *d, double now_s) {
    for (size_t i = 0; i < d->workspaces.count; i++) {
        bn_workspace *workspace = d->workspaces.all[i];
        bn_workspace_advance(workspace, bn_worker_list_workforce(&d->server.list, workspace->spec),
                             bn_workspaces_donor_for(&d->workspaces, workspace), now_s);
    }
    bn_frame_streamer_advance(&d->workspaces.streamer, now_s);
}

/* Also when only the losers of races are still being traced. */
static void recall_if_due(direct *d) {
    const bn_scheduler *scheduler = &d->context.scheduler;
    bool any_live = bn_scheduler_has_leases(scheduler, false);
    bool any_void = bn_scheduler_has_leases(scheduler, true);
    bool leftovers = any_void && !any_live;
    if (d->context.recall_wanted) bn_runner_cancel(d->context.tracer);
    if (d->context.recall_wanted ? any_live || any_void : leftovers && !d->recalled_leftovers)
        bn_worker_server_recall(&d->server);
    d->recalled_leftovers = leftovers;
    d->context.recall_wanted = false;
}

static void deal(direct *d, double now_s) {
    bn_accumulation *accumulations[BN_MAX_OPEN_ACCUMULATIONS];
    size_t count = bn_workspaces_open_accumulations(&d->workspaces, accumulations);
    bn_local_executor_deal(&d->local, accumulations, count, now_s);
    bn_worker_server_deal(&d->server, &d->workspaces, accumulations, count, now_s);
}

static void report_if_due(direct *d, bool commanded, double now_s) {
    uint64_t summary = d->server.list.count > 0;
    d->busy = false;
    for (size_t i = 0; i < d->workspaces.count; i++) {
        const bn_workspace *workspace = d->workspaces.all[i];
        Bn__WorkspaceStatus__State state = bn_state_of(workspace);
        summary = summary << 8 | (state + 1);
        d->busy |= state <= BN__WORKSPACE_STATUS__STATE__RENDERING;
    }
    if (!commanded && summary == d->summary &&
        now_s < d->status_s + (d->busy ? BUSY_STATUS_S : IDLE_STATUS_S))
        return;
    bn_status_publish(&d->workspaces, &d->server, &d->local, now_s);
    d->summary = summary;
    d->status_s = now_s;
}

static void turn_until_stopped(direct *d, int stop_fd) {
    struct pollfd waits[] = {{stop_fd, POLLIN},
                             {d->context.wake_fd, POLLIN},
                             {bn_socket_fd(d->server.deliveries), POLLIN}};
    while (!waits[0].revents) {
        eventfd_read(d->context.wake_fd, &(eventfd_t){0});
        bool commanded = take_in(d, bn_now_s());
        double now_s = bn_now_s();
        advance(d, now_s);
        recall_if_due(d);
        deal(d, now_s);
        report_if_due(d, commanded, now_s);
        poll(waits, BN_COUNT(waits), d->busy ? BUSY_TURN_MS : IDLE_TURN_MS);
    }
}

bool bn_direct_run(const bn_direct_config *config, int stop_fd, bn_error *err) {
    int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    direct d = {.context = {.config = *config,
                            .wake_fd = wake_fd,
                            .loader = bn_runner_create("load", 1, BN_RUNNER_PROMPT, wake_fd),
                            .tracer = bn_runner_create("trace", config->threads, BN_RUNNER_YIELDING,
                                                       wake_fd),
                            .frame_maker = bn_runner_create("frame", config->threads,
                                                            BN_RUNNER_PROMPT, wake_fd),
                            .file_maker = bn_runner_create("image", config->threads,
                                                           BN_RUNNER_YIELDING, wake_fd)},
                .workspaces = {.context = &d.context, .streamer.context = &d.context}};
    bn_local_executor_join(&d.local, &d.context);
    bool ok = open_sockets(&d, err);
    if (ok) turn_until_stopped(&d, stop_fd);

    while (d.workspaces.count > 0)
        bn_workspaces_drop(&d.workspaces, d.workspaces.all[0]->spec->workspace);
    bn_runner_destroy(d.context.tracer);
    bn_runner_destroy(d.context.frame_maker);
    bn_runner_destroy(d.context.file_maker);
    bn_runner_destroy(d.context.loader);
    bn_rpc_server_close(d.commands);
    bn_socket_close(d.workspaces.streamer.updates);
    bn_worker_server_close(&d.server);
    bn_frame_streamer_free(&d.workspaces.streamer);
    bn_scheduler_free(&d.context.scheduler);
    close(wake_fd);
    return ok;
}

bool bn_direct_probe(const bn_address *address, bn_error *err) {
    bn_address loopback = loopback_of(address);
    nng_socket socket;
    if (!bn_socket_dial(
            &(bn_socket_config){nng_req0_open, &loopback, BN_PORT_COMMANDS, BN_MAX_REQUEST_BYTES},
            &socket, err))
        return false;
    Bn__Command nothing = BN__COMMAND__INIT;
    nothing.protocol = BN_PROTOCOL;
    Bn__Answer *answer =
        bn_socket_ask(socket, &nothing, &bn__answer__descriptor, PROBE_TIMEOUT_S, NULL, err);
    bool answered = answer != NULL;
    bn_message_free(answer);
    bn_socket_close(socket);
    return answered;
}
