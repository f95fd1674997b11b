#include "services/direct/schedule/progress.h"

#include <glib.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

static void add_pending(GPtrArray *pending, const bn_job *job) {
    Bn__PendingJob message = BN__PENDING_JOB__INIT;
    message.x = job->tile.x;
    message.y = job->tile.y;
    message.width = job->tile.width;
    message.height = job->tile.height;
    message.first_sample = job->first_sample;
    message.samples = job->samples;
    g_ptr_array_add(pending, g_memdup2(&message, sizeof message));
}

static GPtrArray *list_pending(const bn_scheduler *scheduler, const bn_pass_queue *queue,
                               uint32_t index) {
    GPtrArray *pending = g_ptr_array_new_with_free_func(g_free);
    const bn_pass_series *series = &queue->series[index];
    for (size_t i = 0; i < series->returned_count; i++)
        add_pending(pending, &series->returned[i].job);
    g_autoptr(GHashTable) tasks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < scheduler->executor_count * BN_LEASES_PER_WORKER; i++) {
        bn_lease *lease =
            &scheduler->executors[i / BN_LEASES_PER_WORKER]->leases[i % BN_LEASES_PER_WORKER];
        if (lease->queue == queue && lease->queued.series == index &&
            g_hash_table_add(tasks, &lease->task))
            add_pending(pending, &lease->queued.job);
    }
    return pending;
}

Bn__Checkpoint *bn_progress_of(const bn_scheduler *scheduler, const bn_pass_queue *queue) {
    Bn__SeriesProgress all[BN_HALF_COUNT], *listed[BN_HALF_COUNT];
    GPtrArray *pending[BN_HALF_COUNT];
    Bn__Checkpoint checkpoint = BN__CHECKPOINT__INIT;
    checkpoint.series = listed;
    checkpoint.n_series = bn_pass_plan_series(&queue->plan);
    for (uint32_t i = 0; i < checkpoint.n_series; i++) {
        const bn_pass_series *series = &queue->series[i];
        Bn__SeriesProgress *out = listed[i] = &all[i];
        bn__series_progress__init(out);
        out->finished = bn_pass_queue_samples(queue, i);
        out->begun = series->begun;
        out->depth = series->depth;
        out->x = series->x;
        out->y = series->y;
        out->done_paths = series->done_paths;
        pending[i] = list_pending(scheduler, queue, i);
        out->pending = (Bn__PendingJob **)pending[i]->pdata;
        out->n_pending = pending[i]->len;
    }
    Bn__Checkpoint *owned = bn_message_clone(&checkpoint);
    for (size_t i = 0; i < checkpoint.n_series; i++) g_ptr_array_unref(pending[i]);
    return owned;
}

static bool is_within(uint64_t first, uint64_t count, uint64_t low, uint64_t end) {
    return first >= low && count > 0 && first + count <= end;
}

bool bn_progress_fits(const Bn__Checkpoint *checkpoint, const bn_pass_plan *plan) {
    bool fits = checkpoint->n_series == bn_pass_plan_series(plan);
    for (size_t i = 0; fits && i < checkpoint->n_series; i++) {
        const Bn__SeriesProgress *series = checkpoint->series[i];
        fits = series->finished <= series->begun && series->begun <= BN_MAX_SAMPLES &&
               series->depth <= series->begun && series->x < plan->width &&
               series->y <= plan->height && (series->depth > 0 || series->y == plan->height);
        for (size_t k = 0; fits && k < series->n_pending; k++) {
            const Bn__PendingJob *job = series->pending[k];
            fits = is_within(job->x, job->width, 0, plan->width) &&
                   is_within(job->y, job->height, plan->top, plan->top + plan->height) &&
                   is_within(job->first_sample, job->samples, 0, series->begun);
        }
    }
    return fits;
}

/* The passes that were finished become one, and those that were not another. */
void bn_progress_resume(bn_pass_queue *queue, const Bn__Checkpoint *checkpoint) {
    for (uint32_t i = 0; i < checkpoint->n_series; i++) {
        const Bn__SeriesProgress *saved = checkpoint->series[i];
        bn_pass_series *series = &queue->series[i];
        uint32_t outstanding = (uint32_t)saved->n_pending + (saved->y < queue->plan.height);
        series->passes = bn_reserve(series->passes, &series->pass_capacity, 2, sizeof(bn_pass));
        series->passes[0] = (bn_pass){.end = saved->finished};
        series->passes[1] = (bn_pass){.end = saved->begun, .outstanding = outstanding};
        series->pass_count = 2;
        series->finished_passes = outstanding > 0 ? 1 : 2;
        series->begun = saved->begun;
        series->depth = saved->depth;
        series->x = saved->x;
        series->y = saved->y;
        series->done_paths = saved->done_paths;
        for (size_t k = 0; k < saved->n_pending; k++) {
            const Bn__PendingJob *job = saved->pending[k];
            bn_tile tile = {job->x, job->y, job->width, job->height};
            bn_queued_job queued = {
                bn_pass_queue_job(queue, i, tile, job->first_sample, job->samples), i, 1};
            bn_pass_queue_give_back(queue, &queued);
        }
    }
}
