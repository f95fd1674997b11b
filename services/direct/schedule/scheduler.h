/* scheduler.h: who holds which job of which pass queue, so that each counts exactly once.
 * A job that is late, or that an idle executor could finish sooner, is leased a second time. The
 * first result counts and voids the other, so nothing waits for a slow executor and no work is
 * thrown away on a guess. It knows no socket and no clock. Ownership: it borrows executors until
 * they leave, and pass queues until they are voided. */
#pragma once

#include "services/direct/schedule/path_counter.h"
#include "shared/wire/work.h"

typedef struct {
    uint64_t id;          /* 0 in an unused one. */
    bn_pass_queue *queue; /* NULL once it is void. It still lasts until it is answered. */
    bn_queued_job queued;
    uint64_t task; /* The same in all leases of one job. */
    bool draft, copied;
    double dealt_s, due_s;
} bn_lease;

/* Something that traces: a worker, or the direct process. */
typedef struct {
    bool is_worker;
    bool unavailable;     /* It can take nothing now, so its speed is not counted on. */
    double rates[2];      /* Paths a second, by whether they are a draft's. */
    double measured_s[2]; /* The tracing that those rest on. */
    double delay_s;       /* That a job and its result spend on the way. */
    bn_lease leases[BN_LEASES_PER_WORKER];
    bn_path_counter counter;
} bn_executor;

/* A zeroed one is valid. */
typedef struct {
    bn_executor **executors;
    size_t executor_count, executor_capacity;
    uint64_t tasks, redone;
    bn_path_counter counter; /* Of indirect paths. */
} bn_scheduler;

/* What an executor says of a result, in seconds: of tracing, and from the job's arrival to its end.
 */
typedef struct {
    double traced_s, held_s;
} bn_timing;

void bn_scheduler_free(bn_scheduler *scheduler);
void bn_scheduler_join(bn_scheduler *scheduler, bn_executor *executor, bool is_worker,
                       uint32_t threads);
void bn_scheduler_leave(bn_scheduler *scheduler, bn_executor *executor);

/* Leases the executor a job under `id`, which is not 0. NULL if there is none, or the executor is
 * full.
 */
const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_executor *executor,
                                  bn_pass_queue *queue, uint64_t id, double now_s);
bn_lease *bn_executor_find(bn_executor *executor,
                           uint64_t id);                /* NULL if it holds no such lease. */
uint32_t bn_executor_load(const bn_executor *executor); /* Its leases, void ones too. */

/* These two end a lease. If it was not void, a finished one's result must be pooled. */
void bn_scheduler_finish(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                         bn_timing timing, double now_s);
void bn_scheduler_give_back(bn_scheduler *scheduler, bn_lease *lease);

void bn_scheduler_void(bn_scheduler *scheduler, const bn_pass_queue *queue);
/* Ends the leases that are so late that their results must have been lost. */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s);
/* Whether any lease is out that is void, or that is not. */
bool bn_scheduler_has_leases(const bn_scheduler *scheduler, bool void_ones);
