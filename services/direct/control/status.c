#include "services/direct/control/status.h"

Bn__WorkspaceStatus__State bn_state_of(const bn_direct_workspace *workspace) {
    const bn_frame_streamer *streamer = workspace->streamer;
    if (bn_direct_workspace_failure(workspace)) return BN__WORKSPACE_STATUS__STATE__FAILED;
    if (workspace->asleep) return BN__WORKSPACE_STATUS__STATE__ASLEEP;
    if (bn_direct_workspace_hold_up(workspace)) return BN__WORKSPACE_STATUS__STATE__WAITING;
    if (!bn_direct_workspace_scene(workspace)) return BN__WORKSPACE_STATUS__STATE__LOADING;
    if (bn_direct_workspace_is_finished(workspace) &&
        (!streamer || bn_frame_streamer_is_done(streamer, workspace->spec)))
        return BN__WORKSPACE_STATUS__STATE__CONVERGED;
    return workspace->render || streamer ? BN__WORKSPACE_STATUS__STATE__RENDERING
                                         : BN__WORKSPACE_STATUS__STATE__LOADING;
}

static void describe_progress(const bn_render *render, Bn__WorkspaceStatus *out) {
    double progress = bn_render_progress(render);
    BN_SET(out, spp, bn_render_samples(render, BN_HALF_INDIRECT));
    BN_SET(out, direct_spp, bn_render_samples(render, BN_HALF_DIRECT));
    BN_SET(out, progress, progress);
    if (progress > 0) BN_SET(out, seconds_left, render->render_s * (1 - progress) / progress);
    float noise =
        bn_render_whole(render) ? bn_accumulation_noise(bn_render_whole(render)) : INFINITY;
    if (isfinite(noise)) BN_SET(out, noise, noise);
}

static void describe_frames(const bn_frame_streamer *streamer, double now_s,
                            Bn__WorkspaceStatus *out) {
    if (streamer->problem.text[0] && !out->problem) out->problem = (char *)streamer->problem.text;
    BN_SET(out, last_frame, streamer->last_frame);
    BN_SET(out, frames_per_second, bn_frame_streamer_frames_per_s(streamer, now_s));
    BN_SET(out, frame_s, streamer->frame_s);
    if (!streamer->gather.has_mode) return;
    BN_SET(out, exposure_stops, streamer->look.exposure_stops);
    BN_SET(out, white_k, streamer->look.white_balance_k);
    out->gather = (Bn__Gather *)&streamer->gather;
    if (!(streamer->legend.max > 0)) return;
    BN_SET(out, legend_min, streamer->legend.min);
    BN_SET(out, legend_max, streamer->legend.max);
}

static Bn__Audience describe_audience(const bn_direct_workspace *workspace) {
    Bn__Audience out = BN__AUDIENCE__INIT;
    out.workspace = workspace->spec->workspace;
    out.viewers = workspace->audience.viewers;
    out.has_slow = out.slow = workspace->audience.slow;
    out.has_linear = out.linear = workspace->audience.linear;
    return out;
}

static Bn__WorkspaceStatus describe_workspace(const bn_direct_workspace *workspace, double now_s) {
    const bn_cached_scene *scene = bn_direct_workspace_scene(workspace);
    Bn__WorkspaceStatus out = BN__WORKSPACE_STATUS__INIT;
    out.workspace = workspace->spec->workspace;
    out.epoch = workspace->spec->epoch;
    out.display_revision = workspace->spec->revisions->display;
    out.state = bn_state_of(workspace);
    out.problem =
        (char *)(bn_direct_workspace_failure(workspace) ?: bn_direct_workspace_hold_up(workspace));
    BN_SET(&out, load_s, scene ? scene->load_s : 0);
    BN_SET(&out, workers_ready, scene ? scene->workforce.ready : 0);
    BN_SET(&out, render_s, workspace->render ? workspace->render->render_s : 0);
    BN_SET(&out, paths_per_second, bn_path_counter_rate(&workspace->share.counter, now_s));
    BN_SET(&out, paths, workspace->share.counter.paths[BN_HALF_INDIRECT]);
    BN_SET(&out, worker_s, workspace->share.spent_s[BN_WORKER_THREADS]);
    BN_SET(&out, memory_bytes, workspace->reserved.bytes);
    if (workspace->render) describe_progress(workspace->render, &out);
    if (workspace->streamer) describe_frames(workspace->streamer, now_s, &out);
    return out;
}

static Bn__ProcessStatus describe_process(const char *name, const bn_executor *executor,
                                          double load_cpu_s, double now_s) {
    Bn__ProcessStatus out = BN__PROCESS_STATUS__INIT;
    out.name = (char *)name;
    BN_SET(&out, threads, executor->threads);
    BN_SET(&out, paths_per_second, bn_path_counter_rate(&executor->counter, now_s));
    BN_SET(&out, direct_paths, executor->counter.paths[BN_HALF_DIRECT]);
    BN_SET(&out, indirect_paths, executor->counter.paths[BN_HALF_INDIRECT]);
    BN_SET(&out, load_cpu_s, load_cpu_s);
    return out;
}

static Bn__Status describe_totals(const bn_direct_workspaces *workspaces,
                                  const bn_worker_server *server, double now_s) {
    const bn_direct_context *context = workspaces->context;
    bn_admission_count(&workspaces->admission);
    Bn__Status out = BN__STATUS__INIT;
    out.oidn_problem = (char *)bn_oidn_problem();
    BN_SET(&out, strict_roles, context->config.strict);
    BN_SET(&out, paths_per_second, bn_path_counter_rate(&context->scheduler.counter, now_s));
    BN_SET(&out, paths, context->scheduler.counter.paths[BN_HALF_INDIRECT]);
    BN_SET(&out, bytes_in, server->bytes_in);
    BN_SET(&out, redone_jobs, context->scheduler.redone);
    BN_SET(&out, memory_used_bytes, context->used_bytes);
    BN_SET(&out, memory_budget_bytes, context->config.budget_bytes);
    return out;
}

/* Returns the copy, which lasts as long as `owner`. */
static void *keep(GPtrArray *owner, const void *message, size_t size) {
    g_ptr_array_add(owner, g_memdup2(message, size));
    return owner->pdata[owner->len - 1];
}

void bn_status_publish(const bn_direct_workspaces *workspaces, const bn_worker_server *server,
                       const bn_local_executor *local, double now_s) {
    Bn__Status status = describe_totals(workspaces, server, now_s);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) audiences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < workspaces->all->len; i++) {
        Bn__Audience audience = describe_audience(workspaces->all->pdata[i]);
        Bn__WorkspaceStatus each = describe_workspace(workspaces->all->pdata[i], now_s);
        each.audience = keep(audiences, &audience, sizeof audience);
        keep(shown, &each, sizeof each);
        BN_SET(&status, frames_per_second, status.frames_per_second + each.frames_per_second);
        BN_SET(&status, frame_s, fmax(status.frame_s, each.frame_s));
    }
    for (size_t i = 0; i < server->list.count; i++) {
        const bn_worker *worker = server->list.workers[i];
        Bn__ProcessStatus each =
            describe_process(worker->name, &worker->executor, worker->load_cpu_s, now_s);
        each.problem = (char *)bn_worker_problem(worker);
        keep(workers, &each, sizeof each);
    }
    Bn__ProcessStatus direct =
        describe_process("direct", &local->executor, workspaces->scenes.load_cpu_s, now_s);
    status.direct = &direct;
    status.workspaces = (Bn__WorkspaceStatus **)shown->pdata;
    status.n_workspaces = shown->len;
    status.workers = (Bn__ProcessStatus **)workers->pdata;
    status.n_workers = workers->len;

    Bn__Update update = BN__UPDATE__INIT;
    update.protocol = BN_PROTOCOL;
    update.news_case = BN__UPDATE__NEWS_STATUS;
    update.status = &status;
    bn_socket_send(workspaces->context->updates, &update);
}
