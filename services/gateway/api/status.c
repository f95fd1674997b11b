/* status.c: the probes, and everything that the viewer polls, in one answer. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/workspace/saving.h"
#include "shared/base/message.h"
#include "shared/base/version.h"

static const Bn__Status NO_STATUS = BN__STATUS__INIT;
static const Bn__WorkspaceStatus NOTHING_SHOWN = BN__WORKSPACE_STATUS__INIT;

bn_reply bn_get_health(bn_workspace *none, const bn_request *request) {
    return bn_reply_json(json_pack("{sb}", "ok", true));
}

bn_reply bn_get_readiness(bn_workspace *none, const bn_request *request) {
    bn_error err;
    Bn__Status *status = bn_renderer_status(request->services->renderer, 0, &err);
    bn_reply reply = status ? bn_get_health(NULL, request) : bn_reply_error(&err);
    bn_message_free(status);
    return reply;
}

static void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value);
}

static json_t *count(uint64_t value) { return json_integer((json_int_t)value); }
static json_t *number(double value) { return bn_json_number(true, value); }
static json_t *words(const char *text) { return bn_json_text(text && *text ? text : NULL); }

static json_t *describe_process(const Bn__ProcessStatus *process, const char *role, bool named) {
    json_t *json = json_object();
    put(json, "name", bn_json_text(named ? process->name : role));
    put(json, "role", json_string(role));
    put(json, "threads", count(process->threads));
    put(json, "paths_per_second", number(process->paths_per_second));
    put(json, "direct_paths", count(process->direct_paths));
    put(json, "indirect_paths", count(process->indirect_paths));
    put(json, "load_cpu_s", number(process->load_cpu_s));
    put(json, "problem", words(named ? process->problem : NULL));
    return json;
}

json_t *bn_api_processes(const Bn__Status *status, bool with_names) {
    json_t *list = json_array();
    if (!status) return list;
    json_array_append_new(list, describe_process(status->direct, "direct", with_names));
    for (size_t i = 0; i < status->n_workers; i++)
        json_array_append_new(list, describe_process(status->workers[i], "worker", with_names));
    return list;
}

static void put_workers(json_t *json, bn_workers workers, uint32_t requested, bool full) {
    put(json, "workers", count(workers.connected));
    put(json, "workers_requested", count(requested));
    put(json, "workers_pool", count(workers.scale.requested));
    put(json, "workers_max", count(workers.scale.max));
    put(json, "workers_adjustable", json_boolean(workers.scale.adjustable));
    put(json, "workers_parked", json_boolean(workers.scale.parked));
    put(json, "workers_problem", words(full ? workers.scale.problem.text : NULL));
}

static void put_progress(json_t *json, const bn_progress *live) {
    const Bn__WorkspaceStatus *shown = live->shown ? live->shown : &NOTHING_SHOWN;
    put(json, "state", json_string(bn_phase_word(live->phase)));
    put(json, "converged", json_boolean(live->phase == BN_CONVERGED));
    put(json, "spp", count(shown->spp));
    put(json, "direct_spp", count(shown->direct_spp));
    put(json, "target_spp", count(bn_settings_target(&live->now.settings, live->now.workers)));
    put(json, "progress", number(shown->progress));
    put(json, "seconds_left", bn_json_number(shown->has_seconds_left, shown->seconds_left));
    put(json, "noise", bn_json_number(shown->has_noise, shown->noise));
}

/* These hold still while the camera moves, so they may be an epoch late. */
static void put_display(json_t *json, const Bn__WorkspaceStatus *latest) {
    const Bn__Gather *gather = latest->gather;
    put(json, "exposure_stops", bn_json_number(latest->has_exposure_stops, latest->exposure_stops));
    put(json, "white_k", bn_json_number(latest->has_white_k, latest->white_k));
    put(json, "gather",
        gather ? json_pack("{so so so so}", "radius_px", number(gather->radius_px), "samples",
                           count(gather->samples), "distance", number(gather->distance),
                           "angle_deg", number(gather->angle_deg))
               : json_null());
    put(json, "legend",
        latest->legend_max > latest->legend_min
            ? json_pack("{so so}", "min", number(latest->legend_min), "max",
                        number(latest->legend_max))
            : json_null());
}

static json_t *describe_revisions(const bn_services *services, const bn_workspace_state *now) {
    json_t *json = json_object();
    put(json, "camera", count(now->revisions.camera));
    put(json, "settings", count(now->revisions.settings));
    put(json, "edits", count(now->revisions.edits));
    put(json, "scene", count(now->revisions.scene));
    put(json, "library",
        count(services->first_epoch + bn_library_version(services->library) +
              bn_workspaces_version(services->workspaces)));
    put(json, "workspaces", count(bn_workspaces_version(services->workspaces)));
    put(json, "options", count(now->revisions.options));
    put(json, "views", count(now->revisions.views));
    put(json, "setups", count(now->revisions.setups));
    put(json, "stills", count(bn_stills_revision(services->stills)));
    put(json, "links", count(bn_links_revision(services->links)));
    return json;
}

/* A problem may name files and processes, which are not a guest's to know. */
static json_t *describe_problem(bn_workspace *workspace, const bn_progress *live, bool full) {
    if (!full) return words(live->phase == BN_FAILED ? "the scene cannot be rendered" : NULL);
    bn_error problem = *live->problem.text ? live->problem : bn_workspace_save_problem(workspace);
    return words(problem.text);
}

static void put_scene(json_t *json, const bn_services *services, const bn_workspace_state *now) {
    g_auto(bn_item) item = {0};
    bn_library_find_id(services->library, BN_ITEM_SCENE, now->scene_id.text, &item, &(bn_error){0});
    put(json, "scene", json_string(item.name ? item.name : ""));
    put(json, "scene_id", json_string(now->scene_id.text));
    put(json, "scene_revision", words(now->scene ? now->scene->revision.text : NULL));
    put(json, "option", json_string(now->option.text));
    put(json, "importing",
        json_boolean(now->project ? bn_project_is_importing(now->project) : !*now->problem.text));
}

bn_reply bn_get_status(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    bool full = request->grant.level == BN_ACCESS_FULL;
    g_auto(bn_progress) live = bn_progress_read(workspace);
    if (!bn_router_may_see(request, &live.now)) return bn_router_reply_away();
    const Bn__Status *status = live.status ? live.status : &NO_STATUS;
    const Bn__WorkspaceStatus *latest = live.latest ? live.latest : &NOTHING_SHOWN;
    bn_workers workers = bn_demand_read(services->demand);
    workers.connected = (uint32_t)status->n_workers;

    json_t *json = json_object();
    put(json, "workspace", json_string(bn_workspace_name(workspace)));
    put_scene(json, services, &live.now);
    put(json, "epoch", count(live.now.epoch));
    put(json, "width", count(live.now.settings.width));
    put(json, "height", count(live.now.settings.height));
    put_progress(json, &live);
    put(json, "problem", describe_problem(workspace, &live, full));
    put(json, "paths_per_second", number(status->paths_per_second));
    put(json, "frames_per_second", number(latest->frames_per_second));
    put(json, "worker_seconds", number(latest->worker_s));
    put_workers(json, workers, live.now.workers, full);
    put_display(json, latest);
    put(json, "viewers", count(bn_stream_viewers(bn_workspace_stream(workspace))));
    put(json, "roles", json_string(status->strict_roles ? "strict" : "shared"));
    put(json, "oidn_problem", words(full ? status->oidn_problem : NULL));
    put(json, "access", json_string(full ? "full" : "view"));
    put(json, "has_token", json_boolean(services->access.has_token));
    put(json, "version", json_string(BN_VERSION));
    put(json, "processes", bn_api_processes(live.status, full));
    put(json, "revisions", describe_revisions(services, &live.now));
    return bn_reply_json(json);
}
