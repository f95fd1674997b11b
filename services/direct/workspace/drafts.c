#include "services/direct/workspace/drafts.h"

static const double PATIENCE_S = 0.15; /* For workers, once a draft has its direct light. */

static void begin(bn_drafts *drafts, const Bn__RenderSpec *spec, bn_cached_scene *scene,
                  bn_pass_plan plan, double now_s) {
    drafts->draft = bn_accumulation_create(spec, scene, plan, drafts->share, now_s);
    drafts->deadline_s = INFINITY;
}

static bool has_history_for(const bn_drafts *drafts, const Bn__RenderSpec *spec,
                            const bn_prepared_scene *prepared) {
    const bn_accumulation *history = drafts->history;
    return history && history->prepared == prepared &&
           history->spec->sampling->bounces == spec->sampling->bounces &&
           history->spec->sampling->meter == spec->sampling->meter;
}

void bn_drafts_begin_if_due(bn_drafts *drafts, bn_frame_streamer *streamer,
                            const Bn__RenderSpec *spec, bn_cached_scene *scene, double now_s) {
    if (spec->epoch == drafts->drafted_epoch || drafts->draft || streamer->moving_frames > 1)
        return;
    bn_pass_plan plan = bn_plan_for(&drafts->context->config, spec, true);
    /* Linear frames are sent as they were traced. */
    bool blended = has_history_for(drafts, spec, scene->prepared) && !streamer->audience.linear;
    bn_motion_plan(&streamer->motion, spec->sampling, blended, &plan);
    begin(drafts, spec, scene, plan, now_s);
    drafts->drafted_epoch = spec->epoch;
}

void bn_drafts_bridge(bn_drafts *drafts, bn_frame_streamer *streamer, const Bn__RenderSpec *spec,
                      bn_cached_scene *scene, double now_s) {
    bn_pass_plan plan = bn_plan_for(&drafts->context->config, spec, true);
    if (bn_motion_plan_bridge(&streamer->motion, spec->sampling, &plan))
        begin(drafts, spec, scene, plan, now_s);
}

static bn_accumulation *close_draft(bn_drafts *drafts) {
    return bn_accumulation_close(g_steal_pointer(&drafts->draft), &drafts->context->scheduler);
}

/* Under strict roles it is shown without indirect light rather than freeze the camera. */
void bn_drafts_end_if_due(bn_drafts *drafts, bn_frame_streamer *streamer,
                          const Bn__RenderSpec *newest, double now_s) {
    bn_accumulation *draft = drafts->draft;
    if (!draft || !bn_accumulation_can_lend(draft) || draft->samples[BN_HALF_DIRECT] == 0) return;
    const bn_workforce *workforce = &draft->scene->workforce;
    double patience_s = workforce->ready + workforce->loading > 0 ? PATIENCE_S : 0;
    drafts->deadline_s = fmin(drafts->deadline_s, now_s + patience_s);
    if (!bn_accumulation_is_finished(draft) && now_s < drafts->deadline_s) return;
    bool carries = has_history_for(drafts, draft->spec, draft->prepared);
    bn_frame_streamer_show_draft(streamer, draft, carries ? drafts->history : NULL, newest,
                                 drafts->moving);
    bn_drafts_set_history(drafts, close_draft(drafts));
}

void bn_drafts_cancel(bn_drafts *drafts) { bn_accumulation_release(close_draft(drafts)); }

void bn_drafts_set_history(bn_drafts *drafts, bn_accumulation *shown) {
    bn_accumulation_release(drafts->history);
    drafts->history = shown;
}
