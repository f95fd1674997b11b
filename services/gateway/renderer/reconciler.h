/* reconciler.h: what the direct process should be showing, and the commands that will bring it
 * there. It knows no socket, no clock and no lock. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "proto/control.pb-c.h"

typedef struct bn_reconciler bn_reconciler;

/* It lasts as long as the process. */
bn_reconciler *bn_reconciler_create(void);

/* Copies the spec, in place of its workspace's last. */
void bn_reconciler_show(bn_reconciler *reconciler, const Bn__RenderSpec *spec);
/* Until it is shown or dropped, the direct process may keep a workspace of an earlier run. */
void bn_reconciler_reserve(bn_reconciler *reconciler, const char *workspace);
void bn_reconciler_drop(bn_reconciler *reconciler, const char *workspace);
/* It holds for the workspace's later specs too. */
void bn_reconciler_set_audience(bn_reconciler *reconciler, const Bn__Audience *audience);
/* Returns whether the last status had the workspace asleep, and so a command is due. */
bool bn_reconciler_wake(bn_reconciler *reconciler, const char *workspace);
void bn_reconciler_note_frame(bn_reconciler *reconciler, const Bn__Frame *frame);
/* Makes whatever the status disagrees with due again. */
void bn_reconciler_compare(bn_reconciler *reconciler, const Bn__Status *status);
/* Makes everything due again, for a process that may know nothing. */
void bn_reconciler_start_over(bn_reconciler *reconciler);

bool bn_reconciler_is_due(const bn_reconciler *reconciler);
/* Gives the commands that are due, unsigned, and counts them as told. */
GPtrArray *bn_reconciler_take(bn_reconciler *reconciler);

/* NULL if the status is NULL or lacks it. */
const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace);
