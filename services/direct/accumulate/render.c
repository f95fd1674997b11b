#include "services/direct/accumulate/render.h"

#include <stdlib.h>
#include <string.h>

#include "services/direct/accumulate/clean_check.h"
#include "services/direct/accumulate/scratch.h"
#include "services/direct/schedule/progress.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

/* Checkpoints come as often as writes this many bytes a second, within these limits. */
static const double CHECKPOINT_BYTES_PER_S = 10e6, SHORTEST_INTERVAL_S = 1, LONGEST_INTERVAL_S = 20;

typedef struct {
    bn_async_call async;
    bn_render *render;
    bn_accumulation *band;
    uint32_t index;
    Bn__Goal goal;
    Bn__Checkpoint *checkpoint;
    int fd;
    bn_error problem;
} disk_call;

bn_render *bn_render_create(bn_direct_context *context, const Bn__RenderSpec *spec,
                            bn_cached_scene *scene, bn_share *share, uint32_t band_rows) {
    bn_render *render = bn_alloc(1, sizeof *render);
    *render = (bn_render){
        .references = 1,
        .context = context,
        .spec = bn_message_clone(spec),
        .scene = scene,
        .prepared = bn_prepared_scene_retain(scene->prepared),
        .share = share,
        .files = {.folder = bn_scratch_checkpoint_folder(context, spec), .band_rows = band_rows},
        .band_count = (spec->sampling->height + band_rows - 1) / band_rows,
        .goal = *spec->goal};
    scene->users++;
    render->has_checkpoints = render->files.folder != NULL;
    if (!render->has_checkpoints && render->band_count > 1)
        render->files.folder = bn_scratch_bands_folder(context);
    if (render->files.folder) render->files.picture = bn_spec_samples_id(spec);
    return render;
}

bn_render *bn_render_retain(bn_render *render) {
    render->references++;
    return render;
}

void bn_render_release(bn_render *render) {
    if (--render->references > 0) return;
    if (render->files.folder && !render->has_checkpoints)
        bn_scratch_remove(render->context, render->files.folder);
    else
        free(render->files.folder);
    bn_prepared_scene_release(render->prepared);
    bn_message_free(render->spec);
    free(render);
}

static void close_band(bn_render *render) {
    bn_accumulation_release(bn_accumulation_close(render->band, &render->context->scheduler));
    render->band = NULL;
}

void bn_render_close(bn_render *render) {
    if (!render) return;
    close_band(render);
    bn_scene_release(render->scene);
    render->scene = NULL;
    bn_render_release(render);
}

/* The middle goes first, since it may decide the samples of all. */
static uint32_t band_index(const bn_render *render) {
    return (render->band_count / 2 + render->bands_done) % render->band_count;
}

static disk_call *make_call(bn_render *render, bn_async_call async) {
    disk_call *call = bn_alloc(1, sizeof *call);
    *call = (disk_call){.async = {async.run, async.finish},
                        .render = bn_render_retain(render),
                        .band = render->band,
                        .index = band_index(render),
                        .goal = render->goal,
                        .fd = -1};
    return call;
}

static void end_call(disk_call *call) {
    bn_render_release(call->render);
    bn_message_free(call->checkpoint);
    free(call);
}

static void note_band_done(bn_render *render, uint32_t samples) {
    if (render->bands_done++ == 0) render->agreed_samples = samples;
    close_band(render);
}

static bool is_same_goal(const Bn__Goal *a, const Bn__Goal *b) {
    return a->samples == b->samples && a->seconds == b->seconds && a->noise == b->noise &&
           a->clean == b->clean;
}

static bool needs_no_more(const disk_call *call) {
    const Bn__Goal *reached = call->checkpoint->reached;
    return call->render->band_count > 1 && reached && is_same_goal(reached, &call->goal);
}

static void run_restoring(bn_async_call *async, bn_pool *pool) {
    disk_call *call = (disk_call *)async;
    const bn_film_files *files = &call->render->files;
    bn_accumulation *band = call->band;
    call->checkpoint = bn_film_files_checkpoint(files, call->index, band->film);
    if (!call->checkpoint) return;
    bool fits = bn_progress_fits(call->checkpoint, &band->queue.plan);
    if (fits && needs_no_more(call)) return;
    if (fits && bn_film_files_read(files, band->queue.plan.top, band->film, &call->problem)) {
        bn_accumulation_measure_noise(band);
        bn_clean_check_resume(band, call->checkpoint);
        return;
    }
    memset(band->film->sums[0], 0, bn_film_floats(band->film) * sizeof(float));
    bn_message_free(g_steal_pointer(&call->checkpoint));
}

static void end_restoring(bn_async_call *async) {
    disk_call *call = (disk_call *)async;
    bn_render *render = call->render;
    const Bn__Checkpoint *checkpoint = call->checkpoint;
    render->restoring = false;
    if (checkpoint && render->band) {
        render->saved_at_render_s = render->render_s = fmax(render->render_s, checkpoint->render_s);
        if (needs_no_more(call))
            note_band_done(render, checkpoint->series[checkpoint->n_series - 1]->finished);
        else
            bn_progress_resume(&render->band->queue, checkpoint);
    }
    bn_accumulation_release(call->band);
    end_call(call);
}

static void begin_band(bn_render *render, double now_s) {
    bn_pass_plan plan = bn_plan_for(&render->context->config, render->spec, false);
    uint32_t height = plan.height;
    plan.top = band_index(render) * render->files.band_rows;
    plan.height = MIN(render->files.band_rows, height - plan.top);
    plan.rows_below = height - plan.top - plan.height;
    render->band = bn_accumulation_create(render->spec, render->scene, plan, render->share, now_s);
    if (!render->files.folder) return;
    render->restoring = true;
    bn_accumulation_retain(render->band);
    disk_call *call = make_call(render, (bn_async_call){run_restoring, end_restoring});
    bn_direct_submit(render->context, BN_RUN_DISK, &call->async);
}

static void run_committing(bn_async_call *async, bn_pool *pool) {
    disk_call *call = (disk_call *)async;
    bn_film_files_commit(&call->render->files, call->index, call->fd, &call->problem);
}

/* A finished band exists nowhere else, while a lost checkpoint only risks some work. */
static void end_saving(bn_async_call *async) {
    disk_call *call = (disk_call *)async;
    bn_render *render = call->render;
    render->saving = false;
    if (call->problem.text[0] && call->checkpoint->reached) {
        render->problem = call->problem;
        bn_error_prefix(
            &render->problem,
            "the picture is too large for memory, and its bands cannot be kept on disk");
    } else if (call->problem.text[0] && render->scene && !render->warned) {
        bn_log("a still goes on without checkpoints: %s", call->problem.text);
        render->warned = true;
    }
    end_call(call);
}

static void run_writing(bn_async_call *async, bn_pool *pool) {
    disk_call *call = (disk_call *)async;
    call->fd = bn_film_files_write(&call->render->files, call->index, call->checkpoint,
                                   call->band->film, &call->problem);
}

static void end_writing(bn_async_call *async) {
    disk_call *call = (disk_call *)async;
    bn_accumulation_return(call->band);
    if (call->fd < 0 || call->render->context->stopping) {
        end_saving(async);
        return;
    }
    async->run = run_committing;
    async->finish = end_saving;
    bn_direct_submit(call->render->context, BN_RUN_DISK, async);
}

static void save_band(bn_render *render, bool finished) {
    disk_call *call = make_call(render, (bn_async_call){run_writing, end_writing});
    call->checkpoint = bn_progress_of(&render->context->scheduler, &render->band->queue);
    BN_SET(call->checkpoint, render_s, render->render_s);
    bn_clean_check_save(render->band, call->checkpoint);
    if (finished) call->checkpoint->reached = bn_message_clone(&render->goal);
    bn_accumulation_lend(render->band);
    render->saving = true;
    render->saved_at_render_s = render->render_s;
    bn_direct_submit(render->context, BN_RUN_DISK, &call->async);
}

static bool is_checkpoint_due(const bn_render *render) {
    double bytes = (double)bn_film_floats(render->band->film) * sizeof(float);
    double interval_s =
        CLAMP(bytes / CHECKPOINT_BYTES_PER_S, SHORTEST_INTERVAL_S, LONGEST_INTERVAL_S);
    return render->has_checkpoints && render->render_s >= render->saved_at_render_s + interval_s;
}

static void set_band_target(bn_render *render, bn_effort effort, double now_s) {
    Bn__Goal goal = render->goal;
    if (render->bands_done > 0 && (goal.seconds > 0 || goal.noise > 0)) {
        goal.samples = render->agreed_samples;
        goal.seconds = goal.noise = 0;
    }
    double its_part = (double)render->band->film->height / render->spec->sampling->height;
    effort.goal = &goal;
    effort.deadline_s =
        goal.seconds > 0 ? now_s + its_part * goal.seconds - render->render_s : INFINITY;
    bn_accumulation_set_target(render->band, effort);
    bn_clean_check_if_due(render->band, render->context, goal.samples);
}

void bn_render_advance(bn_render *render, bn_effort effort, double elapsed_s, double now_s) {
    if (render->restoring || render->problem.text[0]) return;
    if (!bn_render_is_finished(render)) render->render_s += elapsed_s;
    if (render->band_count > 1 && !is_same_goal(&render->goal, effort.goal)) {
        close_band(render);
        render->bands_done = 0;
    }
    render->goal = *effort.goal;
    if (!render->band && render->bands_done < render->band_count) begin_band(render, now_s);
    if (!bn_render_open_band(render)) return;

    set_band_target(render, effort, now_s);
    if (render->saving || !bn_accumulation_can_lend(render->band)) return;
    if (!bn_accumulation_is_finished(render->band)) {
        if (is_checkpoint_due(render)) save_band(render, false);
    } else if (render->band_count > 1) {
        save_band(render, true);
        note_band_done(render, render->band->samples[BN_HALF_INDIRECT]);
    }
}

bool bn_render_is_finished(const bn_render *render) {
    if (render->band_count > 1)
        return render->bands_done == render->band_count && !render->saving &&
               !render->problem.text[0];
    return bn_render_whole(render) && bn_accumulation_is_finished(render->band);
}

uint32_t bn_render_samples(const bn_render *render, bn_half half) {
    if (render->bands_done == render->band_count) return render->agreed_samples;
    return bn_render_whole(render) ? render->band->samples[half] : 0;
}

double bn_render_progress(const bn_render *render) {
    if (bn_render_is_finished(render)) return 1;
    const bn_accumulation *band = bn_render_open_band(render);
    double progress =
        (render->bands_done + (band ? bn_accumulation_progress(band, &render->goal) : 0)) /
        render->band_count;
    if (render->goal.seconds > 0)
        progress = fmax(progress, render->render_s / render->goal.seconds);
    return fmin(progress, 1);
}
