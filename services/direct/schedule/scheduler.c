#include "services/direct/schedule/scheduler.h"

#include <stdlib.h>

#include "shared/base/memory.h"

static const double GUESSED_RATE = 5e5; /* Of a thread, until it is measured. */
static const double TRIAL_PART = 0.125; /* Of a job, for an executor whose speed is a guess. */
static const double SLOWEST_RATE = 100, FASTEST_RATE = 1e10;
static const double RATE_MEMORY_S = 0.2, LONGEST_DELAY_S = 1, DELAY_GAIN = 0.25;
static const double WIDEST_COST_RATIO = 100;
static const double DRAFT_WAIT_S = 0.05; /* The longest that a draft queues behind other jobs. */

/* A lease is late after so many times its expected length, and so many seconds more. */
typedef struct {
    double lengths, more_s;
} patience;
static const patience WHEN_IDLE = {.lengths = 1.5, .more_s = 0.02};
static const patience WHEN_BUSY = {.lengths = 4, .more_s = 0.5};
static const patience UNTIL_LOST = {.lengths = 10, .more_s = 8};

#define FOR_EACH_LEASE(lease, scheduler)                                                           \
    for (size_t holder = 0; holder < (scheduler)->executor_count; holder++)                        \
        for (bn_lease * (lease) = (scheduler)->executors[holder]->leases;                          \
             (lease) < (scheduler)->executors[holder]->leases + BN_LEASES_PER_WORKER; (lease)++)

static bn_thread_kind kind_of(const bn_executor *executor) {
    return executor->is_worker ? BN_WORKER_THREADS : BN_LOCAL_THREADS;
}

void bn_scheduler_free(bn_scheduler *scheduler) { free(scheduler->executors); }

void bn_scheduler_join(bn_scheduler *scheduler, bn_executor *executor, bool is_worker,
                       uint32_t threads) {
    *executor = (bn_executor){.is_worker = is_worker,
                              .threads = threads,
                              .rates = {threads * GUESSED_RATE, threads * GUESSED_RATE}};
    scheduler->executors = bn_reserve(scheduler->executors, &scheduler->executor_capacity,
                                      scheduler->executor_count + 1, sizeof(bn_executor *));
    scheduler->executors[scheduler->executor_count++] = executor;
    scheduler->clocks[kind_of(executor)].threads += threads;
}

void bn_scheduler_leave(bn_scheduler *scheduler, bn_executor *executor) {
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        bn_scheduler_give_back(scheduler, executor, &executor->leases[i], 0);
    size_t at = 0;
    while (scheduler->executors[at] != executor) at++;
    scheduler->executors[at] = scheduler->executors[--scheduler->executor_count];
    scheduler->clocks[kind_of(executor)].threads -= executor->threads;
}

void bn_scheduler_weigh(bn_scheduler *scheduler, bn_pass_queue *const *queues, size_t count) {
    bn_share *shares[BN_MAX_WORKSPACES];
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || queues[i]->share != queues[i - 1]->share)
            shares[distinct++] = queues[i]->share;
    bn_shares_weigh(shares, distinct, scheduler->clocks);
}

static double turn_of(const bn_pass_queue *queue, bn_thread_kind kind) {
    return bn_share_turn(queue->share, kind, queue->plan.draft);
}

/* By insertion, since dealing a job moves only one. */
void bn_scheduler_order(bn_pass_queue **queues, size_t count, bn_thread_kind kind) {
    for (size_t i = 1; i < count; i++) {
        bn_pass_queue *queue = queues[i];
        size_t at = i;
        for (; at > 0 && turn_of(queue, kind) < turn_of(queues[at - 1], kind); at--)
            queues[at] = queues[at - 1];
        queues[at] = queue;
    }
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

static double rate_for(const bn_executor *executor, const bn_pass_queue *queue) {
    return executor->rates[queue->plan.draft] / queue->share->path_cost;
}

/* A draft may use all executors for its moment; a longer picture can count only on its share. */
static bn_pace pace_for(const bn_scheduler *scheduler, const bn_executor *taker,
                        const bn_pass_queue *queue) {
    bool draft = queue->plan.draft;
    uint32_t series = bn_pass_queue_series_for(queue, taker->is_worker);
    bn_pace pace = {.taker =
                        rate_for(taker, queue) * (taker->measured_s[draft] > 0 ? 1 : TRIAL_PART)};
    for (size_t i = 0; i < scheduler->executor_count; i++) {
        const bn_executor *executor = scheduler->executors[i];
        if ((executor->unavailable && executor != taker) ||
            bn_pass_queue_series_for(queue, executor->is_worker) != series)
            continue;
        pace.all += rate_for(executor, queue);
        if (executor->is_worker) pace.workers += rate_for(executor, queue);
    }
    if (!draft) pace.all *= queue->share->fraction;
    return pace;
}

/* When the executor would be done with what it holds, leaving out the jobs of `but` (may be NULL).
 */
static double free_at(const bn_executor *executor, const bn_share *but, double now_s) {
    double free_s = now_s + executor->delay_s;
    for (const bn_lease *lease = executor->leases; lease < executor->leases + BN_LEASES_PER_WORKER;
         lease++)
        if (lease->queue && lease->share != but) free_s = fmax(free_s, lease->due_s);
    return free_s;
}

static double length_s(const bn_executor *executor, const bn_lease *lease) {
    return (double)bn_job_paths(&lease->queued.job) / rate_for(executor, lease->queue);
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
        double here_s = idle ? executor->delay_s + length_s(executor, lease) : INFINITY;
        if (2 * here_s + WHEN_IDLE.more_s < lease->due_s - now_s) return lease;
    }
    return NULL;
}

/* Under strict roles no other kind of executor could take its place. */
static bool would_delay_draft(const bn_executor *executor, const bn_pass_queue *queue,
                              double now_s) {
    return queue->plan.draft && !queue->plan.strict && executor->is_worker &&
           free_at(executor, queue->share, now_s) > now_s + executor->delay_s + DRAFT_WAIT_S;
}

const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_executor *executor,
                                  bn_pass_queue *queue, uint64_t id, double now_s) {
    uint32_t load = bn_executor_load(executor),
             series = bn_pass_queue_series_for(queue, executor->is_worker);
    if (load == BN_LEASES_PER_WORKER || bn_pass_queue_is_complete(queue) ||
        would_delay_draft(executor, queue, now_s))
        return NULL;
    bn_lease lease = {.id = id,
                      .queue = queue,
                      .share = queue->share,
                      .draft = queue->plan.draft,
                      .dealt_s = now_s};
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
    lease.due_s = free_at(executor, NULL, now_s) + length_s(executor, &lease);
    lease.charged_s = length_s(executor, &lease) * executor->threads;
    bn_thread_kind kind = kind_of(executor);
    bn_share_serve(lease.share, kind, lease.draft, &scheduler->clocks[kind]);
    bn_share_charge(lease.share, kind, lease.charged_s);
    bn_lease *slot = executor->leases;
    while (slot->id) slot++;
    *slot = lease;
    return slot;
}

static double within(double value, double low, double high) { return fmin(fmax(value, low), high); }

/* An executor that comes from another workspace shows how the two compare; otherwise a surprise
 * says more about the executor than about the scene. */
static void learn_cost(bn_executor *executor, const bn_lease *lease, double traced_s) {
    const void **last = &executor->measured_on[lease->draft];
    if (*last && *last != lease->share && !lease->draft) {
        double *cost = &lease->share->path_cost;
        double seen =
            traced_s * executor->rates[lease->draft] / (double)bn_job_paths(&lease->queued.job);
        *cost = within(sqrt(*cost * seen), 1 / WIDEST_COST_RATIO, WIDEST_COST_RATIO);
    }
    *last = lease->share;
}

static void learn_speed(bn_executor *executor, const bn_lease *lease, double traced_s) {
    learn_cost(executor, lease, traced_s);
    double paths = (double)bn_job_paths(&lease->queued.job) * lease->share->path_cost;
    double *rate = &executor->rates[lease->draft], *memory_s = &executor->measured_s[lease->draft];
    *rate =
        within((*rate * *memory_s + paths) / (*memory_s + traced_s), SLOWEST_RATE, FASTEST_RATE);
    *memory_s = fmin(*memory_s + traced_s, RATE_MEMORY_S);
}

static void settle_charge(const bn_executor *executor, const bn_lease *lease, double traced_s) {
    if (!lease->share) return;
    bn_share_settle(lease->share, kind_of(executor), lease->charged_s,
                    traced_s * executor->threads);
}

/* Believes no more of an executor's own timing than this clock allows. */
void bn_scheduler_finish(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                         bn_timing timing, double now_s) {
    double away_s = now_s - lease->dealt_s;
    double traced_s = timing.traced_s > 0 ? fmin(timing.traced_s, away_s) : away_s;
    double on_the_way_s = away_s - within(timing.held_s, traced_s, away_s);
    executor->delay_s += DELAY_GAIN * (fmin(on_the_way_s, LONGEST_DELAY_S) - executor->delay_s);
    if (lease->share) learn_speed(executor, lease, traced_s);
    settle_charge(executor, lease, traced_s);
    if (lease->queue) {
        const bn_job *job = &lease->queued.job;
        bn_pass_queue_finish(lease->queue, &lease->queued);
        bn_path_counter_add(&executor->counter, job, now_s);
        if (job->halves & BN_INDIRECT_HALF) {
            bn_path_counter_add(&scheduler->counter, job, now_s);
            bn_path_counter_add(&lease->queue->share->counter, job, now_s);
        }
        FOR_EACH_LEASE(twin, scheduler) {
            if (twin->task == lease->task) twin->queue = NULL;
        }
    }
    *lease = (bn_lease){0};
}

void bn_scheduler_give_back(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            double traced_s) {
    bn_lease ended = *lease;
    *lease = (bn_lease){0};
    settle_charge(executor, &ended, traced_s);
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
    FOR_EACH_LEASE(lease, scheduler) {
        if (lease->queue == queue) lease->queue = NULL;
    }
}

void bn_scheduler_forget(bn_scheduler *scheduler, const bn_share *share) {
    FOR_EACH_LEASE(lease, scheduler) {
        if (lease->share == share) lease->share = NULL;
    }
}

/* The executor is taken to be slower, so that a job that is merely long gets its time in the end.
 */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s) {
    FOR_EACH_LEASE(lease, scheduler) {
        bn_executor *executor = scheduler->executors[holder];
        if (!lease->id || !executor->is_worker || !is_late(lease, UNTIL_LOST, now_s)) continue;
        executor->rates[lease->draft] = fmax(executor->rates[lease->draft] / 4, SLOWEST_RATE);
        bn_scheduler_give_back(scheduler, executor, lease, 0);
    }
}
