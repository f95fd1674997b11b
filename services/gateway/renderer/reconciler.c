#include "services/gateway/renderer/reconciler.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"

/* The commands of one workspace, in the order in which they are sent. */
enum { DROP = 1, SHOW = 2, AUDIENCE = 4, WAKE = 8 };

typedef struct {
    char *workspace;
    Bn__RenderSpec *spec; /* NULL if the direct process should not have it. */
    uint32_t viewers;
    bool slow, linear;
    uint64_t heard_frame; /* The id of the last one that arrived. */
    bool missed_frame, asleep, reported, reserved;
    unsigned due;
} entry;

struct bn_reconciler {
    GHashTable *by_workspace;
    GQueue due; /* The entries with commands due, longest waiting first. */
};

const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace) {
    for (size_t i = 0; status && i < status->n_workspaces; i++)
        if (strcmp(status->workspaces[i]->workspace, workspace) == 0) return status->workspaces[i];
    return NULL;
}

static void free_entry(void *value) {
    entry *self = value;
    bn_message_free(self->spec);
    free(self->workspace);
    free(self);
}

bn_reconciler *bn_reconciler_create(void) {
    bn_reconciler *reconciler = bn_alloc(1, sizeof *reconciler);
    reconciler->by_workspace = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);
    return reconciler;
}

static entry *entry_of(bn_reconciler *reconciler, const char *workspace) {
    entry *self = g_hash_table_lookup(reconciler->by_workspace, workspace);
    if (self) return self;
    self = bn_alloc(1, sizeof *self);
    self->workspace = bn_strdup(workspace);
    g_hash_table_insert(reconciler->by_workspace, self->workspace, self);
    return self;
}

static void make_due(bn_reconciler *reconciler, entry *self, unsigned commands) {
    if (!self->due) g_queue_push_tail(&reconciler->due, self);
    self->due |= commands;
}

void bn_reconciler_show(bn_reconciler *reconciler, const Bn__RenderSpec *spec) {
    entry *self = entry_of(reconciler, spec->workspace);
    make_due(reconciler, self, !self->spec && self->viewers ? SHOW | AUDIENCE : SHOW);
    bn_message_free(self->spec);
    self->spec = bn_message_clone(spec);
    self->asleep = false;
}

void bn_reconciler_reserve(bn_reconciler *reconciler, const char *workspace) {
    entry_of(reconciler, workspace)->reserved = true;
}

void bn_reconciler_drop(bn_reconciler *reconciler, const char *workspace) {
    entry *self = entry_of(reconciler, workspace);
    self->reserved = false;
    bn_message_free(g_steal_pointer(&self->spec));
    make_due(reconciler, self, DROP);
}

void bn_reconciler_set_audience(bn_reconciler *reconciler, const Bn__Audience *audience) {
    entry *self = entry_of(reconciler, audience->workspace);
    self->viewers = audience->viewers;
    self->slow = audience->slow;
    self->linear = audience->linear;
    make_due(reconciler, self, AUDIENCE);
}

bool bn_reconciler_wake(bn_reconciler *reconciler, const char *workspace) {
    entry *self = g_hash_table_lookup(reconciler->by_workspace, workspace);
    if (!self || !self->asleep) return false;
    self->asleep = false;
    make_due(reconciler, self, WAKE);
    return true;
}

void bn_reconciler_note_frame(bn_reconciler *reconciler, const Bn__Frame *frame) {
    entry *self =
        frame->workspace ? g_hash_table_lookup(reconciler->by_workspace, frame->workspace) : NULL;
    if (self) self->heard_frame = frame->id;
}

static void compare_one(bn_reconciler *reconciler, const Bn__WorkspaceStatus *shown) {
    static const Bn__Audience nobody = BN__AUDIENCE__INIT;
    entry *self = entry_of(reconciler, shown->workspace);
    self->reported = true;
    if (!self->spec) {
        if (!self->reserved) make_due(reconciler, self, DROP);
        return;
    }
    if (shown->epoch != self->spec->epoch ||
        shown->display_revision != self->spec->revisions->display)
        make_due(reconciler, self, SHOW);
    const Bn__Audience *told = shown->audience ? shown->audience : &nobody;
    self->asleep = shown->state == BN__WORKSPACE_STATUS__STATE__ASLEEP;
    self->missed_frame = shown->last_frame && shown->last_frame != self->heard_frame;
    if (self->missed_frame || told->viewers != self->viewers || told->slow != self->slow ||
        told->linear != self->linear)
        make_due(reconciler, self, AUDIENCE);
}

void bn_reconciler_compare(bn_reconciler *reconciler, const Bn__Status *status) {
    for (size_t i = 0; i < status->n_workspaces; i++)
        compare_one(reconciler, status->workspaces[i]);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reconciler->by_workspace);
    for (gpointer value; g_hash_table_iter_next(&each, NULL, &value);) {
        entry *self = value;
        if (self->spec && !self->reported) make_due(reconciler, self, SHOW | AUDIENCE);
        self->reported = false;
    }
}

void bn_reconciler_start_over(bn_reconciler *reconciler) {
    bn_reconciler_compare(reconciler, &(Bn__Status)BN__STATUS__INIT);
}

bool bn_reconciler_is_due(const bn_reconciler *reconciler) { return reconciler->due.length; }

static void add_commands(const entry *self, GPtrArray *commands) {
    Bn__Command command = BN__COMMAND__INIT;
    if (self->due & DROP) {
        command.action_case = BN__COMMAND__ACTION_DROP;
        command.drop = self->workspace;
        g_ptr_array_add(commands, bn_message_clone(&command));
    }
    if (!self->spec) return;
    if (self->due & SHOW) {
        command.action_case = BN__COMMAND__ACTION_SHOW;
        command.show = self->spec;
        g_ptr_array_add(commands, bn_message_clone(&command));
    }
    if (self->due & AUDIENCE) {
        Bn__Audience audience = BN__AUDIENCE__INIT;
        audience.workspace = self->workspace;
        audience.viewers = self->viewers;
        audience.has_slow = audience.slow = self->slow;
        audience.has_linear = audience.linear = self->linear;
        audience.has_missed_frame = audience.missed_frame = self->missed_frame;
        command.action_case = BN__COMMAND__ACTION_AUDIENCE;
        command.audience = &audience;
        g_ptr_array_add(commands, bn_message_clone(&command));
    }
    if (self->due & WAKE) {
        command.action_case = BN__COMMAND__ACTION_WAKE;
        command.wake = self->workspace;
        g_ptr_array_add(commands, bn_message_clone(&command));
    }
}

GPtrArray *bn_reconciler_take(bn_reconciler *reconciler) {
    GPtrArray *commands = g_ptr_array_new_with_free_func(bn_message_free);
    for (entry *self; (self = g_queue_pop_head(&reconciler->due));) {
        add_commands(self, commands);
        self->due = 0;
        self->missed_frame = false;
        if (!self->spec && !self->viewers)
            g_hash_table_remove(reconciler->by_workspace, self->workspace);
    }
    return commands;
}
