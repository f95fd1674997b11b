#include "services/gateway/renderer/reconciler.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace) {
    for (size_t i = 0; status && i < status->n_workspaces; i++)
        if (strcmp(status->workspaces[i]->workspace, workspace) == 0) return status->workspaces[i];
    return NULL;
}

static bn_reconciler_slot *find_slot(bn_reconciler *reconciler, const char *workspace) {
    for (bn_reconciler_slot *each = reconciler->slots; each < reconciler->slots + BN_MAX_SPECS;
         each++)
        if (each->spec && strcmp(each->spec->workspace, workspace) == 0) return each;
    return NULL;
}

static void set_stray(bn_reconciler *reconciler, const char *workspace) {
    free(reconciler->stray);
    reconciler->stray = workspace ? bn_strdup(workspace) : NULL;
}

void bn_reconciler_show(bn_reconciler *reconciler, const Bn__RenderSpec *spec) {
    bn_reconciler_slot *slot = find_slot(reconciler, spec->workspace);
    for (size_t i = 0; !slot && i < BN_MAX_SPECS; i++)
        if (!reconciler->slots[i].spec) slot = &reconciler->slots[i];
    assert(slot);
    bn_message_free(slot->spec);
    Bn__Share share = BN__SHARE__INIT;
    share.has_streamed = share.has_queued = true;
    share.streamed = strcmp(spec->workspace, BN_LIVE_WORKSPACE) == 0;
    share.queued = !share.streamed;
    Bn__RenderSpec shared = *spec;
    shared.share = spec->share ?: &share;
    *slot = (bn_reconciler_slot){bn_message_clone(&shared), .untold = true};
}

void bn_reconciler_drop(bn_reconciler *reconciler, const char *workspace) {
    bn_reconciler_slot *slot = find_slot(reconciler, workspace);
    if (!slot) return;
    set_stray(reconciler, workspace);
    bn_message_free(slot->spec);
    *slot = (bn_reconciler_slot){0};
}

void bn_reconciler_set_audience(bn_reconciler *reconciler, uint32_t viewers, bool slow) {
    reconciler->viewers = viewers;
    reconciler->slow = slow;
    reconciler->audience_untold = true;
}

void bn_reconciler_compare(bn_reconciler *reconciler, const Bn__Status *status) {
    for (bn_reconciler_slot *each = reconciler->slots; each < reconciler->slots + BN_MAX_SPECS;
         each++) {
        if (!each->spec) continue;
        const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, each->spec->workspace);
        each->untold |= !shown || shown->epoch != each->spec->epoch ||
                        shown->display_revision != each->spec->revisions->display;
    }
    for (size_t i = 0; i < status->n_workspaces; i++)
        if (!find_slot(reconciler, status->workspaces[i]->workspace))
            set_stray(reconciler, status->workspaces[i]->workspace);
    const Bn__WorkspaceStatus *live = bn_status_of_workspace(status, BN_LIVE_WORKSPACE);
    if (!live) return;
    reconciler->missed_frame = live->last_frame && live->last_frame != reconciler->heard_frame;
    reconciler->audience_untold |= reconciler->missed_frame ||
                                   live->audience->viewers != reconciler->viewers ||
                                   live->audience->slow != reconciler->slow;
}

void bn_reconciler_start_over(bn_reconciler *reconciler) {
    for (size_t i = 0; i < BN_MAX_SPECS; i++)
        reconciler->slots[i].untold = reconciler->slots[i].spec;
    reconciler->audience_untold = true;
}

bool bn_reconciler_is_due(const bn_reconciler *reconciler) {
    bool due = reconciler->stray || reconciler->audience_untold;
    for (size_t i = 0; i < BN_MAX_SPECS; i++) due |= reconciler->slots[i].untold;
    return due;
}

size_t bn_reconciler_take(bn_reconciler *reconciler, Bn__Command *commands[BN_MAX_DUE_COMMANDS]) {
    size_t count = 0;
    Bn__Command command = BN__COMMAND__INIT;
    if (reconciler->stray && !find_slot(reconciler, reconciler->stray)) {
        command.action_case = BN__COMMAND__ACTION_DROP;
        command.drop = reconciler->stray;
        commands[count++] = bn_message_clone(&command);
    }
    set_stray(reconciler, NULL);
    if (reconciler->audience_untold) {
        Bn__Audience audience = BN__AUDIENCE__INIT;
        audience.workspace = BN_LIVE_WORKSPACE;
        audience.viewers = reconciler->viewers;
        audience.has_slow = audience.slow = reconciler->slow;
        audience.has_missed_frame = audience.missed_frame = reconciler->missed_frame;
        command.action_case = BN__COMMAND__ACTION_AUDIENCE;
        command.audience = &audience;
        commands[count++] = bn_message_clone(&command);
    }
    reconciler->audience_untold = reconciler->missed_frame = false;
    for (bn_reconciler_slot *each = reconciler->slots; each < reconciler->slots + BN_MAX_SPECS;
         each++) {
        command.action_case = BN__COMMAND__ACTION_SHOW;
        command.show = each->spec;
        if (each->untold) commands[count++] = bn_message_clone(&command);
        each->untold = false;
    }
    return count;
}

void bn_reconciler_clear(bn_reconciler *reconciler) {
    for (size_t i = 0; i < BN_MAX_SPECS; i++) bn_message_free(reconciler->slots[i].spec);
    free(reconciler->stray);
    *reconciler = (bn_reconciler){0};
}
