#include "services/gateway/stills/stills.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

/* A still that is too large for the direct process would otherwise end it for ever. */
enum { MAX_LOSSES = 3 };

struct bn_stills {
    bn_renderer *renderer;
    pthread_mutex_t lock;
    bn_still still; /* Its id is empty when there is none. */
    bn_edited_scene *scene;
    uint32_t losses_before;
    bool unfinished;
    uint64_t revision;
};

bn_stills *bn_stills_create(bn_renderer *renderer) {
    bn_stills *stills = bn_alloc(1, sizeof *stills);
    *stills = (bn_stills){.renderer = renderer, .lock = PTHREAD_MUTEX_INITIALIZER};
    return stills;
}

void bn_stills_destroy(bn_stills *stills) {
    if (stills) bn_edited_scene_release(stills->scene);
    free(stills);
}

/* The static functions need the lock. */

static void forget(bn_stills *stills) {
    if (*stills->still.id) bn_renderer_drop(stills->renderer, stills->still.id);
    bn_edited_scene_release(g_steal_pointer(&stills->scene));
    stills->still = (bn_still){0};
    stills->unfinished = false;
    stills->revision++;
}

static bool has(const bn_stills *stills, const char *id, bn_error *err) {
    return (*stills->still.id && (!id || strcmp(id, stills->still.id) == 0)) ||
           bn_refuse(err, BN_ERR_MISSING,
                     "there is no such still: a later one, or a restart, frees the last");
}

static void observe(bn_stills *stills, const Bn__Status *status) {
    bn_still *still = &stills->still;
    if (!*still->id || *still->abandoned.text) return;
    const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, still->id);
    bool unfinished = !shown || (shown->state != BN__WORKSPACE_STATUS__STATE__CONVERGED &&
                                 shown->state != BN__WORKSPACE_STATUS__STATE__FAILED);
    if (bn_renderer_losses(stills->renderer) - stills->losses_before >= MAX_LOSSES) {
        bn_error_set(&still->abandoned,
                     "the direct process ended %d times with this still: order a smaller one, or "
                     "raise that process's memory limit",
                     MAX_LOSSES);
        bn_log("%s", still->abandoned.text);
        bn_renderer_drop(stills->renderer, still->id);
        unfinished = false;
    }
    stills->revision += unfinished != stills->unfinished;
    stills->unfinished = unfinished;
}

static void start(bn_stills *stills, Bn__RenderSpec *spec, bn_edited_scene *scene) {
    forget(stills);
    bn_still *still = &stills->still;
    *still = (bn_still){.width = spec->sampling->width,
                        .height = spec->sampling->height,
                        .target_spp = spec->goal->samples,
                        .pass = spec->display->pass};
    snprintf(still->id, sizeof still->id, "%" PRIu64, spec->epoch);
    free(spec->workspace);
    spec->workspace = bn_strdup(still->id);
    stills->scene = bn_edited_scene_retain(scene);
    stills->losses_before = bn_renderer_losses(stills->renderer);
    stills->unfinished = true;
    stills->revision = spec->epoch > stills->revision ? spec->epoch : stills->revision;
    bn_renderer_show(stills->renderer, spec);
}

bool bn_stills_order(bn_stills *stills, Bn__RenderSpec *spec, bn_edited_scene *scene, bn_still *out,
                     bn_error *err) {
    pthread_mutex_lock(&stills->lock);
    Bn__Status *status = bn_renderer_status(stills->renderer, 0, &(bn_error){0});
    observe(stills, status);
    bn_message_free(status);
    bool ok = !stills->unfinished ||
              bn_refuse(err, BN_ERR_CONFLICT,
                        "still %s is being rendered: wait for it, or cancel it", stills->still.id);
    if (ok) start(stills, spec, scene);
    *out = stills->still;
    pthread_mutex_unlock(&stills->lock);
    return ok;
}

bool bn_stills_find(bn_stills *stills, const char *id, bn_still *out, bn_error *err) {
    pthread_mutex_lock(&stills->lock);
    bool found = has(stills, id, err);
    *out = stills->still;
    pthread_mutex_unlock(&stills->lock);
    return found;
}

bool bn_stills_cancel(bn_stills *stills, const char *id, bn_error *err) {
    pthread_mutex_lock(&stills->lock);
    bool found = has(stills, id, err);
    if (found) forget(stills);
    pthread_mutex_unlock(&stills->lock);
    return found;
}

bool bn_stills_observe(bn_stills *stills, const Bn__Status *status) {
    pthread_mutex_lock(&stills->lock);
    observe(stills, status);
    bool unfinished = stills->unfinished;
    pthread_mutex_unlock(&stills->lock);
    return unfinished;
}

uint64_t bn_stills_revision(bn_stills *stills) {
    pthread_mutex_lock(&stills->lock);
    uint64_t revision = stills->revision;
    pthread_mutex_unlock(&stills->lock);
    return revision;
}
