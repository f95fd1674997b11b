#include "services/direct/workspace/projector.h"

#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"
#include "shared/film/history.h"
#include "shared/wire/socket.h"

enum { MOVING_QUALITY = 75, CLEARING_QUALITY = 85, FINISHED_QUALITY = 94, MOVING_RADIUS_PX = 15 };

static const float CARRIED_SAMPLES =
    12; /* More would be cleaner, but smear as they are resampled. */
static const float MOVING_EXPOSURE_SHARE = 0.25f, RESTING_EXPOSURE_SHARE = 0.6f;
static const double FADE_STEP_S = 0.05;
/* At rest, frames take at most one part in this many of the time... */
static const double FRAME_COST_RATIO = 6;
/* ...and come more rarely as the picture ages and changes less. */
static const double AGE_RATIO = 6, SHORTEST_PAUSE_S = 0.1, LONGEST_PAUSE_S = 2;

struct bn_showing {
    bn_errand errand;
    bn_projector *owner;
    bn_easel *easel;
    bn_take *take, *history;
    bn_filter_input past;
    bn_frame_source source;
    uint64_t exposure_changes;
    bool moving, made;
    bn_frame_order order;
    bn_error problem;
    double cost_s;
};

static void drop_steps(bn_projector *projector) {
    for (size_t i = 0; i < BN_FADE_STEPS; i++) bn_jpegs_free(&projector->steps[i]);
    projector->next_step = projector->step_count = 0;
}

void bn_projector_free(bn_projector *projector) {
    drop_steps(projector);
    bn_easel_free(&projector->quick_easel);
    bn_easel_free(&projector->slow_easel);
}

/* The first viewer may be of a new gateway, which has no frame to start it with. */
void bn_projector_set_audience(bn_projector *projector, const Bn__Audience *audience) {
    if (audience->missed_frame || (projector->viewers == 0 && audience->viewers > 0))
        projector->shown.display_revision = projector->last_frame = 0;
    projector->viewers = audience->viewers;
    projector->slow_viewers = audience->slow;
}

void bn_projector_follow_spec(bn_projector *projector, const Bn__RenderSpec *before,
                              const Bn__RenderSpec *spec) {
    bn_exposure was = projector->exposure;
    if (before) bn_exposure_follow_spec(&projector->exposure, before, spec);
    projector->exposure_changes +=
        was.holding != projector->exposure.holding || !projector->exposure.known;
    /* A quick frame is left to end while a slider is dragged, or none might ever be shown. */
    bn_showing *resting = projector->resting;
    if (!resting ||
        (resting->source.epoch == spec->epoch && resting->easel == &projector->quick_easel))
        return;
    atomic_store(&resting->errand.cancel, true);
    projector->resting = NULL;
}

static void make(bn_errand *errand, bn_pool *pool) {
    bn_showing *s = (bn_showing *)errand;
    double start_s = bn_now_s();
    if (s->history)
        bn_history_reproject(pool, s->past.film, s->past.guides, CARRIED_SAMPLES, s->take->film,
                             s->take->guides);
    s->made = bn_frame_make(&s->order, s->easel, pool, &errand->cancel, &s->problem);
    s->cost_s = bn_now_s() - start_s;
}

static void adopt(bn_projector *projector, bn_showing *s, double now_s) {
    if (s->exposure_changes == projector->exposure_changes) projector->exposure = s->order.exposure;
    projector->exposure_stops = s->order.exposure_stops;
    if (!s->take->ledger.plan.draft || !projector->gather.has_mode)
        projector->gather = s->order.gather;
    projector->legend = s->order.legend;
    projector->frame_s = s->cost_s;
    drop_steps(projector);
    for (; projector->step_count < s->order.step_count; projector->step_count++) {
        projector->steps[projector->step_count] = s->order.steps[projector->step_count];
        s->order.steps[projector->step_count] = (bn_jpegs){0};
    }
    projector->next_step_s = now_s;
    bn_projector_advance(projector, now_s);
}

static void finish(bn_errand *errand) {
    bn_showing *s = (bn_showing *)errand;
    bn_projector *projector = s->owner;
    double now_s = bn_now_s(), age_s = now_s - s->take->started_s;
    if (projector->resting == s) projector->resting = NULL;
    projector->moving_frames -= s->moving;
    if (!atomic_load(&errand->cancel)) {
        projector->shown = s->source;
        projector->problem = s->made ? (bn_error){0} : s->problem;
        projector->next_frame_s =
            now_s + fmax(FRAME_COST_RATIO * s->cost_s,
                         fmin(fmax(age_s / AGE_RATIO, SHORTEST_PAUSE_S), LONGEST_PAUSE_S));
        if (s->made) adopt(projector, s, now_s);
        if (s->moving) bn_motion_learn(&projector->motion, age_s);
    }
    for (size_t i = 0; i < BN_FADE_STEPS; i++) bn_jpegs_free(&s->order.steps[i]);
    bn_take_return(s->take);
    if (s->history) bn_take_return(s->history);
    bn_message_free(s->order.display);
    free(s);
}

static bn_showing *prepare(bn_projector *projector, bn_take *take, const Bn__RenderSpec *spec,
                           bool last) {
    bn_frame_source source = {take->spec->epoch,
                              spec->revisions->display,
                              take->results,
                              take->ledger.plan.draft ? 0 : take->samples[BN_HALF_INDIRECT],
                              take->film->width,
                              take->film->height,
                              last};
    bn_showing *s = bn_alloc(1, sizeof *s);
    *s = (bn_showing){
        .errand = {make, finish},
        .owner = projector,
        .easel = &projector->quick_easel,
        .take = take,
        .source = source,
        .exposure_changes = projector->exposure_changes,
        .order = {.input = bn_take_lend(take),
                  .display = bn_message_clone(spec->display),
                  .gather = *spec->display->gather,
                  .width = take->spec->sampling->width,
                  .height = take->spec->sampling->height,
                  .quality = last ? FINISHED_QUALITY : CLEARING_QUALITY,
                  .with_small = projector->slow_viewers && !last,
                  .fade = source.epoch == projector->ordered.epoch &&
                          source.rendered_height > projector->ordered.rendered_height,
                  .exposure_share = last ? 1 : RESTING_EXPOSURE_SHARE,
                  .exposure = projector->exposure},
    };
    projector->ordered = source;
    return s;
}

static void submit(bn_projector *projector, bn_showing *s) {
    bool denoised = s->order.gather.mode == BN__GATHER__MODE__OIDN;
    if (denoised) s->easel = &projector->slow_easel;
    bn_rig *rig = projector->rig;
    bn_runner_submit(denoised ? rig->slow_scratch : rig->quick_scratch, &s->errand);
}

void bn_projector_show_draft(bn_projector *projector, bn_take *draft, bn_take *history,
                             const Bn__RenderSpec *spec, bool moving) {
    bn_showing *s = prepare(projector, draft, spec, false);
    s->history = history;
    if (history) s->past = bn_take_lend(history);
    /* A draft's sparse samples are no picture without a gather, and it cannot wait for a denoiser.
     */
    if (s->order.gather.mode != BN__GATHER__MODE__EXACT)
        s->order.gather.mode = BN__GATHER__MODE__SMOOTH;
    if (moving && !s->order.gather.has_radius_px &&
        s->order.gather.mode == BN__GATHER__MODE__SMOOTH)
        BN_SET(&s->order.gather, radius_px, MOVING_RADIUS_PX);
    s->moving = moving;
    projector->moving_frames += moving;
    if (moving) {
        s->order.quality = MOVING_QUALITY;
        s->order.exposure_share = MOVING_EXPOSURE_SHARE;
    } else {
        projector->resting = s;
    }
    submit(projector, s);
}

void bn_projector_show_take(bn_projector *projector, bn_take *take, const Bn__RenderSpec *spec,
                            double now_s) {
    if (projector->viewers == 0 || projector->resting || projector->moving_frames > 0 ||
        !bn_take_can_lend(take) || take->samples[BN_HALF_DIRECT] == 0)
        return;
    const bn_frame_source *shown = &projector->shown;
    bool last = bn_take_is_finished(take);
    bool first = shown->epoch != spec->epoch || shown->rendered_height != take->film->height ||
                 (shown->spp == 0 && take->samples[BN_HALF_INDIRECT] > 0);
    bool redisplayed = shown->display_revision != spec->revisions->display;
    bool newer = shown->results != take->results && (last || now_s >= projector->next_frame_s);
    if (!first && !redisplayed && !newer && (!last || shown->last)) return;

    /* A change shows at once, by the smooth gather; the denoiser's frame follows. */
    bool stand_in = spec->display->gather->mode == BN__GATHER__MODE__OIDN && (first || redisplayed);
    bn_showing *s = projector->resting = prepare(projector, take, spec, last && !stand_in);
    if (stand_in) s->order.gather.mode = BN__GATHER__MODE__SMOOTH;
    submit(projector, s);
}

double bn_projector_frames_per_s(const bn_projector *projector, double now_s) {
    double idle_s = now_s - projector->last_sent_s;
    return idle_s > 2 * LONGEST_PAUSE_S ? 0 : projector->recent_frames * exp(-idle_s);
}

static ProtobufCBinaryData data_of(bn_bytes bytes) {
    return (ProtobufCBinaryData){bytes.size, bytes.data};
}

void bn_projector_advance(bn_projector *projector, double now_s) {
    if (projector->next_step == projector->step_count || now_s < projector->next_step_s) return;
    bn_jpegs *step = &projector->steps[projector->next_step++];
    Bn__Frame frame = BN__FRAME__INIT;
    bn_random_bytes(&projector->last_frame, sizeof projector->last_frame);
    BN_SET(&frame, id, projector->last_frame);
    frame.epoch = projector->shown.epoch;
    frame.spp = projector->shown.spp;
    frame.jpeg = data_of(step->jpeg);
    if (step->small_jpeg.size > 0) BN_SET(&frame, small_jpeg, data_of(step->small_jpeg));
    BN_SET(&frame, rendered_width, projector->shown.rendered_width);
    BN_SET(&frame, rendered_height, projector->shown.rendered_height);
    Bn__Update update = BN__UPDATE__INIT;
    update.protocol = BN_PROTOCOL;
    update.news_case = BN__UPDATE__NEWS_FRAME;
    update.frame = &frame;
    bn_socket_send(projector->updates, &update);
    bn_jpegs_free(step);
    projector->recent_frames = bn_projector_frames_per_s(projector, now_s) + 1;
    projector->last_sent_s = now_s;
    projector->next_step_s = now_s + FADE_STEP_S;
}

bool bn_projector_is_done(const bn_projector *projector, const Bn__RenderSpec *spec) {
    const bn_frame_source *shown = &projector->shown;
    return projector->viewers == 0 ||
           (shown->last && shown->epoch == spec->epoch && !projector->resting &&
            shown->display_revision == spec->revisions->display &&
            projector->next_step == projector->step_count);
}
