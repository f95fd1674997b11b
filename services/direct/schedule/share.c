#include "services/direct/schedule/share.h"

/* A still's weight is at most this part of the watched pictures' together. */
static const double STILL_PART = 0.125;
/* One that was idle may make up for so long of all the threads, and no more. */
static const double CREDIT_S = 0.1;
static const double AFTER_ALL_OTHERS = 1e15;

void bn_shares_weigh(bn_share *const *shares, size_t count,
                     const bn_share_clock clocks[BN_THREAD_KINDS]) {
    double watched_weight = 0, total_weight = 0;
    const bn_share *oldest_still = NULL;
    for (size_t i = 0; i < count; i++) {
        const bn_share *share = shares[i];
        if (share->watched) watched_weight += share->weight;
        if (share->queued && (!oldest_still || share->rank < oldest_still->rank))
            oldest_still = share;
    }
    for (size_t i = 0; i < count; i++) {
        bn_share *share = shares[i];
        bool gives_way = share->queued && watched_weight > 0;
        share->effective_weight =
            gives_way ? STILL_PART * fmin(share->weight, watched_weight) : share->weight;
        share->last_resort = share->queued && share != oldest_still;
        if (!share->last_resort) total_weight += share->effective_weight;
    }
    for (size_t i = 0; i < count; i++) {
        bn_share *share = shares[i];
        share->fraction = share->last_resort ? 1 : share->effective_weight / total_weight;
        for (bn_thread_kind kind = 0; kind < BN_THREAD_KINDS; kind++) {
            share->credit[kind] = CREDIT_S * clocks[kind].threads / share->effective_weight;
            double earliest_s = clocks[kind].virtual_s - share->credit[kind];
            if (share->last_resort || share->virtual_s[kind] < earliest_s)
                share->virtual_s[kind] = earliest_s;
        }
    }
}

double bn_share_turn(const bn_share *share, bn_thread_kind kind, bool draft) {
    if (share->last_resort) return AFTER_ALL_OTHERS + (double)share->rank;
    return share->virtual_s[kind] - (draft ? share->credit[kind] : 0);
}

void bn_share_serve(const bn_share *share, bn_thread_kind kind, bool draft, bn_share_clock *clock) {
    if (share->last_resort) return;
    clock->virtual_s = fmax(clock->virtual_s, bn_share_turn(share, kind, draft));
}

void bn_share_charge(bn_share *share, bn_thread_kind kind, double estimated_s) {
    share->virtual_s[kind] += estimated_s / share->effective_weight;
}

void bn_share_settle(bn_share *share, bn_thread_kind kind, double estimated_s, double thread_s) {
    bn_share_charge(share, kind, thread_s - estimated_s);
    share->spent_s[kind] += thread_s;
}
