#include "services/direct/stream/frame_streamer.h"

#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"
#include "shared/film/history.h"
#include "shared/wire/socket.h"

enum { MOVING_QUALITY = 75, CLEARING_QUALITY = 85, FINISHED_QUALITY = 94 };

/* Of the last picture's, in a draft. More would be cleaner, but smear as they are resampled. */
static const float CARRIED_SAMPLES = 12;
static const float MOVING_EXPOSURE_SHARE = 0.25f, RESTING_EXPOSURE_SHARE = 0.6f;
static const double FADE_STEP_S = 0.05;
/* At rest, a workspace's frames take at most one part in this many of the time, and all
 * workspaces' together two... */
static const double FRAME_COST_RATIO = 6;
/* ...and come more rarely as the picture ages and changes less. */
static const double AGE_RATIO = 6, SHORTEST_PAUSE_S = 0.1, LONGEST_PAUSE_S = 2;

struct bn_frame_call {
    bn_async_call async;
    bn_frame_streamer *owner;
    bn_runner_role runner;
    bn_frame_buffers *buffers;
    bn_accumulation *accumulation, *history;
    bn_filter_input past;
    bn_frame_source source;
    uint64_t exposure_changes;
    bool moving, made;
    bn_frame_order order;
    bn_error problem;
    double cost_s;
};

static void drop_steps(bn_frame_streamer *streamer) {
    for (size_t i = 0; i < BN_FADE_STEPS; i++) bn_jpegs_free(&streamer->steps[i]);
    streamer->next_step = streamer->step_count = 0;
}

bn_frame_streamer *bn_frame_streamer_open(bn_direct_context *context, const char *workspace,
                                          bn_audience audience) {
    bn_frame_streamer *streamer = bn_alloc(1, sizeof *streamer);
    *streamer = (bn_frame_streamer){
        .context = context, .workspace = bn_strdup(workspace), .audience = audience};
    return streamer;
}

static void free_if_unused(bn_frame_streamer *streamer) {
    if (!streamer->closed || streamer->calls.length > 0) return;
    drop_steps(streamer);
    bn_frame_buffers_free(&streamer->quick_buffers);
    bn_frame_buffers_free(&streamer->slow_buffers);
    free(streamer->workspace);
    free(streamer);
}

void bn_frame_streamer_close(bn_frame_streamer *streamer) {
    if (!streamer) return;
    for (GList *link = streamer->calls.head; link; link = link->next)
        atomic_store(&((bn_frame_call *)link->data)->async.cancel, true);
    streamer->closed = true;
    free_if_unused(streamer);
}

/* The first viewer may be of a new gateway, which has no frame to start it with. */
void bn_frame_streamer_set_audience(bn_frame_streamer *streamer, bn_audience audience,
                                    bool missed_frame) {
    const bn_audience *was = &streamer->audience;
    if (missed_frame || (was->viewers == 0 && audience.viewers > 0) ||
        (audience.linear && !was->linear))
        streamer->shown.display_revision = streamer->last_frame = 0;
    streamer->audience = audience;
}

void bn_frame_streamer_follow_spec(bn_frame_streamer *streamer, const Bn__RenderSpec *before,
                                   const Bn__RenderSpec *spec) {
    if (before && (before->revisions->lighting != spec->revisions->lighting ||
                   before->revisions->geometry != spec->revisions->geometry)) {
        streamer->exposure.known = false; /* Another light is exposed for at once. */
        streamer->exposure_changes++;
    }
    /* A quick frame is left to end while a slider is dragged, or none might ever be shown. */
    bn_frame_call *resting = streamer->resting;
    if (!resting ||
        (resting->source.epoch == spec->epoch && resting->buffers == &streamer->quick_buffers))
        return;
    atomic_store(&resting->async.cancel, true);
    streamer->resting = NULL;
}

static void make(bn_async_call *async, bn_pool *pool) {
    bn_frame_call *s = (bn_frame_call *)async;
    double start_s = bn_now_s();
    bn_filter_scratch **scratch = &s->owner->context->scratch[s->runner];
    s->order.scratch = *scratch = *scratch ?: bn_filter_scratch_create();
    if (s->history)
        bn_history_reproject(pool, s->past.film, s->past.guides, CARRIED_SAMPLES,
                             s->accumulation->film, s->accumulation->guides);
    s->made = bn_frame_make(&s->order, s->buffers, pool, &async->cancel, &s->problem);
    s->cost_s = bn_now_s() - start_s;
}

static void adopt(bn_frame_streamer *streamer, bn_frame_call *s, double now_s) {
    if (s->exposure_changes == streamer->exposure_changes) streamer->exposure = s->order.exposure;
    streamer->look = s->order.exposure.look;
    if (!s->accumulation->queue.plan.draft || !streamer->gather.has_mode)
        streamer->gather = s->order.gather;
    streamer->legend = s->order.legend;
    streamer->frame_s = s->cost_s;
    drop_steps(streamer);
    for (; streamer->step_count < s->order.step_count; streamer->step_count++) {
        streamer->steps[streamer->step_count] = s->order.steps[streamer->step_count];
        s->order.steps[streamer->step_count] = (bn_jpegs){0};
    }
    streamer->next_step_s = now_s;
    bn_frame_streamer_advance(streamer, now_s);
}

static void finish(bn_async_call *async) {
    bn_frame_call *s = (bn_frame_call *)async;
    bn_frame_streamer *streamer = s->owner;
    double now_s = bn_now_s(), age_s = now_s - s->accumulation->started_s;
    if (streamer->resting == s) streamer->resting = NULL;
    streamer->moving_frames -= s->moving;
    if (!atomic_load(&async->cancel)) {
        streamer->shown = s->source;
        streamer->problem = s->made ? (bn_error){0} : s->problem;
        streamer->next_frame_s =
            now_s + fmax(FRAME_COST_RATIO * s->cost_s * fmax(streamer->context->clearing / 2.0, 1),
                         fmin(fmax(age_s / AGE_RATIO, SHORTEST_PAUSE_S), LONGEST_PAUSE_S));
        if (s->made) adopt(streamer, s, now_s);
        if (s->moving) bn_motion_learn(&streamer->motion, age_s);
    }
    for (size_t i = 0; i < BN_FADE_STEPS; i++) bn_jpegs_free(&s->order.steps[i]);
    bn_accumulation_return(s->accumulation);
    if (s->history) bn_accumulation_return(s->history);
    bn_message_free(s->order.display);
    streamer->context->resting_frames -= s->runner == BN_RUN_RESTING_FRAMES;
    g_queue_remove(&streamer->calls, s);
    free(s);
    free_if_unused(streamer);
}

static bn_frame_call *prepare(bn_frame_streamer *streamer, bn_accumulation *accumulation,
                              const Bn__RenderSpec *spec, bool last) {
    bn_frame_source source = {
        accumulation->spec->epoch,
        spec->revisions->display,
        accumulation->results,
        accumulation->queue.plan.draft ? 0 : accumulation->samples[BN_HALF_INDIRECT],
        accumulation->film->width,
        accumulation->film->height,
        spec->display->pass,
        last};
    bn_frame_call *s = bn_alloc(1, sizeof *s);
    *s = (bn_frame_call){
        .async = {make, finish},
        .owner = streamer,
        .buffers = &streamer->quick_buffers,
        .accumulation = accumulation,
        .source = source,
        .exposure_changes = streamer->exposure_changes,
        .order = {.input = bn_accumulation_lend(accumulation),
                  .display = bn_message_clone(spec->display),
                  .gather = *spec->display->gather,
                  .camera = bn_camera_for(accumulation->spec, accumulation->prepared,
                                          accumulation->spec->sampling->width,
                                          accumulation->spec->sampling->height),
                  .jitter = accumulation->queue.plan.jitter,
                  .quality = last ? FINISHED_QUALITY : CLEARING_QUALITY,
                  .with_small = streamer->audience.slow && !last,
                  .with_linear = streamer->audience.linear,
                  .fade = source.epoch == streamer->ordered.epoch &&
                          source.rendered_height > streamer->ordered.rendered_height,
                  .exposure_share = last ? 1 : RESTING_EXPOSURE_SHARE,
                  .exposure = streamer->exposure},
    };
    streamer->ordered = source;
    return s;
}

/* Calls that share buffers must share a runner. */
static bn_runner_role choose_runner(const bn_frame_streamer *streamer, const bn_frame_call *s) {
    if (s->buffers == &streamer->slow_buffers) return BN_RUN_IMAGES;
    for (const GList *link = streamer->calls.head; link; link = link->next) {
        const bn_frame_call *earlier = link->data;
        if (earlier->buffers == s->buffers) return earlier->runner;
    }
    return s->accumulation->queue.plan.draft ? BN_RUN_DRAFT_FRAMES : BN_RUN_RESTING_FRAMES;
}

static void submit(bn_frame_streamer *streamer, bn_frame_call *s) {
    if (s->order.gather.mode == BN__GATHER__MODE__OIDN) s->buffers = &streamer->slow_buffers;
    s->runner = choose_runner(streamer, s);
    streamer->context->resting_frames += s->runner == BN_RUN_RESTING_FRAMES;
    g_queue_push_tail(&streamer->calls, s);
    bn_direct_submit(streamer->context, s->runner, &s->async);
}

void bn_frame_streamer_show_draft(bn_frame_streamer *streamer, bn_accumulation *draft,
                                  bn_accumulation *history, const Bn__RenderSpec *spec,
                                  bool moving) {
    bn_frame_call *s = prepare(streamer, draft, spec, false);
    s->history = history;
    s->order.continues = history;
    if (history) s->past = bn_accumulation_lend(history);
    /* A draft's sparse samples are no picture without a gather, and it cannot wait for a denoiser.
     */
    if (s->order.gather.mode != BN__GATHER__MODE__EXACT)
        s->order.gather.mode = BN__GATHER__MODE__SMOOTH;
    s->moving = moving;
    streamer->moving_frames += moving;
    if (moving) {
        s->order.quality = MOVING_QUALITY;
        s->order.exposure_share = MOVING_EXPOSURE_SHARE;
    } else {
        streamer->resting = s;
    }
    submit(streamer, s);
}

void bn_frame_streamer_show_accumulation(bn_frame_streamer *streamer, bn_accumulation *accumulation,
                                         const Bn__RenderSpec *spec, double now_s) {
    /* One at a time, so that a frame that is cancelled never waits in a queue. */
    if (streamer->context->resting_frames > 0 || streamer->resting || streamer->moving_frames > 0 ||
        !bn_accumulation_can_lend(accumulation) || accumulation->samples[BN_HALF_DIRECT] == 0)
        return;
    const bn_frame_source *shown = &streamer->shown;
    bool last = bn_accumulation_is_finished(accumulation);
    bool watched = streamer->audience.viewers > 0;
    if (!watched && !last) return;
    bool first = shown->epoch != spec->epoch ||
                 shown->rendered_height != accumulation->film->height ||
                 (shown->spp == 0 && accumulation->samples[BN_HALF_INDIRECT] > 0);
    bool redisplayed = shown->display_revision != spec->revisions->display;
    bool newer =
        shown->results != accumulation->results && (last || now_s >= streamer->next_frame_s);
    if (!first && !redisplayed && !newer && (!last || shown->last)) return;

    /* A change shows at once, by the smooth gather; the denoiser's frame follows. */
    bool stand_in =
        spec->display->gather->mode == BN__GATHER__MODE__OIDN && (first || redisplayed || !watched);
    bn_frame_call *s = streamer->resting =
        prepare(streamer, accumulation, spec, last && (!stand_in || !watched));
    if (stand_in) s->order.gather.mode = BN__GATHER__MODE__SMOOTH;
    submit(streamer, s);
}

double bn_frame_streamer_frames_per_s(const bn_frame_streamer *streamer, double now_s) {
    double idle_s = now_s - streamer->last_sent_s;
    return idle_s > 2 * LONGEST_PAUSE_S ? 0 : streamer->recent_frames * exp(-idle_s);
}

static ProtobufCBinaryData data_of(bn_bytes bytes) {
    return (ProtobufCBinaryData){bytes.size, bytes.data};
}

void bn_frame_streamer_advance(bn_frame_streamer *streamer, double now_s) {
    if (streamer->next_step == streamer->step_count || now_s < streamer->next_step_s) return;
    bn_jpegs *step = &streamer->steps[streamer->next_step++];
    Bn__Frame frame = BN__FRAME__INIT;
    bn_random_bytes(&streamer->last_frame, sizeof streamer->last_frame);
    BN_SET(&frame, id, streamer->last_frame);
    frame.workspace = streamer->workspace;
    BN_SET(&frame, pass, streamer->shown.pass);
    frame.epoch = streamer->shown.epoch;
    frame.spp = streamer->shown.spp;
    frame.jpeg = data_of(step->jpeg);
    if (step->small_jpeg.size > 0) BN_SET(&frame, small_jpeg, data_of(step->small_jpeg));
    if (step->linear.size > 0) BN_SET(&frame, linear, data_of(step->linear));
    BN_SET(&frame, rendered_width, streamer->shown.rendered_width);
    BN_SET(&frame, rendered_height, streamer->shown.rendered_height);
    Bn__Update update = BN__UPDATE__INIT;
    update.protocol = BN_PROTOCOL;
    update.news_case = BN__UPDATE__NEWS_FRAME;
    update.frame = &frame;
    bn_socket_send(streamer->context->updates, &update);
    bn_jpegs_free(step);
    streamer->recent_frames = bn_frame_streamer_frames_per_s(streamer, now_s) + 1;
    streamer->last_sent_s = now_s;
    streamer->next_step_s = now_s + FADE_STEP_S;
}

bool bn_frame_streamer_is_done(const bn_frame_streamer *streamer, const Bn__RenderSpec *spec) {
    const bn_frame_source *shown = &streamer->shown;
    return (shown->last && shown->epoch == spec->epoch && !streamer->resting &&
            shown->display_revision == spec->revisions->display &&
            streamer->next_step == streamer->step_count);
}
