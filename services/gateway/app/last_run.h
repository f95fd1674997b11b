/* last_run.h: what one run of the gateway tells the next, beside the users' work: how far the
 * epochs have come, and how it left the pool. */
#pragma once

#include "services/gateway/pool/demand.h"

#define BN_LAST_RUN_FILE "run.json"

typedef struct {
    uint64_t first_epoch; /* Above every epoch of the last run. */
    bn_last_pool pool;
    int supervisor; /* The process that runs the workers, or 0 for Kubernetes. */
    json_t *saved;
} bn_last_run;

bool bn_last_run_load(const bn_folder *folder, bool is_supervised, bn_last_run *out, bn_error *err);
/* Writes only if it must. A failure loses nothing of the users'. */
void bn_last_run_save(const bn_folder *folder, uint64_t epoch, bn_workers workers,
                      bn_last_run *run);
void bn_last_run_clear(bn_last_run *run);
