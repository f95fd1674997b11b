/* scheduler.h: who holds which piece of which ledger, so that each counts exactly once.
 * A piece that is late, or that an idle hand could finish sooner, is leased a second time. The
 * first result counts and voids the other, so nothing waits for a slow hand and no work is thrown
 * away on a guess. It knows no socket and no clock. Ownership: it borrows hands until they leave,
 * and ledgers until they are voided. */
#pragma once

#include "services/direct/schedule/tally.h"
#include "shared/wire/work.h"

typedef struct {
    uint64_t id;       /* 0 in an unused one. */
    bn_ledger *ledger; /* NULL once it is void. It still lasts until it is answered. */
    bn_piece piece;
    uint64_t task; /* The same in all leases of one piece. */
    bool draft, copied;
    double dealt_s, due_s;
} bn_lease;

/* Something that traces: a worker, or the direct process. */
typedef struct {
    bool is_worker;
    bool benched;         /* It can take nothing now, so its speed is not counted on. */
    double rates[2];      /* Paths a second, by whether they are a draft's. */
    double measured_s[2]; /* The tracing that those rest on. */
    double delay_s;       /* That a job and its result spend on the way. */
    bn_lease leases[BN_LEASES_PER_WORKER];
    bn_tally tally;
} bn_hand;

/* A zeroed one is valid. */
typedef struct {
    bn_hand **hands;
    size_t hand_count, hand_capacity;
    uint64_t tasks, redone;
    bn_tally tally; /* Of indirect paths. */
} bn_scheduler;

/* What a hand says of a result, in seconds: of tracing, and from the job's arrival to its end. */
typedef struct {
    double traced_s, held_s;
} bn_timing;

void bn_scheduler_free(bn_scheduler *scheduler);
void bn_scheduler_join(bn_scheduler *scheduler, bn_hand *hand, bool is_worker, uint32_t threads);
void bn_scheduler_leave(bn_scheduler *scheduler, bn_hand *hand);

/* Leases the hand a piece under `id`, which is not 0. NULL if there is none, or the hand is full.
 */
const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_hand *hand, bn_ledger *ledger,
                                  uint64_t id, double now_s);
bn_lease *bn_hand_find(bn_hand *hand, uint64_t id); /* NULL if it holds no such lease. */
uint32_t bn_hand_load(const bn_hand *hand);         /* Its leases, void ones too. */

/* These two end a lease. If it was not void, a finished one's result must be pooled. */
void bn_scheduler_finish(bn_scheduler *scheduler, bn_hand *hand, bn_lease *lease, bn_timing timing,
                         double now_s);
void bn_scheduler_give_back(bn_scheduler *scheduler, bn_lease *lease);

void bn_scheduler_void(bn_scheduler *scheduler, const bn_ledger *ledger);
/* Ends the leases that are so late that their results must have been lost. */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s);
/* Whether any lease is out that is void, or that is not. */
bool bn_scheduler_has_leases(const bn_scheduler *scheduler, bool void_ones);
