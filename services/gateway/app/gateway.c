#include "services/gateway/app/gateway.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/api/router.h"
#include "services/gateway/api/uploads.h"
#include "services/gateway/app/last_run.h"
#include "services/gateway/app/migration.h"
#include "services/gateway/project/intake.h"
#include "services/gateway/workspace/opening.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { CHORES_EVERY_MS = 1000, SAVE_PAUSE_MS = 200, COLLECT_EVERY_S = 3, FIRST_SCENE_S = 86400 };

struct bn_gateway {
    bn_gateway_config config;
    bn_services parts;
    bn_last_run last_run;
    bn_workspace *first; /* The default one. */
    double tended_s, collected_s;
};

static void on_project(void *context, bn_project *project) {
    const bn_services *parts = context;
    bn_workspaces_follow(parts->workspaces, project);
}

static bool on_still_ended(void *context) {
    const bn_services *parts = context;
    return bn_links_take_stills(parts->links);
}

static void on_frame(void *context, const Bn__Frame *frame) {
    const bn_services *parts = context;
    bn_workspaces_deliver(parts->workspaces, frame);
}

static void on_status(void *context, const Bn__Status *status) {
    const bn_services *parts = context;
    bn_stills_observe(parts->stills, status);
    bn_stills_tally stills = bn_stills_count(parts->stills);
    bn_demand_set_stills(parts->demand, stills.workers);
    bool busy = stills.queued > 0;
    busy |= bn_measurements_busy(parts->measurements);
    busy |= bn_workspaces_observe(parts->workspaces, status);
    bn_demand_observe(parts->demand, (uint32_t)status->n_workers, busy);
}

/* All that lives in the data folder, but for the workspaces. */
static bool open_store(bn_gateway *gateway, bn_error *err) {
    const bn_gateway_config *config = &gateway->config;
    bn_services *parts = &gateway->parts;
    bn_folder *folder = parts->folder = bn_folder_at(config->data);
    bn_label label;
    if (!bn_migration_open(folder, BN_DEFAULT_WORKSPACE, &label, err) ||
        !bn_last_run_load(folder, config->scaler.supervisor_fd >= 0, &gateway->last_run, err) ||
        !(parts->logouts = bn_logouts_open(folder, err)) ||
        !(parts->library = bn_library_open(folder, config->revisions, err)))
        return false;
    parts->first_epoch = gateway->last_run.first_epoch;
    parts->access = bn_access_make(config->token, label.id.text);
    parts->imports = bn_imports_create(
        &(bn_imports_config){folder, config->scene_memory_mb, config->stop_fd, config->stills_only,
                             config->stills_only ? config->scene : NULL});
    parts->projects = bn_projects_create(
        &(bn_projects_config){folder, parts->library, parts->imports, on_project, parts});
    parts->uploads = bn_uploads_create(folder, bn_api_receive, parts);
    return true;
}

static bool open_workspaces(bn_gateway *gateway, bn_error *err) {
    const bn_gateway_config *config = &gateway->config;
    bn_services *parts = &gateway->parts;
    bn_renderer_config renderer = {config->direct, config->control_key, on_frame, on_status, parts};
    if (!(parts->renderer = bn_renderer_create(&renderer, err))) return false;
    bn_workspaces_config workspaces = {.folder = parts->folder,
                                       .library = parts->library,
                                       .imports = parts->imports,
                                       .projects = parts->projects,
                                       .renderer = parts->renderer,
                                       .permanent = BN_DEFAULT_WORKSPACE,
                                       .first_epoch = parts->first_epoch,
                                       .max_workspaces = config->max_workspaces,
                                       .max_viewers = config->max_viewers,
                                       .sleep_after_s = config->sleep_after_s,
                                       .stills_only = config->stills_only};
    return (parts->workspaces = bn_workspaces_create(&workspaces, err)) &&
           (gateway->first = bn_workspaces_find(parts->workspaces, BN_DEFAULT_WORKSPACE, err));
}

static bool open_deliveries(bn_gateway *gateway, bn_error *err) {
    const bn_gateway_config *config = &gateway->config;
    bn_services *parts = &gateway->parts;
    atomic_uint_fast64_t *epochs = bn_workspaces_epochs(parts->workspaces);
    bn_stills_config stills = {parts->folder,     parts->imports,      parts->renderer, epochs,
                               config->stills_mb, config->stills_only, on_still_ended,  parts};
    parts->view_thumbnails = bn_view_thumbnails_create(parts->renderer, epochs);
    parts->visitors = bn_visitors_create(parts->workspaces, parts->imports, config->max_visitors);
    return (parts->stills = bn_stills_create(&stills, err)) &&
           (parts->links =
                bn_links_create(config->stills_only ? NULL : parts->folder, parts->stills, err));
}

static bool show_first_scene(bn_gateway *gateway, bn_error *err) {
    const char *path = gateway->config.scene;
    if (!path) {
        bn_workspace_wake(gateway->first);
        return true;
    }
    if (strcmp(path, BN_DEMO) == 0) return bn_workspace_open(gateway->first, BN_DEMO, NULL, err);
    g_auto(bn_entered) entered = {0};
    return (gateway->config.stills_only ? bn_intake_borrowed : bn_intake_path)(
               gateway->parts.projects, path, &entered, err) &&
           bn_workspace_open(gateway->first, entered.item.id, NULL, err);
}

bn_gateway *bn_gateway_create(const bn_gateway_config *config, bn_error *err) {
    bn_gateway *gateway = bn_alloc(1, sizeof *gateway);
    gateway->config = *config;
    bn_services *parts = &gateway->parts;
    parts->max_upload_mb = config->max_upload_mb;
    if (open_store(gateway, err) && open_workspaces(gateway, err) &&
        open_deliveries(gateway, err) && show_first_scene(gateway, err))
        parts->demand =
            bn_demand_create(config->scaler, parts->workspaces, gateway->last_run.pool, err);
    if (!parts->demand) {
        bn_gateway_stop(gateway);
        bn_gateway_destroy(gateway);
        return NULL;
    }
    bn_stills_start(parts->stills);
    parts->measurements = bn_measurements_create(
        (bn_hidden_render_config){parts->renderer, bn_workspaces_epochs(parts->workspaces)});
    /* Last, since it has the direct process drop whatever has not been shown by then. */
    bn_renderer_start(parts->renderer);
    return gateway;
}

const bn_services *bn_gateway_services(const bn_gateway *gateway) { return &gateway->parts; }

void bn_gateway_await_scene(bn_gateway *gateway) {
    bn_workspace_await(gateway->first, FIRST_SCENE_S);
}

static void save(bn_gateway *gateway) {
    const bn_services *parts = &gateway->parts;
    bn_workspaces_save(parts->workspaces);
    if (!parts->demand || gateway->config.stills_only) return;
    bn_last_run_save(parts->folder, *bn_workspaces_epochs(parts->workspaces),
                     bn_demand_read(parts->demand), &gateway->last_run);
}

static bool is_due(double *last_s, double every_s) {
    bool due = bn_now_s() - *last_s >= every_s;
    if (due) *last_s = bn_now_s();
    return due;
}

static void do_chores(bn_gateway *gateway) {
    const bn_services *parts = &gateway->parts;
    save(gateway);
    if (!is_due(&gateway->tended_s, 1e-3 * (CHORES_EVERY_MS - SAVE_PAUSE_MS))) return;
    bn_workspaces_tend(parts->workspaces);
    bn_visitors_tend(parts->visitors, parts->links);
    bn_uploads_expire(parts->uploads);
    bn_library_retry(parts->library);
    bn_imports_prune(parts->imports);
    if (is_due(&gateway->collected_s, COLLECT_EVERY_S)) bn_imports_collect(parts->imports);
}

void bn_gateway_run(bn_gateway *gateway) {
    struct pollfd waits[] = {{gateway->config.stop_fd, POLLIN},
                             {bn_workspaces_unsaved_fd(gateway->parts.workspaces), POLLIN}};
    /* A lone change is saved at once, and a drag a few times a second. */
    while (poll(waits, 2, CHORES_EVERY_MS) <= 0 || !waits[0].revents) {
        bool changed = waits[1].revents;
        do_chores(gateway);
        if (changed) poll(waits, 1, SAVE_PAUSE_MS);
    }
}

void bn_gateway_stop(bn_gateway *gateway) {
    const bn_services *parts = &gateway->parts;
    if (parts->measurements) bn_measurements_stop(parts->measurements);
    if (parts->renderer) bn_renderer_stop(parts->renderer);
    if (parts->stills) bn_stills_stop(parts->stills);
    if (parts->workspaces) bn_workspaces_stop(parts->workspaces);
}

void bn_gateway_destroy(bn_gateway *gateway) {
    const bn_services *parts = &gateway->parts;
    bn_uploads_destroy(parts->uploads);
    if (parts->workspaces) save(gateway);
    bn_measurements_destroy(parts->measurements);
    bn_visitors_destroy(parts->visitors);
    bn_links_destroy(parts->links);
    bn_view_thumbnails_destroy(parts->view_thumbnails);
    bn_stills_destroy(parts->stills);
    bn_demand_destroy(parts->demand);
    bn_workspace_release(gateway->first);
    bn_workspaces_destroy(parts->workspaces);
    bn_projects_destroy(parts->projects);
    bn_imports_destroy(parts->imports);
    bn_library_destroy(parts->library);
    bn_logouts_destroy(parts->logouts);
    bn_folder_close(parts->folder);
    bn_last_run_clear(&gateway->last_run);
    free(gateway);
}
