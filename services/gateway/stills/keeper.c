/* keeper.c: the stills' thread. It does what has to wait: loading the scenes of stills that were
 * ordered before a restart, and storing those that are rendered. */
#include "services/gateway/base/deadline.h"
#include "services/gateway/stills/files.h"
#include "services/gateway/stills/private.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"

enum { THAWED_AHEAD = 4, MOST_ATTEMPTS = 3 };
static const double RETRY_S = 2;

/* A copy of what an entry needs done. */
typedef struct {
    json_t *record, *result; /* Without a result or a failure, its scene is to be thawed. */
    bn_error failure;
} chore;

static bn_still_entry *next_due(bn_stills *stills) {
    uint32_t ahead = 0;
    for (guint i = 0; i < stills->entries->len && ahead < THAWED_AHEAD; i++) {
        bn_still_entry *entry = stills->entries->pdata[i];
        bool needs_scene = entry->turn == BN_TURN_WAITING && !entry->scene;
        ahead += entry->turn == BN_TURN_WAITING;
        if ((needs_scene || entry->turn == BN_TURN_RENDERED) && bn_now_s() >= entry->retry_at_s)
            return entry;
    }
    return NULL;
}

/* False when stopping. If `briefly`, it may also return with no chore, and so no record. */
static bool await_chore(bn_stills *stills, bool briefly, chore *out) {
    BN_LOCKED(&stills->lock);
    *out = (chore){0};
    bn_still_entry *entry = NULL;
    for (bool waited = false; !stills->stopping && !(entry = next_due(stills)); waited = true) {
        if (briefly && waited) return true;
        bn_wait_at_most(&stills->work, &stills->lock, RETRY_S);
    }
    if (stills->stopping) return false;
    *out = (chore){json_incref(entry->record), json_incref(entry->result), entry->failure};
    return true;
}

static bool thaw(bn_stills *stills, const json_t *record, bn_error *err) {
    g_auto(bn_snapshot) snapshot = {0};
    if (!bn_snapshot_thaw(stills->config.imports, json_object_get(record, "snapshot"), &snapshot,
                          err))
        return false;
    BN_LOCKED(&stills->lock);
    bn_still_entry *entry = bn_stills_entry(stills, bn_still_id(record));
    if (!entry) return true;
    entry->scene = g_steal_pointer(&snapshot.scene);
    entry->hold_up = (bn_error){0};
    bn_stills_dispatch(stills);
    return true;
}

/* A full disk and an absent direct process will pass, so the still waits for them however long. */
static void try_again_or_fail(bn_stills *stills, const json_t *record, const bn_error *cause) {
    bool will_pass = cause->kind == BN_ERR_UNAVAILABLE || cause->kind == BN_ERR_NOT_STORED ||
                     bn_stills_free_bytes(stills) < bn_still_bytes(record);
    BN_LOCKED(&stills->lock);
    bn_still_entry *entry = bn_stills_entry(stills, bn_still_id(record));
    if (!entry) return;
    if (!will_pass && ++entry->attempts >= MOST_ATTEMPTS) {
        entry->failure = *cause;
        entry->turn = BN_TURN_RENDERED;
        return;
    }
    entry->hold_up = *cause;
    entry->retry_at_s = bn_now_s() + RETRY_S;
    /* The direct process may have restarted, and must then say again that it has finished. */
    if (entry->turn == BN_TURN_RENDERED) entry->turn = BN_TURN_RENDERING;
}

static void fail(bn_stills *stills, const char *id, const bn_error *cause) {
    BN_LOCKED(&stills->storing);
    json_auto_t *record = bn_stills_find(stills, id, &(bn_error){0});
    if (!record) return;
    bn_log("the still %s failed: %s", id, cause->text);
    bn_stills_update(stills, record,
                     json_pack("{so so}", "state", bn_still_state_json(BN_STILL_FAILED), "problem",
                               bn_json_text(cause->text)),
                     &(bn_error){0});
}

static void do_chore(bn_stills *stills, const chore *due) {
    json_auto_t *record = due->record, *result = due->result;
    bn_error err = {0};
    if (*due->failure.text)
        fail(stills, bn_still_id(record), &due->failure);
    else if (!(result ? bn_stills_store_rendered(stills, record, result, &err)
                      : thaw(stills, record, &err)))
        try_again_or_fail(stills, record, &err);
}

/* The listener hears first of all, for the sake of stills that ended just before a crash. */
static void *keep(void *context) {
    bn_stills *stills = context;
    for (chore due; await_chore(stills, !stills->config.ended(stills->config.context), &due);)
        if (due.record) do_chore(stills, &due);
    return NULL;
}

void bn_stills_start(bn_stills *stills) {
    if (pthread_create(&stills->thread, NULL, keep, stills) != 0) abort();
    stills->started = true;
}

void bn_stills_stop(bn_stills *stills) {
    pthread_mutex_lock(&stills->lock);
    stills->stopping = true;
    pthread_cond_signal(&stills->work);
    pthread_mutex_unlock(&stills->lock);
    if (stills->started) pthread_join(stills->thread, NULL);
    stills->started = false;
}
