/* metrics.c: Prometheus's text format. */
#include <math.h>
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "shared/base/memory.h"

typedef struct {
    const char *name; /* One that ends in _total is a counter. */
    double value;
    const char *help;
} metric;

enum { WORKSPACE_METRICS = 11 };

typedef struct {
    metric each[WORKSPACE_METRICS];
} workspace_metrics;

static void print_heading(GString *text, const char *prefix, const metric *self) {
    g_string_append_printf(text, "# HELP %s%s %s\n# TYPE %s%s %s\n", prefix, self->name, self->help,
                           prefix, self->name,
                           g_str_has_suffix(self->name, "_total") ? "counter" : "gauge");
}

static workspace_metrics measure(bn_workspace *workspace, const Bn__Status *status) {
    static const Bn__WorkspaceStatus nothing = BN__WORKSPACE_STATUS__INIT;
    g_auto(bn_progress) live = bn_progress_by(workspace, status);
    const Bn__WorkspaceStatus *latest = live.latest ? live.latest : &nothing;
    return (workspace_metrics){{
        {"awake", live.now.awake, "Whether somebody watches it or asks about it."},
        {"viewers", bn_stream_viewers(bn_workspace_stream(workspace)), "Its open streams."},
        {"workers_requested", live.now.workers, "Workers that it asks for while awake."},
        {"samples_per_pixel", live.shown ? live.shown->spp : 0, "Samples of its picture."},
        {"converged", live.phase == BN_CONVERGED, "Whether its picture is finished."},
        {"failed", live.phase == BN_FAILED, "Whether its picture cannot be rendered."},
        {"paths_per_second", latest->paths_per_second, "Paths pooled for it a second."},
        {"frames_per_second", latest->frames_per_second, "Its new frames a second."},
        {"memory_bytes", (double)latest->memory_bytes, "Memory set aside for its pictures."},
        {"paths_total", (double)latest->paths, "Paths pooled for it since it woke."},
        {"worker_seconds_total", latest->worker_s, "Workers' thread time since it woke."},
    }};
}

static void print_workspaces(GString *text, const GPtrArray *all, const Bn__Status *status) {
    g_autofree workspace_metrics *measured = bn_alloc(all->len, sizeof *measured);
    for (guint i = 0; i < all->len; i++) measured[i] = measure(all->pdata[i], status);
    for (size_t k = 0; k < WORKSPACE_METRICS; k++) {
        print_heading(text, "bounce_workspace_", &measured[0].each[k]);
        for (guint i = 0; i < all->len; i++) {
            /* A name holds no backslash and no line end. */
            g_autoptr(GString) label = g_string_new(bn_workspace_name(all->pdata[i]));
            g_string_replace(label, "\"", "\\\"", 0);
            g_string_append_printf(text, "bounce_workspace_%s{workspace=\"%s\"} %.15g\n",
                                   measured[i].each[k].name, label->str, measured[i].each[k].value);
        }
    }
}

bn_reply bn_get_metrics(bn_workspace *workspace, const bn_request *request) {
    static const Bn__Status no_status = BN__STATUS__INIT;
    const bn_services *services = request->services;
    g_auto(bn_progress) live = bn_progress_read(workspace);
    g_autoptr(GPtrArray) all = bn_workspaces_list(services->workspaces);
    const Bn__Status *status = live.status ? live.status : &no_status;
    bn_stills_tally stills = bn_stills_count(services->stills);
    json_auto_t *links = bn_links_all(services->links);
    const metric metrics[] = {
        {"direct_up", live.status != NULL, "Whether the direct process answers."},
        {"workers", (double)status->n_workers, "Workers that are connected."},
        {"workers_requested", bn_demand_read(services->demand).scale.requested,
         "Workers that were asked for."},
        {"workspaces", all->len, "Workspaces, awake or asleep."},
        {"viewers", bn_streams_viewers(bn_workspaces_streams(services->workspaces)),
         "Open streams."},
        {"samples_per_pixel", live.shown ? live.shown->spp : 0,
         "Samples of the default workspace's picture."},
        {"target_samples_per_pixel", bn_settings_target(&live.now.settings, live.now.workers),
         "Samples that finish that picture."},
        {"converged", live.phase == BN_CONVERGED, "Whether that picture is finished."},
        {"paths_per_second", status->paths_per_second, "Paths pooled a second."},
        {"frames_per_second", status->frames_per_second, "New frames a second."},
        {"frame_seconds", status->frame_s, "Time to gather, tone-map and encode the last frame."},
        {"memory_used_bytes", (double)status->memory_used_bytes,
         "What the direct process has set aside."},
        {"memory_budget_bytes", (double)status->memory_budget_bytes, "What it may set aside."},
        {"stills_queued", stills.queued, "Stills that wait or are being rendered."},
        {"stills_done", stills.done, "Finished stills that are kept."},
        {"stills_failed", stills.failed, "Failed stills that have not been deleted."},
        {"stills_seconds_left", isnan(stills.seconds_left) ? 0 : stills.seconds_left,
         "Until the queue is empty, if that is known."},
        {"stills_bytes", stills.bytes, "What the stills take on the disk."},
        {"stills_quota_bytes", stills.quota_bytes, "What they may take."},
        {"links", (double)json_array_size(links), "Clients' links, expired ones included."},
        {"visitors", bn_visitors_count(services->visitors), "Clients who are walking a room."},
        {"paths_total", (double)status->paths, "Paths pooled."},
        {"received_bytes_total", (double)status->bytes_in, "Bytes that came in from workers."},
        {"redone_jobs_total", (double)status->redone_jobs, "Jobs dealt again after being lost."},
    };
    GString *text = g_string_new(NULL);
    for (const metric *each = metrics; each < metrics + BN_COUNT(metrics); each++) {
        print_heading(text, "bounce_", each);
        g_string_append_printf(text, "bounce_%s %.15g\n", each->name, each->value);
    }
    print_workspaces(text, all, live.status);
    size_t size = text->len;
    return bn_reply_bytes((bn_bytes){(uint8_t *)g_string_free(text, false), size},
                          "text/plain; version=0.0.4; charset=utf-8");
}
