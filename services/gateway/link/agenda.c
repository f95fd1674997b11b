#include "services/gateway/link/agenda.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"

const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace) {
    for (size_t i = 0; status && i < status->n_workspaces; i++)
        if (strcmp(status->workspaces[i]->workspace, workspace) == 0) return status->workspaces[i];
    return NULL;
}

static bn_agenda_slot *find_slot(bn_agenda *agenda, const char *workspace) {
    for (bn_agenda_slot *each = agenda->slots; each < agenda->slots + BN_MAX_VIEWS; each++)
        if (each->view && strcmp(each->view->workspace, workspace) == 0) return each;
    return NULL;
}

static void set_stray(bn_agenda *agenda, const char *workspace) {
    free(agenda->stray);
    agenda->stray = workspace ? bn_strdup(workspace) : NULL;
}

void bn_agenda_show(bn_agenda *agenda, const Bn__RenderSpec *view) {
    bn_agenda_slot *slot = find_slot(agenda, view->workspace);
    for (size_t i = 0; !slot && i < BN_MAX_VIEWS; i++)
        if (!agenda->slots[i].view) slot = &agenda->slots[i];
    assert(slot);
    bn_message_free(slot->view);
    *slot = (bn_agenda_slot){bn_message_clone(view), .untold = true};
}

void bn_agenda_drop(bn_agenda *agenda, const char *workspace) {
    bn_agenda_slot *slot = find_slot(agenda, workspace);
    if (!slot) return;
    set_stray(agenda, workspace);
    bn_message_free(slot->view);
    *slot = (bn_agenda_slot){0};
}

void bn_agenda_set_audience(bn_agenda *agenda, uint32_t viewers, bool slow) {
    agenda->viewers = viewers;
    agenda->slow = slow;
    agenda->audience_untold = true;
}

void bn_agenda_compare(bn_agenda *agenda, const Bn__Status *status) {
    for (bn_agenda_slot *each = agenda->slots; each < agenda->slots + BN_MAX_VIEWS; each++) {
        if (!each->view) continue;
        const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, each->view->workspace);
        each->untold |= !shown || shown->epoch != each->view->epoch ||
                        shown->display_revision != each->view->revisions->display;
    }
    for (size_t i = 0; i < status->n_workspaces; i++)
        if (!find_slot(agenda, status->workspaces[i]->workspace))
            set_stray(agenda, status->workspaces[i]->workspace);
    agenda->missed_frame = status->last_frame && status->last_frame != agenda->heard_frame;
    agenda->audience_untold |= agenda->missed_frame ||
                               status->audience->viewers != agenda->viewers ||
                               status->audience->slow != agenda->slow;
}

void bn_agenda_start_over(bn_agenda *agenda) {
    for (size_t i = 0; i < BN_MAX_VIEWS; i++) agenda->slots[i].untold = agenda->slots[i].view;
    agenda->audience_untold = true;
}

bool bn_agenda_is_due(const bn_agenda *agenda) {
    bool due = agenda->stray || agenda->audience_untold;
    for (size_t i = 0; i < BN_MAX_VIEWS; i++) due |= agenda->slots[i].untold;
    return due;
}

size_t bn_agenda_take(bn_agenda *agenda, Bn__Command *commands[BN_MAX_DUE_COMMANDS]) {
    size_t count = 0;
    Bn__Command command = BN__COMMAND__INIT;
    if (agenda->stray && !find_slot(agenda, agenda->stray)) {
        command.action_case = BN__COMMAND__ACTION_DROP;
        command.drop = agenda->stray;
        commands[count++] = bn_message_clone(&command);
    }
    set_stray(agenda, NULL);
    if (agenda->audience_untold) {
        Bn__Audience audience = BN__AUDIENCE__INIT;
        audience.viewers = agenda->viewers;
        audience.has_slow = audience.slow = agenda->slow;
        audience.has_missed_frame = audience.missed_frame = agenda->missed_frame;
        command.action_case = BN__COMMAND__ACTION_AUDIENCE;
        command.audience = &audience;
        commands[count++] = bn_message_clone(&command);
    }
    agenda->audience_untold = agenda->missed_frame = false;
    for (bn_agenda_slot *each = agenda->slots; each < agenda->slots + BN_MAX_VIEWS; each++) {
        command.action_case = BN__COMMAND__ACTION_SHOW;
        command.show = each->view;
        if (each->untold) commands[count++] = bn_message_clone(&command);
        each->untold = false;
    }
    return count;
}

void bn_agenda_clear(bn_agenda *agenda) {
    for (size_t i = 0; i < BN_MAX_VIEWS; i++) bn_message_free(agenda->slots[i].view);
    free(agenda->stray);
    *agenda = (bn_agenda){0};
}
