/* memory_budget.h: who must sleep so that another workspace fits.
 * It knows no socket and no clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BN_SCENES_A_HOLDER = 2 }; /* The one on show, and the one that will follow it. */

/* A scene counts once, however many hold it. An id of 0 is none. */
typedef struct {
    uint64_t id, bytes;
} bn_scene_memory;

typedef struct {
    uint64_t own_bytes;
    uint64_t scratch_bytes; /* Only the largest counts, since they take turns with it. */
    bn_scene_memory scenes[BN_SCENES_A_HOLDER];
    bool pinned;   /* It is watched, a still, or being read: it never sleeps. */
    bool working;  /* It has samples to trace, and so gives way only to one that is pinned. */
    double used_s; /* When it was last watched, changed or asked about. */

    uint64_t least_bytes; /* Of its own, with which it could still show something; or 0. */
    bool displaces;       /* As a claimant, it may make pinned ones shrink to that. */

    bool must_sleep, must_shrink; /* Out. */
} bn_memory_holder;

typedef enum {
    BN_MEMORY_FITS,      /* Once those that must sleep or shrink do. */
    BN_MEMORY_MUST_WAIT, /* Nobody need sleep, since it would not be enough. */
    BN_MEMORY_TOO_LARGE, /* Even alone. */
} bn_memory_verdict;

uint64_t bn_memory_used(const bn_memory_holder *holders, size_t count);
/* `holders[claimant]` says what the claimant would hold. The longest unused sleep first; then the
 * largest shrink. */
bn_memory_verdict bn_memory_plan(bn_memory_holder *holders, size_t count, size_t claimant,
                                 uint64_t budget_bytes, double now_s);
