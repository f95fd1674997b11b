/* private.h: the members of bn_stills, for the files of this folder. */
#pragma once

#include "services/gateway/base/locked.h"
#include "services/gateway/stills/stills.h"

typedef enum {
    BN_TURN_WAITING,
    BN_TURN_RENDERING, /* The direct process has it, in this turn and the next. */
    BN_TURN_RENDERED,  /* Or it has failed. The stills' thread stores the outcome. */
    BN_TURN_OVER,
} bn_still_turn;

typedef struct {
    json_t *record;
    bn_edited_scene
        *scene; /* NULL once its turn is over, and after a restart until it is thawed. */
    bn_still_turn turn;
    json_t *result;   /* From the direct process's status, once it is rendered. */
    bn_error failure; /* Empty, or why it could not be rendered. */
    bn_error hold_up; /* Empty, or why it could not be stored yet. */
    double retry_at_s;
    uint32_t attempts;             /* At storing it. */
    double progress, seconds_left; /* As last reported; the second is NaN if unknown. */
    double best_progress;
    uint32_t losses_at_best; /* Of the connection to the direct process. */
} bn_still_entry;

/* The locks are taken in this order. */
struct bn_stills {
    bn_stills_config config;
    pthread_t thread;
    bool started;
    pthread_mutex_t developing; /* One picture at a time is in memory, and in the making. */
    pthread_mutex_t storing;    /* Held from reading a record to storing what follows from it. */

    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t work;
    GPtrArray *entries; /* Of bn_still_entry, in the order of the queue. */
    uint64_t revision;
    bool stopping;
    double s_per_sample, clean_s_per_pixel; /* Of the latest stills; NaN before any. */
};

/* These need the lock. */
static inline bn_still_entry *bn_stills_entry(const bn_stills *stills, const char *id) {
    for (guint i = 0; i < stills->entries->len; i++) {
        bn_still_entry *entry = stills->entries->pdata[i];
        if (g_str_equal(bn_still_id(entry->record), id)) return entry;
    }
    return NULL;
}

/* Hands the next stills to the direct process, if it has too few. */
void bn_stills_dispatch(bn_stills *stills);
/* Until it alone is rendered; NaN if that is unknown. */
double bn_stills_seconds_for(const bn_stills *stills, const bn_still_entry *entry);

/* This one needs `storing`. It stores the record with these members, which it takes over, and shows
 * it. A still that has ended leaves the direct process. */
bool bn_stills_update(bn_stills *stills, const json_t *record, json_t *members, bn_error *err);

/* The room on the disk, in bytes. */
double bn_stills_free_bytes(const bn_stills *stills);
