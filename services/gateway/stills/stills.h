/* stills.h: the queue of stills, and the gallery of those that have ended.
 * Ownership: a call that returns a record (see record.h) gives a new reference.
 * Threads:   any call, from any thread. A thread of its own stores what has been rendered. */
#pragma once

#include "services/gateway/stills/order.h"

typedef struct bn_stills bn_stills;

typedef struct {
    const bn_folder *folder;
    bn_imports *imports;
    bn_renderer *renderer;
    atomic_uint_fast64_t *epochs;
    uint32_t quota_mb;
    /* Nothing is stored, or read from the folder: a still stays in the direct process. */
    bool in_memory;
    /* Called from the stills' thread, with no lock held, after one is done or has failed. If it
     * returns false, it is called again a little later. */
    bool (*ended)(void *context);
    void *context;
} bn_stills_config;

/* With those of the data folder. Call it before the renderer starts. */
bn_stills *bn_stills_create(const bn_stills_config *config, bn_error *err);
void bn_stills_start(bn_stills *stills);
void bn_stills_stop(bn_stills *stills);    /* After the renderer has stopped. */
void bn_stills_destroy(bn_stills *stills); /* Accepts NULL. */

/* The calls in this group never wait. */
json_t *bn_stills_find(bn_stills *stills, const char *id, bn_error *err);
/* In the order of the queue, hidden ones included. */
json_t *bn_stills_records(bn_stills *stills);
/* The best that has the subject and the shape of `wanted`, and a longer side of at least that. */
json_t *bn_stills_find_like(bn_stills *stills, const json_t *wanted, uint32_t least_size);
/* Changes when a still is ordered, begins, ends, is changed or goes. */
uint64_t bn_stills_revision(bn_stills *stills);

/* As the API shows them: {stills, clean_s_per_megapixel, bytes, quota_bytes}. With an id, `stills`
 * has at most that one. `status` may be NULL. */
json_t *bn_stills_describe(bn_stills *stills, const Bn__Status *status, const char *id);

typedef struct {
    uint32_t queued, done, failed;
    uint32_t workers; /* That the queue asks for. */
    double bytes, quota_bytes;
    double seconds_left; /* NaN if it is unknown. */
} bn_stills_tally;

bn_stills_tally bn_stills_count(bn_stills *stills);
/* Keeps the direct process supplied, and notices what has ended. `status` may be NULL. */
void bn_stills_observe(bn_stills *stills, const Bn__Status *status);

/* The rest wait for the disk. */

/* Queues an array of bn_still_order: all of them, or none. */
bool bn_stills_add(bn_stills *stills, const GPtrArray *orders, bn_error *err);
bool bn_stills_delete(bn_stills *stills, const char *id, bn_error *err);
bool bn_stills_hide(bn_stills *stills, const char *id, bn_error *err);
/* For one that is done. `changes` are settings of the look. */
bool bn_stills_change_look(bn_stills *stills, const char *id, const json_t *changes, bn_error *err);
bool bn_stills_read_jpeg(bn_stills *stills, const char *id, const char *size, bn_bytes *out,
                         bn_error *err);
/* Returns -1 after a failure. */
int bn_stills_open_jpeg(bn_stills *stills, const char *id, const char *size, bn_error *err);

/* A file's bytes, or else its open descriptor. */
typedef struct {
    bn_bytes bytes;
    int fd;
} bn_still_image;

/* Of a still that is done, or as far as it has come. The request's workspace is ignored. */
bool bn_stills_image(bn_stills *stills, const char *id, const Bn__ImageRequest *request,
                     bn_still_image *out, bn_error *err);
