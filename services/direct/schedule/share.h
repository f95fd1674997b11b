/* share.h: dividing the tracers' time among workspaces, by start-time fair queueing.
 * Each workspace has a virtual time, which advances by the thread-seconds that it gets over its
 * weight, and the one that is furthest behind goes first. The direct process's own threads and the
 * workers' are divided apart. It knows no socket and no clock. */
#pragma once

#include "services/direct/schedule/path_counter.h"

typedef enum { BN_LOCAL_THREADS, BN_WORKER_THREADS, BN_THREAD_KINDS } bn_thread_kind;

typedef struct {
    /* Its owner sets these, at any time. */
    double weight;
    bool watched;
    bool queued;   /* A still. The oldest gets a small share beside watched pictures... */
    uint64_t rank; /* ...and those of a higher rank only what nobody else can use. */

    double effective_weight;
    double fraction; /* Of all the time, among those that have work. */
    bool last_resort;
    double credit[BN_THREAD_KINDS]; /* How far it may fall behind, and its drafts run ahead. */
    double virtual_s[BN_THREAD_KINDS];
    double spent_s[BN_THREAD_KINDS];
    double path_cost; /* Of its paths, relative to those that executors' rates count. */
    bn_path_counter counter;
} bn_share;

/* For each kind of thread. A zeroed one is valid. */
typedef struct {
    double virtual_s; /* Of the last one that was served. */
    double threads;
} bn_share_clock;

static inline bn_share bn_share_make(void) {
    return (bn_share){.weight = 1, .effective_weight = 1, .fraction = 1, .path_cost = 1};
}

/* Brings up to date the shares that have work, each of which is listed once. */
void bn_shares_weigh(bn_share *const *shares, size_t count,
                     const bn_share_clock clocks[BN_THREAD_KINDS]);
/* The lowest goes first. */
double bn_share_turn(const bn_share *share, bn_thread_kind kind, bool draft);
/* Notes that its turn has come. */
void bn_share_serve(const bn_share *share, bn_thread_kind kind, bool draft, bn_share_clock *clock);
/* Work is charged by an estimate when it is dealt, and then settled by what it took. */
void bn_share_charge(bn_share *share, bn_thread_kind kind, double estimated_s);
void bn_share_settle(bn_share *share, bn_thread_kind kind, double estimated_s, double thread_s);
