#include "services/direct/schedule/memory_budget.h"

#include <glib.h>

/* Whoever has just asked about a picture is likely to fetch it next. */
static const double GRACE_S = 2;

uint64_t bn_memory_used(const bn_memory_holder *holders, size_t count) {
    g_autoptr(GHashTable) counted = g_hash_table_new(g_int64_hash, g_int64_equal);
    uint64_t bytes = 0, scratch_bytes = 0;
    for (const bn_memory_holder *holder = holders; holder < holders + count; holder++) {
        if (holder->must_sleep) continue;
        bytes += holder->must_shrink ? holder->least_bytes : holder->own_bytes;
        if (!holder->must_shrink) scratch_bytes = MAX(scratch_bytes, holder->scratch_bytes);
        for (size_t i = 0; i < BN_SCENES_A_HOLDER; i++)
            if (holder->scenes[i].id && g_hash_table_add(counted, (void *)&holder->scenes[i].id))
                bytes += holder->scenes[i].bytes;
    }
    return bytes + scratch_bytes;
}

static bool may_sleep(const bn_memory_holder *holder, const bn_memory_holder *claimant,
                      double now_s) {
    if (holder == claimant || holder->pinned || holder->must_sleep) return false;
    if (holder->own_bytes == 0 && !holder->scenes[0].id && !holder->scenes[1].id) return false;
    return claimant->pinned || (!holder->working && now_s >= holder->used_s + GRACE_S);
}

static bool put_one_to_sleep(bn_memory_holder *holders, size_t count,
                             const bn_memory_holder *claimant, double now_s) {
    bn_memory_holder *oldest = NULL;
    for (bn_memory_holder *holder = holders; holder < holders + count; holder++)
        if (may_sleep(holder, claimant, now_s) && (!oldest || holder->used_s < oldest->used_s))
            oldest = holder;
    if (oldest) oldest->must_sleep = true;
    return oldest != NULL;
}

static bool shrink_one(bn_memory_holder *holders, size_t count, const bn_memory_holder *claimant) {
    bn_memory_holder *largest = NULL;
    for (bn_memory_holder *holder = holders; claimant->displaces && holder < holders + count;
         holder++) {
        bool can = holder->least_bytes && holder->least_bytes < holder->own_bytes &&
                   !holder->must_shrink && !holder->must_sleep;
        if (can && (!largest || holder->own_bytes > largest->own_bytes)) largest = holder;
    }
    if (largest) largest->must_shrink = true;
    return largest != NULL;
}

bn_memory_verdict bn_memory_plan(bn_memory_holder *holders, size_t count, size_t claimant,
                                 uint64_t budget_bytes, double now_s) {
    if (bn_memory_used(&holders[claimant], 1) > budget_bytes) return BN_MEMORY_TOO_LARGE;
    while (bn_memory_used(holders, count) > budget_bytes) {
        if (put_one_to_sleep(holders, count, &holders[claimant], now_s) ||
            shrink_one(holders, count, &holders[claimant]))
            continue;
        for (size_t i = 0; i < count; i++) holders[i].must_sleep = holders[i].must_shrink = false;
        return BN_MEMORY_MUST_WAIT;
    }
    return BN_MEMORY_FITS;
}
