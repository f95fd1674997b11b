#include "services/direct/schedule/scheduler.h"

#include <stdlib.h>

#include "shared/base/memory.h"

static const double GUESSED_RATE = 5e5;  /* Of a thread, until it is measured. */
static const double TRIAL_SHARE = 0.125; /* Of a job, for a hand whose speed is only a guess. */
static const double SLOWEST_RATE = 100, FASTEST_RATE = 1e10;
static const double RATE_MEMORY_S = 0.2, LONGEST_DELAY_S = 1;
/* A lease is late after so many times its expected length, and so many seconds more. */
typedef struct {
    double lengths, more_s;
} patience;
static const patience WHEN_IDLE = {1.5, 0.02}, WHEN_BUSY = {4, 0.5}, UNTIL_LOST = {10, 8};

#define FOR_EACH_LEASE(lease, scheduler)                                                           \
    for (size_t hand_index = 0; hand_index < (scheduler)->hand_count; hand_index++)                \
        for (bn_lease * (lease) = (scheduler)->hands[hand_index]->leases;                          \
             (lease) < (scheduler)->hands[hand_index]->leases + BN_LEASES_PER_WORKER; (lease)++)

void bn_scheduler_free(bn_scheduler *scheduler) { free(scheduler->hands); }

void bn_scheduler_join(bn_scheduler *scheduler, bn_hand *hand, bool is_worker, uint32_t threads) {
    *hand = (bn_hand){.is_worker = is_worker,
                      .rates = {threads * GUESSED_RATE, threads * GUESSED_RATE}};
    scheduler->hands = bn_reserve(scheduler->hands, &scheduler->hand_capacity,
                                  scheduler->hand_count + 1, sizeof(bn_hand *));
    scheduler->hands[scheduler->hand_count++] = hand;
}

void bn_scheduler_leave(bn_scheduler *scheduler, bn_hand *hand) {
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        bn_scheduler_give_back(scheduler, &hand->leases[i]);
    size_t at = 0;
    while (scheduler->hands[at] != hand) at++;
    scheduler->hands[at] = scheduler->hands[--scheduler->hand_count];
}

bn_lease *bn_hand_find(bn_hand *hand, uint64_t id) {
    for (size_t i = 0; id && i < BN_LEASES_PER_WORKER; i++)
        if (hand->leases[i].id == id) return &hand->leases[i];
    return NULL;
}

uint32_t bn_hand_load(const bn_hand *hand) {
    uint32_t load = 0;
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++) load += hand->leases[i].id != 0;
    return load;
}

static bn_pace pace_for(const bn_scheduler *scheduler, const bn_hand *taker,
                        const bn_ledger *ledger) {
    bool draft = ledger->plan.draft;
    uint32_t lane = bn_ledger_lane_for(ledger, taker->is_worker);
    bn_pace pace = {.taker =
                        taker->rates[draft] * (taker->measured_s[draft] > 0 ? 1 : TRIAL_SHARE)};
    for (size_t i = 0; i < scheduler->hand_count; i++) {
        const bn_hand *hand = scheduler->hands[i];
        if ((hand->benched && hand != taker) || bn_ledger_lane_for(ledger, hand->is_worker) != lane)
            continue;
        pace.all += hand->rates[draft];
        if (hand->is_worker) pace.workers += hand->rates[draft];
    }
    return pace;
}

/* When the piece would be back from the hand, after what it holds already. */
static double due_from(const bn_hand *hand, const bn_piece *piece, bool draft, double now_s) {
    double start_s = now_s + hand->delay_s;
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        if (hand->leases[i].ledger) start_s = fmax(start_s, hand->leases[i].due_s);
    return start_s + (double)bn_job_paths(&piece->job) / hand->rates[draft];
}

static bool is_late(const bn_lease *lease, patience p, double now_s) {
    return now_s > lease->dealt_s + p.lengths * (lease->due_s - lease->dealt_s) + p.more_s;
}

static bool holds_task(const bn_hand *hand, uint64_t task) {
    for (size_t i = 0; i < BN_LEASES_PER_WORKER; i++)
        if (hand->leases[i].task == task) return true;
    return false;
}

/* Another hand's lease that this one should trace too. */
static bn_lease *find_laggard(const bn_scheduler *scheduler, const bn_hand *hand,
                              const bn_ledger *ledger, bool idle, double now_s) {
    uint32_t lane = bn_ledger_lane_for(ledger, hand->is_worker);
    FOR_EACH_LEASE(lease, scheduler) {
        if (lease->ledger != ledger || lease->copied || lease->piece.lane != lane ||
            holds_task(hand, lease->task))
            continue;
        if (is_late(lease, idle ? WHEN_IDLE : WHEN_BUSY, now_s)) return lease;
        double here_s =
            idle ? due_from(hand, &lease->piece, lease->draft, now_s) - now_s : INFINITY;
        if (2 * here_s + WHEN_IDLE.more_s < lease->due_s - now_s) return lease;
    }
    return NULL;
}

const bn_lease *bn_scheduler_deal(bn_scheduler *scheduler, bn_hand *hand, bn_ledger *ledger,
                                  uint64_t id, double now_s) {
    uint32_t load = bn_hand_load(hand), lane = bn_ledger_lane_for(ledger, hand->is_worker);
    if (load == BN_LEASES_PER_WORKER || bn_ledger_is_complete(ledger)) return NULL;
    bn_lease lease = {.id = id, .ledger = ledger, .draft = ledger->plan.draft, .dealt_s = now_s};
    bn_lease *laggard = find_laggard(scheduler, hand, ledger, false, now_s);
    if (!laggard &&
        !bn_ledger_take(ledger, lane, pace_for(scheduler, hand, ledger), now_s, &lease.piece)) {
        laggard = load == 0 ? find_laggard(scheduler, hand, ledger, true, now_s) : NULL;
        if (!laggard) return NULL;
    }
    if (laggard) {
        laggard->copied = true;
        lease.piece = laggard->piece;
        scheduler->redone++;
    }
    lease.task = laggard ? laggard->task : ++scheduler->tasks;
    lease.due_s = due_from(hand, &lease.piece, lease.draft, now_s);
    bn_lease *slot = hand->leases;
    while (slot->id) slot++;
    *slot = lease;
    return slot;
}

/* Believes no more of a hand's own timing than this clock allows. */
static void learn_speed(bn_hand *hand, const bn_lease *lease, bn_timing timing, double now_s) {
    double away_s = now_s - lease->dealt_s, *rate = &hand->rates[lease->draft];
    double traced_s = timing.traced_s > 0 ? fmin(timing.traced_s, away_s) : away_s;
    double held_s = fmin(fmax(timing.held_s, traced_s), away_s);
    double paths = (double)bn_job_paths(&lease->piece.job);
    double *memory_s = &hand->measured_s[lease->draft];
    *rate = fmin(fmax((*rate * *memory_s + paths) / (*memory_s + traced_s), SLOWEST_RATE),
                 FASTEST_RATE);
    *memory_s = fmin(*memory_s + traced_s, RATE_MEMORY_S);
    hand->delay_s += 0.25 * (fmin(away_s - held_s, LONGEST_DELAY_S) - hand->delay_s);
}

void bn_scheduler_finish(bn_scheduler *scheduler, bn_hand *hand, bn_lease *lease, bn_timing timing,
                         double now_s) {
    learn_speed(hand, lease, timing, now_s);
    if (lease->ledger) {
        const bn_job *job = &lease->piece.job;
        bn_ledger_finish(lease->ledger, &lease->piece);
        bn_tally_add(&hand->tally, job, now_s);
        if (job->halves & BN_INDIRECT_HALF) bn_tally_add(&scheduler->tally, job, now_s);
        FOR_EACH_LEASE(twin, scheduler)
        if (twin->task == lease->task) twin->ledger = NULL;
    }
    *lease = (bn_lease){0};
}

void bn_scheduler_give_back(bn_scheduler *scheduler, bn_lease *lease) {
    bn_lease ended = *lease;
    *lease = (bn_lease){0};
    if (!ended.ledger) return;
    bool still_held = false;
    FOR_EACH_LEASE(twin, scheduler) {
        if (twin->task != ended.task) continue;
        twin->copied = false;
        still_held = true;
    }
    if (still_held) return;
    bn_ledger_give_back(ended.ledger, &ended.piece);
    scheduler->redone++;
}

void bn_scheduler_void(bn_scheduler *scheduler, const bn_ledger *ledger) {
    FOR_EACH_LEASE(lease, scheduler)
    if (lease->ledger == ledger) lease->ledger = NULL;
}

/* The hand is taken to be slower, so that a piece that is merely long gets its time in the end. */
void bn_scheduler_expire(bn_scheduler *scheduler, double now_s) {
    FOR_EACH_LEASE(lease, scheduler) {
        bn_hand *hand = scheduler->hands[hand_index];
        if (!lease->id || !hand->is_worker || !is_late(lease, UNTIL_LOST, now_s)) continue;
        hand->rates[lease->draft] = fmax(hand->rates[lease->draft] / 4, SLOWEST_RATE);
        bn_scheduler_give_back(scheduler, lease);
    }
}

bool bn_scheduler_has_leases(const bn_scheduler *scheduler, bool void_ones) {
    FOR_EACH_LEASE(lease, scheduler)
    if (lease->id && !lease->ledger == void_ones) return true;
    return false;
}
