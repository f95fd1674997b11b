/* scheduler.h: who holds which job of which pass queue, so that each counts exactly once.
 * A job that is late, or that an idle executor could finish sooner, is leased a second time. The
 * first result counts and voids the other, so nothing waits for a slow executor and no work is
 * thrown away on a guess. It knows no socket and no clock.
 * Ownership: it borrows executors until they leave, pass queues until they are voided, and their
 *            shares until they are forgotten. */
#pragma once

#include "services/direct/schedule/pass_queue.h"
#include "shared/wire/work.h"

typedef struct {
    uint64_t id;          /* 0 in an unused one. */
    bn_pass_queue *queue; /* NULL once it is void. It still lasts until it is answered. */
    bn_share *share;      /* Pays for it, void or not. NULL once that is forgotten. */
    bn_queued_job queued;
    uint64_t task; /* The same in all leases of one job. */
    bool draft, copied;
    bool recalled; /* Its executor has been told that it is void. */
    double dealt_s, due_s;
    double charged_s; /* Thread-seconds, as estimated. */
} bn_lease;

/* Something that traces: a worker, or the direct process. */
typedef struct {
    bool is_worker;
    uint32_t threads;
    bool unavailable;           /* It can take nothing now, so its speed is not counted on. */
    double rates[2];            /* Paths a second, by whether they are a draft's. */
    double measured_s[2];       /* The tracing that those rest on. */
    const void *measured_on[2]; /* The share of the last result. Only ever compared. */
    double delay_s;             /* That a job and its result spend on the way. */
    bn_lease leases[BN_LEASES_PER_WORKER];
    bn_path_counter counter;
} bn_executor;

/* A zeroed one is valid. */
typedef struct {
    bn_executor **executors;
    size_t executor_count, executor_capacity;
    bn_share_clock clocks[BN_THREAD_KINDS];
    uint64_t tasks, redone;
    bn_path_counter counter; /* Of indirect paths. */
} bn_scheduler;

/* What an executor says of a result. */
typedef struct {
    double traced_s;
    double held_s; /* From the job's arrival to its end. */
} bn_timing;

void bn_scheduler_free(bn_scheduler *scheduler);
void bn_scheduler_join(bn_scheduler *scheduler, bn_executor *executor, bool is_worker,
                       uint32_t threads);
void bn_scheduler_leave(bn_scheduler *scheduler, bn_executor *executor);

/* Weighs the shares of the queues that have work. A share's queues stand next to each other. */
void bn_scheduler_weigh(bn_scheduler *scheduler, bn_pass_queue *const *queues, size_t count);
/* Puts weighed queues in the order of their turns. Do it again after each job that is dealt. */
void bn_scheduler_order(bn_pass_queue **queues, size_t count, bn_thread_kind kind);

/* Leases the executor a job under `id`, which is not 0. NULL if it is full or there is none. */
const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_executor *executor,
                                  bn_pass_queue *queue, uint64_t id, double now_s);
/* NULL if it holds no such lease. */
bn_lease *bn_executor_find(bn_executor *executor, uint64_t id);
/* Its leases, void ones too. */
uint32_t bn_executor_load(const bn_executor *executor);

/* These two end a lease. If it was not void, a finished one's result must be pooled. */
void bn_scheduler_finish(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                         bn_timing timing, double now_s);
/* `traced_s` was spent on it in vain. */
void bn_scheduler_give_back(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            double traced_s);

void bn_scheduler_void(bn_scheduler *scheduler, const bn_pass_queue *queue);
void bn_scheduler_forget(bn_scheduler *scheduler, const bn_share *share);
/* Ends the leases that are so late that their results must have been lost. */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s);
