/* reconciler.h: what the direct process should be showing, and the commands that will bring it
 * there. It knows no socket, no clock and no lock. A zeroed reconciler is empty. */
#pragma once

#include <stdbool.h>

#include "proto/control.pb-c.h"

enum { BN_MAX_SPECS = 4, BN_MAX_DUE_COMMANDS = BN_MAX_SPECS + 2 };

typedef struct {
    Bn__RenderSpec *spec; /* NULL when the slot is free. */
    bool untold;
} bn_reconciler_slot;

typedef struct {
    bn_reconciler_slot slots[BN_MAX_SPECS];
    uint32_t viewers;
    uint64_t heard_frame; /* The id of the last one that arrived. */
    bool slow, missed_frame, audience_untold;
    char *stray; /* A workspace that direct should forget. Its status will name any others. */
} bn_reconciler;

/* Copies the spec, in place of its workspace's last. */
void bn_reconciler_show(bn_reconciler *reconciler, const Bn__RenderSpec *spec);
void bn_reconciler_drop(bn_reconciler *reconciler, const char *workspace);
void bn_reconciler_set_audience(bn_reconciler *reconciler, uint32_t viewers, bool slow);
/* Makes whatever the status disagrees with due again. */
void bn_reconciler_compare(bn_reconciler *reconciler, const Bn__Status *status);
/* Makes everything due again, for a process that may know nothing. */
void bn_reconciler_start_over(bn_reconciler *reconciler);

bool bn_reconciler_is_due(const bn_reconciler *reconciler);
/* Gives the commands that are due, unsigned and for bn_message_free, and counts them as told. */
size_t bn_reconciler_take(bn_reconciler *reconciler, Bn__Command *commands[BN_MAX_DUE_COMMANDS]);
void bn_reconciler_clear(bn_reconciler *reconciler);

/* NULL if the status is NULL or lacks it. */
const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace);
