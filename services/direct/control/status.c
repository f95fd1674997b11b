#include "services/direct/control/status.h"

#include <stdlib.h>

#include "shared/base/memory.h"

Bn__WorkspaceStatus__State bn_state_of(const bn_workspace *workspace) {
    const bn_frame_streamer *streamer = workspace->streamer;
    if (bn_workspace_failure(workspace)) return BN__WORKSPACE_STATUS__STATE__FAILED;
    if (!workspace->loader.prepared) return BN__WORKSPACE_STATUS__STATE__LOADING;
    if (bn_workspace_is_finished(workspace))
        return !streamer || bn_frame_streamer_is_done(streamer, workspace->spec)
                   ? BN__WORKSPACE_STATUS__STATE__CONVERGED
                   : BN__WORKSPACE_STATUS__STATE__RENDERING;
    if (workspace->context->config.strict && workspace->workforce.connected == 0)
        return BN__WORKSPACE_STATUS__STATE__WAITING;
    return workspace->accumulation || streamer ? BN__WORKSPACE_STATUS__STATE__RENDERING
                                               : BN__WORKSPACE_STATUS__STATE__LOADING;
}

static void describe_progress(const bn_workspace *workspace, Bn__WorkspaceStatus *out) {
    const bn_accumulation *accumulation = workspace->accumulation;
    double progress = bn_pass_queue_progress(&accumulation->queue),
           seconds = workspace->spec->goal->seconds;
    if (seconds > 0) progress = fmin(fmax(progress, workspace->render_s / seconds), 1);
    if (bn_workspace_is_finished(workspace)) progress = 1;
    BN_SET(out, spp, accumulation->samples[BN_HALF_INDIRECT]);
    BN_SET(out, direct_spp, accumulation->samples[BN_HALF_DIRECT]);
    BN_SET(out, progress, progress);
    if (progress > 0) BN_SET(out, seconds_left, workspace->render_s * (1 - progress) / progress);
    float noise = bn_accumulation_noise(accumulation);
    if (isfinite(noise)) BN_SET(out, noise, noise);
}

static void describe_frames(const bn_frame_streamer *streamer, Bn__WorkspaceStatus *out) {
    if (streamer->problem.text[0] && !out->problem) out->problem = (char *)streamer->problem.text;
    if (!streamer->gather.has_mode) return;
    BN_SET(out, exposure_stops, streamer->exposure_stops);
    out->gather = (Bn__Gather *)&streamer->gather;
    if (!(streamer->legend.max > 0)) return;
    BN_SET(out, legend_min, streamer->legend.min);
    BN_SET(out, legend_max, streamer->legend.max);
}

static Bn__WorkspaceStatus describe_workspace(const bn_workspace *workspace) {
    Bn__WorkspaceStatus out = BN__WORKSPACE_STATUS__INIT;
    out.workspace = workspace->spec->workspace;
    out.epoch = workspace->spec->epoch;
    out.display_revision = workspace->spec->revisions->display;
    out.state = bn_state_of(workspace);
    out.problem = (char *)bn_workspace_failure(workspace);
    if (out.state == BN__WORKSPACE_STATUS__STATE__WAITING) out.problem = BN_NEEDS_A_WORKER;
    BN_SET(&out, load_s, workspace->loader.load_s);
    BN_SET(&out, render_s, workspace->render_s);
    if (workspace->accumulation) describe_progress(workspace, &out);
    if (workspace->streamer) describe_frames(workspace->streamer, &out);
    return out;
}

static Bn__ProcessStatus describe_process(const char *name, uint32_t threads,
                                          const bn_executor *executor, double load_cpu_s,
                                          double now_s) {
    Bn__ProcessStatus out = BN__PROCESS_STATUS__INIT;
    out.name = (char *)name;
    BN_SET(&out, threads, threads);
    BN_SET(&out, paths_per_second, bn_path_counter_rate(&executor->counter, now_s));
    BN_SET(&out, direct_paths, executor->counter.paths[BN_HALF_DIRECT]);
    BN_SET(&out, indirect_paths, executor->counter.paths[BN_HALF_INDIRECT]);
    BN_SET(&out, load_cpu_s, load_cpu_s);
    return out;
}

static Bn__Status describe_totals(const bn_workspaces *workspaces, const bn_worker_server *server,
                                  double now_s) {
    const bn_direct_context *context = workspaces->context;
    Bn__Status out = BN__STATUS__INIT;
    out.oidn_problem = (char *)bn_oidn_problem();
    BN_SET(&out, strict_roles, context->config.strict);
    BN_SET(&out, paths_per_second, bn_path_counter_rate(&context->scheduler.counter, now_s));
    BN_SET(&out, frames_per_second, bn_frame_streamer_frames_per_s(&workspaces->streamer, now_s));
    BN_SET(&out, frame_s, workspaces->streamer.frame_s);
    BN_SET(&out, last_frame, workspaces->streamer.last_frame);
    BN_SET(&out, paths, context->scheduler.counter.paths[BN_HALF_INDIRECT]);
    BN_SET(&out, bytes_in, server->bytes_in);
    BN_SET(&out, redone_jobs, context->scheduler.redone);
    return out;
}

void bn_status_publish(const bn_workspaces *workspaces, const bn_worker_server *server,
                       const bn_local_executor *local, double now_s) {
    Bn__Status status = describe_totals(workspaces, server, now_s);
    Bn__WorkspaceStatus shown[BN_MAX_WORKSPACES], *shown_list[BN_MAX_WORKSPACES];
    status.workspaces = shown_list;
    for (size_t i = 0; i < workspaces->count; i++) {
        shown[i] = describe_workspace(workspaces->all[i]);
        shown_list[status.n_workspaces++] = &shown[i];
    }
    Bn__ProcessStatus direct =
        describe_process("direct", local->context->config.threads, &local->executor,
                         local->context->load_cpu_s, now_s);
    status.direct = &direct;
    Bn__ProcessStatus *workers = bn_alloc(server->list.count, sizeof *workers);
    status.workers = bn_alloc(server->list.count, sizeof(Bn__ProcessStatus *));
    for (size_t i = 0; i < server->list.count; i++) {
        bn_worker *worker = server->list.workers[i];
        workers[i] = describe_process(worker->name, worker->threads, &worker->executor,
                                      worker->load_cpu_s, now_s);
        if (worker->problem.text[0]) workers[i].problem = worker->problem.text;
        status.workers[status.n_workers++] = &workers[i];
    }
    Bn__Audience audience = BN__AUDIENCE__INIT;
    audience.viewers = workspaces->streamer.viewers;
    audience.has_slow = audience.slow = workspaces->streamer.slow_viewers;
    status.audience = &audience;

    Bn__Update update = BN__UPDATE__INIT;
    update.protocol = BN_PROTOCOL;
    update.news_case = BN__UPDATE__NEWS_STATUS;
    update.status = &status;
    bn_socket_send(workspaces->streamer.updates, &update);
    free(status.workers);
    free(workers);
}
