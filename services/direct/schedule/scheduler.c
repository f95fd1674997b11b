#include "services/direct/schedule/scheduler.h"

#include <stdlib.h>

#include "shared/base/memory.h"

static const double GUESSED_RATE = 5e5; /* Of a thread, until it is measured. */
static const double TRIAL_SHARE =
    0.125; /* Of a job, for an executor whose speed is only a guess. */
static const double SLOWEST_RATE = 100, FASTEST_RATE = 1e10;
static const double RATE_MEMORY_S = 0.2, LONGEST_DELAY_S = 1;
/* A lease is late after so many times its expected length, and so many seconds more. */
typedef struct {
    double lengths, more_s;
} patience;
static const patience WHEN_IDLE = {1.5, 0.02}, WHEN_BUSY = {4, 0.5}, UNTIL_LOST = {10, 8};

#define FOR_EACH_LEASE(lease, scheduler)                                                           \
    for (size_t executor_index = 0; executor_index < (scheduler)->executor_count;                  \
         executor_index++)                                                                         \
        for (bn_lease * (lease) = (scheduler)->executors[executor_index]->leases;                  \
             (lease) < (scheduler)->executors[executor_index]->leases + BN_LEASES_PER_WORKER;      \
             (lease)++)

void bn_scheduler_free(bn_scheduler *scheduler) { free(scheduler->executors); }

void bn_scheduler_join(bn_scheduler *scheduler, bn_executor *executor, bool is_worker,
                       uint32_t threads) {
    *executor = (bn_executor){.is_worker = is_worker,
                              .rates = {threads * GUESSED_RATE, threads * GUESSED_RATE}};
    scheduler->executors = bn_reserve(scheduler->executors, &scheduler->executor_capacity,
                                      scheduler->executor_count + 1, sizeof(bn_executor *));
    scheduler->executors[scheduler->executor_count++] = executor;
}

void bn_scheduler_leave(bn_scheduler *scheduler, bn_executor *executor) {
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        bn_scheduler_give_back(scheduler, &executor->leases[i]);
    size_t at = 0;
    while (scheduler->executors[at] != executor) at++;
    scheduler->executors[at] = scheduler->executors[--scheduler->executor_count];
}

bn_lease *bn_executor_find(bn_executor *executor, uint64_t id) {
    for (size_t i = 0; id && i < BN_LEASES_PER_WORKER; i++)
        if (executor->leases[i].id == id) return &executor->leases[i];
    return NULL;
}

uint32_t bn_executor_load(const bn_executor *executor) {
    uint32_t load = 0;
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++) load += executor->leases[i].id != 0;
    return load;
}

static bn_pace pace_for(const bn_scheduler *scheduler, const bn_executor *taker,
                        const bn_pass_queue *queue) {
    bool draft = queue->plan.draft;
    uint32_t series = bn_pass_queue_series_for(queue, taker->is_worker);
    bn_pace pace = {.taker =
                        taker->rates[draft] * (taker->measured_s[draft] > 0 ? 1 : TRIAL_SHARE)};
    for (size_t i = 0; i < scheduler->executor_count; i++) {
        const bn_executor *executor = scheduler->executors[i];
        if ((executor->unavailable && executor != taker) ||
            bn_pass_queue_series_for(queue, executor->is_worker) != series)
            continue;
        pace.all += executor->rates[draft];
        if (executor->is_worker) pace.workers += executor->rates[draft];
    }
    return pace;
}

/* When the job would be back from the executor, after what it holds already. */
static double due_from(const bn_executor *executor, const bn_queued_job *queued, bool draft,
                       double now_s) {
    double start_s = now_s + executor->delay_s;
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        if (executor->leases[i].queue) start_s = fmax(start_s, executor->leases[i].due_s);
    return start_s + (double)bn_job_paths(&queued->job) / executor->rates[draft];
}

static bool is_late(const bn_lease *lease, patience p, double now_s) {
    return now_s > lease->dealt_s + p.lengths * (lease->due_s - lease->dealt_s) + p.more_s;
}

static bool holds_task(const bn_executor *executor, uint64_t task) {
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        if (executor->leases[i].task == task) return true;
    return false;
}

/* Another executor's lease that this one should trace too. */
static bn_lease *find_laggard(const bn_scheduler *scheduler, const bn_executor *executor,
                              const bn_pass_queue *queue, bool idle, double now_s) {
    uint32_t series = bn_pass_queue_series_for(queue, executor->is_worker);
    FOR_EACH_LEASE(lease, scheduler) {
        if (lease->queue != queue || lease->copied || lease->queued.series != series ||
            holds_task(executor, lease->task))
            continue;
        if (is_late(lease, idle ? WHEN_IDLE : WHEN_BUSY, now_s)) return lease;
        double here_s =
            idle ? due_from(executor, &lease->queued, lease->draft, now_s) - now_s : INFINITY;
        if (2 * here_s + WHEN_IDLE.more_s < lease->due_s - now_s) return lease;
    }
    return NULL;
}

const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_executor *executor,
                                  bn_pass_queue *queue, uint64_t id, double now_s) {
    uint32_t load = bn_executor_load(executor),
             series = bn_pass_queue_series_for(queue, executor->is_worker);
    if (load == BN_LEASES_PER_WORKER || bn_pass_queue_is_complete(queue)) return NULL;
    bn_lease lease = {.id = id, .queue = queue, .draft = queue->plan.draft, .dealt_s = now_s};
    bn_lease *laggard = find_laggard(scheduler, executor, queue, false, now_s);
    if (!laggard && !bn_pass_queue_take(queue, series, pace_for(scheduler, executor, queue), now_s,
                                        &lease.queued)) {
        laggard = load == 0 ? find_laggard(scheduler, executor, queue, true, now_s) : NULL;
        if (!laggard) return NULL;
    }
    if (laggard) {
        laggard->copied = true;
        lease.queued = laggard->queued;
        scheduler->redone++;
    }
    lease.task = laggard ? laggard->task : ++scheduler->tasks;
    lease.due_s = due_from(executor, &lease.queued, lease.draft, now_s);
    bn_lease *slot = executor->leases;
    while (slot->id) slot++;
    *slot = lease;
    return slot;
}

/* Believes no more of an executor's own timing than this clock allows. */
static void learn_speed(bn_executor *executor, const bn_lease *lease, bn_timing timing,
                        double now_s) {
    double away_s = now_s - lease->dealt_s, *rate = &executor->rates[lease->draft];
    double traced_s = timing.traced_s > 0 ? fmin(timing.traced_s, away_s) : away_s;
    double held_s = fmin(fmax(timing.held_s, traced_s), away_s);
    double paths = (double)bn_job_paths(&lease->queued.job);
    double *memory_s = &executor->measured_s[lease->draft];
    *rate = fmin(fmax((*rate * *memory_s + paths) / (*memory_s + traced_s), SLOWEST_RATE),
                 FASTEST_RATE);
    *memory_s = fmin(*memory_s + traced_s, RATE_MEMORY_S);
    executor->delay_s += 0.25 * (fmin(away_s - held_s, LONGEST_DELAY_S) - executor->delay_s);
}

void bn_scheduler_finish(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                         bn_timing timing, double now_s) {
    learn_speed(executor, lease, timing, now_s);
    if (lease->queue) {
        const bn_job *job = &lease->queued.job;
        bn_pass_queue_finish(lease->queue, &lease->queued);
        bn_path_counter_add(&executor->counter, job, now_s);
        if (job->halves & BN_INDIRECT_HALF) bn_path_counter_add(&scheduler->counter, job, now_s);
        FOR_EACH_LEASE(twin, scheduler)
        if (twin->task == lease->task) twin->queue = NULL;
    }
    *lease = (bn_lease){0};
}

void bn_scheduler_give_back(bn_scheduler *scheduler, bn_lease *lease) {
    bn_lease ended = *lease;
    *lease = (bn_lease){0};
    if (!ended.queue) return;
    bool still_held = false;
    FOR_EACH_LEASE(twin, scheduler) {
        if (twin->task != ended.task) continue;
        twin->copied = false;
        still_held = true;
    }
    if (still_held) return;
    bn_pass_queue_give_back(ended.queue, &ended.queued);
    scheduler->redone++;
}

void bn_scheduler_void(bn_scheduler *scheduler, const bn_pass_queue *queue) {
    FOR_EACH_LEASE(lease, scheduler)
    if (lease->queue == queue) lease->queue = NULL;
}

/* The executor is taken to be slower, so that a job that is merely long gets its time in the end.
 */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s) {
    FOR_EACH_LEASE(lease, scheduler) {
        bn_executor *executor = scheduler->executors[executor_index];
        if (!lease->id || !executor->is_worker || !is_late(lease, UNTIL_LOST, now_s)) continue;
        executor->rates[lease->draft] = fmax(executor->rates[lease->draft] / 4, SLOWEST_RATE);
        bn_scheduler_give_back(scheduler, lease);
    }
}

bool bn_scheduler_has_leases(const bn_scheduler *scheduler, bool void_ones) {
    FOR_EACH_LEASE(lease, scheduler)
    if (lease->id && !lease->queue == void_ones) return true;
    return false;
}
