#include "services/gateway/measure/hidden_render.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "shared/base/cancel.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

/* Polls come quickly at first, since most steps of a measurement take milliseconds. */
static const double FIRST_POLL_S = 0.002, LAST_POLL_S = 0.1, POLL_SHARE = 0.05;
static const double PATIENCE_S = 120; /* For a direct process that is away. */
enum { MAX_LOSSES = 3 };

bn_hidden_render bn_hidden_render_open(bn_hidden_render_config config, const Bn__RenderSpec *spec) {
    bn_hidden_render render = {config};
    Bn__RenderSpec own = *spec;
    Bn__Revisions revisions = BN__REVISIONS__INIT;
    own.epoch = revisions.geometry = revisions.lighting = revisions.camera =
        atomic_fetch_add(config.next_epoch, 1);
    snprintf(render.workspace, sizeof render.workspace, "measurement/%" PRIu64, own.epoch);
    own.workspace = render.workspace;
    own.revisions = &revisions;
    own.share = NULL;
    render.spec = bn_message_clone(&own);
    return render;
}

typedef enum { PENDING, FINISHED, FAILED, ASLEEP } outcome;

static outcome look_at(const Bn__Status *status, const Bn__RenderSpec *spec, bn_error *err) {
    const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, spec->workspace);
    if (!shown || shown->epoch != spec->epoch ||
        shown->display_revision != spec->revisions->display)
        return PENDING;
    switch (shown->state) {
    case BN__WORKSPACE_STATUS__STATE__CONVERGED: return FINISHED;
    case BN__WORKSPACE_STATUS__STATE__ASLEEP: return ASLEEP;
    case BN__WORKSPACE_STATUS__STATE__FAILED:
        bn_error_set(err, "%s", shown->problem ?: "the render failed");
        return FAILED;
    default: return PENDING;
    }
}

static bool await(bn_hidden_render *render, bn_error *err) {
    bn_renderer *renderer = render->config.renderer;
    uint32_t losses = bn_renderer_losses(renderer);
    double started_s = bn_now_s(), heard_s = started_s;
    for (outcome state = ASLEEP;;) {
        if (state == ASLEEP) { /* A new revision also wakes it. */
            render->spec->revisions->display++;
            bn_renderer_show(renderer, render->spec);
        }
        double pause_s = CLAMP(POLL_SHARE * (bn_now_s() - started_s), FIRST_POLL_S, LAST_POLL_S);
        g_usleep((gulong)(pause_s * G_USEC_PER_SEC));
        if (bn_cancelled(render->config.cancel))
            return bn_refuse(err, BN_ERR_GONE, "it was cancelled");
        if (bn_renderer_losses(renderer) - losses >= MAX_LOSSES)
            return bn_refuse(err, BN_ERR_UNAVAILABLE, "the direct process ended %d times meanwhile",
                             MAX_LOSSES);
        Bn__Status *status = bn_renderer_status(renderer, 0, err);
        if (status) heard_s = bn_now_s();
        state = status ? look_at(status, render->spec, err) : PENDING;
        bn_message_free(status);
        if (state == FINISHED || state == FAILED || bn_now_s() > heard_s + PATIENCE_S)
            return state == FINISHED;
    }
}

bool bn_hidden_render_image(bn_hidden_render *render, uint32_t samples,
                            Bn__ImageRequest__Format format, bn_bytes *out, bn_error *err) {
    render->spec->goal->samples = samples;
    if (!await(render, err)) return false;
    Bn__ImageRequest request = BN__IMAGE_REQUEST__INIT;
    request.workspace = render->workspace;
    request.format = format;
    request.pass = render->spec->display->pass;
    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_IMAGE;
    command.image = &request;
    Bn__Answer *answer = bn_renderer_ask(render->config.renderer, &command, err);
    if (!answer) return false;
    *out = (bn_bytes){g_memdup2(answer->image.data, answer->image.len), answer->image.len};
    bn_message_free(answer);
    return true;
}

void bn_hidden_render_close(bn_hidden_render *render) {
    bn_renderer_drop(render->config.renderer, render->workspace);
    bn_message_free(render->spec);
}
