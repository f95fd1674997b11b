/* agenda.h: what the direct process should be showing, and the commands that will bring it there.
 * It knows no socket, no clock and no lock. A zeroed agenda is empty. */
#pragma once

#include <stdbool.h>

#include "proto/control.pb-c.h"

enum { BN_MAX_VIEWS = 4, BN_MAX_DUE_COMMANDS = BN_MAX_VIEWS + 2 };

typedef struct {
    Bn__RenderSpec *view; /* NULL when the slot is free. */
    bool untold;
} bn_agenda_slot;

typedef struct {
    bn_agenda_slot slots[BN_MAX_VIEWS];
    uint32_t viewers;
    uint64_t heard_frame; /* The id of the last one that arrived. */
    bool slow, missed_frame, audience_untold;
    char *stray; /* A workspace that direct should forget. Its status will name any others. */
} bn_agenda;

/* Copies the view, in place of its workspace's last. */
void bn_agenda_show(bn_agenda *agenda, const Bn__RenderSpec *view);
void bn_agenda_drop(bn_agenda *agenda, const char *workspace);
void bn_agenda_set_audience(bn_agenda *agenda, uint32_t viewers, bool slow);
/* Makes whatever the status disagrees with due again. */
void bn_agenda_compare(bn_agenda *agenda, const Bn__Status *status);
/* Makes everything due again, for a process that may know nothing. */
void bn_agenda_start_over(bn_agenda *agenda);

bool bn_agenda_is_due(const bn_agenda *agenda);
/* Gives the commands that are due, unsigned and for bn_message_free, and counts them as told. */
size_t bn_agenda_take(bn_agenda *agenda, Bn__Command *commands[BN_MAX_DUE_COMMANDS]);
void bn_agenda_clear(bn_agenda *agenda);

/* NULL if the status is NULL or lacks it. */
const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace);
