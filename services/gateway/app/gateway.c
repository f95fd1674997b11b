#include "services/gateway/app/gateway.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/gateway/workspace/progress.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { CHORES_EVERY_MS = 1000, SAVE_PAUSE_MS = 200 };

static void on_view(void *context, const Bn__RenderSpec *spec) {
    bn_gateway *gateway = context;
    if (spec && !gateway->config.stills_only)
        bn_renderer_show(gateway->renderer, spec);
    else
        bn_renderer_drop(gateway->renderer, BN_LIVE_WORKSPACE);
    eventfd_write(gateway->changed_fd, 1);
}

static void on_audience(void *renderer, uint32_t viewers, bool slow) {
    bn_renderer_set_audience(renderer, viewers, slow);
}

static void on_frame(void *context, const Bn__Frame *frame) {
    bn_gateway *gateway = context;
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_stream_set_project_epoch(gateway->stream, now.project_epoch);
    if (frame->epoch >= now.project_epoch && frame->epoch <= now.epoch)
        bn_stream_publish(gateway->stream, frame);
    bn_workspace_state_clear(&now);
}

static void on_status(void *context) {
    bn_gateway *gateway = context;
    bn_progress live = bn_progress_read(gateway->workspace, gateway->renderer);
    bn_stream_set_project_epoch(gateway->stream, live.now.project_epoch);
    bool busy = bn_stills_observe(gateway->stills, live.status);
    busy |= !gateway->config.stills_only && live.phase < BN_CONVERGED;
    bn_demand_observe(gateway->demand, live.status ? (uint32_t)live.status->n_workers : 0, busy);

    /* Once for each scene, a failure is blamed on the cache. */
    if (live.phase == BN_FAILED && live.shown &&
        gateway->repaired_project_epoch != live.now.project_epoch) {
        gateway->repaired_project_epoch = live.now.project_epoch;
        gateway->repair_due = true;
        eventfd_write(gateway->changed_fd, 1);
    }
    if (live.phase == BN_CONVERGED) gateway->repaired_project_epoch = 0;
    bn_progress_clear(&live);
}

static void create_parts(bn_gateway *gateway) {
    const bn_gateway_config *config = &gateway->config;
    bn_studio *studio = &gateway->studio;
    *studio = (bn_studio){.library = {gateway->folder, config->scene_memory_mb, config->stop_fd,
                                      .temporary = config->stills_only},
                          .changing = PTHREAD_MUTEX_INITIALIZER,
                          .adding = PTHREAD_RWLOCK_INITIALIZER,
                          .sweep_due = true};
    studio->saver = bn_saver_create(&studio->library, &gateway->last_run);
    studio->library_revision = gateway->last_run.first_epoch;
    studio->workspace = gateway->workspace = bn_workspace_create(&(bn_workspace_config){
        gateway->last_run.first_epoch, gateway->last_run.settings, on_view, gateway});
    gateway->access = bn_access_make(config->token, gateway->folder->id);
    gateway->stream =
        bn_stream_create(&(bn_stream_config){config->max_viewers, on_audience, gateway->renderer});
    gateway->stills = bn_stills_create(gateway->renderer);
    gateway->uploads = bn_uploads_create(studio);
}

bn_gateway *bn_gateway_create(const bn_gateway_config *config, bn_error *err) {
    bn_gateway *gateway = bn_alloc(1, sizeof *gateway);
    gateway->config = *config;
    gateway->changed_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    bn_renderer_config renderer = {config->direct, config->control_key, on_frame, on_status,
                                   gateway};
    if ((gateway->folder = bn_folder_open(config->data, err)) &&
        (gateway->renderer = bn_renderer_create(&renderer, err))) {
        create_parts(gateway);
        gateway->demand = bn_demand_create(config->scaler, gateway->workspace, err);
    }
    if (!gateway->demand) {
        bn_gateway_stop(gateway);
        bn_gateway_destroy(gateway);
        return NULL;
    }
    bn_renderer_start(gateway->renderer);
    return gateway;
}

bool bn_gateway_show_file(bn_gateway *gateway, const char *path, bn_error *err) {
    bn_studio *studio = &gateway->studio;
    bool is_demo = strcmp(path, BN_DEMO) == 0;
    char *name = gateway->file_name = is_demo ? bn_strdup(BN_DEMO) : bn_file_name_of(path);
    bool borrowed = !is_demo && gateway->config.stills_only;
    if (borrowed) {
        studio->library.borrowed_name = name;
        studio->library.borrowed_path = path;
    }
    return (is_demo || borrowed || bn_studio_add_file(studio, name, path, err)) &&
           bn_studio_show(studio, name, err);
}

void bn_gateway_show_last(bn_gateway *gateway) {
    if (!bn_studio_restore(&gateway->studio, gateway->last_run.scene)) gateway->repair_due = true;
}

static void save(bn_gateway *gateway) {
    eventfd_read(gateway->changed_fd, &(eventfd_t){0});
    if (!gateway->config.stills_only) bn_saver_save(gateway->studio.saver, gateway->workspace);
}

void bn_gateway_do_chores(bn_gateway *gateway) {
    save(gateway);
    if (atomic_exchange(&gateway->repair_due, false)) bn_studio_repair(&gateway->studio);
    bn_studio_sweep(&gateway->studio, bn_stills_mark, gateway->stills);
    bn_uploads_expire(gateway->uploads);
}

void bn_gateway_run(bn_gateway *gateway) {
    struct pollfd waits[] = {{.fd = gateway->config.stop_fd, .events = POLLIN},
                             {.fd = gateway->changed_fd, .events = POLLIN}};
    /* A lone change is saved at once, and a drag a few times a second. */
    while (poll(waits, 2, CHORES_EVERY_MS) <= 0 || !waits[0].revents) {
        bool changed = waits[1].revents;
        bn_gateway_do_chores(gateway);
        if (changed) poll(waits, 1, SAVE_PAUSE_MS);
    }
}

void bn_gateway_stop(bn_gateway *gateway) {
    if (gateway->workspace) save(gateway); /* Closing the renderer may end the process. */
    if (gateway->renderer) bn_renderer_stop(gateway->renderer);
    if (gateway->stream) bn_stream_stop(gateway->stream);
}

void bn_gateway_destroy(bn_gateway *gateway) {
    bn_uploads_destroy(gateway->uploads);
    bn_demand_destroy(gateway->demand);
    if (gateway->workspace) save(gateway);
    bn_stills_destroy(gateway->stills);
    bn_stream_destroy(gateway->stream);
    bn_workspace_destroy(gateway->workspace);
    bn_saver_destroy(gateway->studio.saver);
    bn_renderer_destroy(gateway->renderer);
    bn_folder_close(gateway->folder);
    close(gateway->changed_fd);
    free(gateway->file_name);
    free(gateway);
}

bool bn_gateway_admit(bn_gateway *gateway, bn_request *request, bn_access_level needs,
                      bn_error *err) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_access_context context = {now.project.name, now.project_epoch, bn_clock_s(CLOCK_REALTIME)};
    bool admitted = bn_access_admit(&gateway->access, request, needs, context, err);
    bn_workspace_state_clear(&now);
    return admitted;
}
