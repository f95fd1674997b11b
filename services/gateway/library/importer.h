/* importer.h: running bounce-import. */
#pragma once

#include <stdatomic.h>

#include "services/gateway/base/json.h"

typedef struct {
    int stop_fd;               /* Readable when the gateway is stopping. */
    const atomic_bool *cancel; /* Optional. */
} bn_interruption;

/* How long an interruption may go unnoticed. */
enum { BN_INTERRUPTION_MS = 50 };

/* Sets the error if it is true. */
bool bn_is_interrupted(bn_interruption interruption, bn_error *err);

/* `argv` starts with the program's name and ends with NULL. Blocks, and returns the report. */
json_t *bn_importer_run(const char *const *argv, bn_interruption interruption, bn_error *err);
