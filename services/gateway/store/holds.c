#include "services/gateway/store/holds.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "services/gateway/base/locked.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

typedef struct {
    unsigned count;
    double until_s;
    bool spared; /* A collection wanted to remove it. */
} hold;

struct bn_holds {
    pthread_mutex_t lock;
    GHashTable *by_hash; /* An entry stays until a collection begins after its use has ended. */
    bool has_garbage;
};

bn_holds *bn_holds_create(void) {
    bn_holds *holds = bn_alloc(1, sizeof *holds);
    *holds = (bn_holds){PTHREAD_MUTEX_INITIALIZER,
                        g_hash_table_new_full(g_str_hash, g_str_equal, free, free), true};
    return holds;
}

void bn_holds_destroy(bn_holds *holds) {
    g_hash_table_destroy(holds->by_hash);
    free(holds);
}

static hold *hold_of(bn_holds *holds, const char *hash) {
    hold *found = g_hash_table_lookup(holds->by_hash, hash);
    if (!found) g_hash_table_insert(holds->by_hash, bn_strdup(hash), found = g_new0(hold, 1));
    return found;
}

void bn_holds_take(bn_holds *holds, const char *hash) {
    BN_LOCKED(&holds->lock);
    if (hash) hold_of(holds, hash)->count++;
}

void bn_holds_release(bn_holds *holds, const char *hash) {
    BN_LOCKED(&holds->lock);
    if (hash) holds->has_garbage |= --hold_of(holds, hash)->count == 0;
}

void bn_holds_lease(bn_holds *holds, const char *hash, double seconds) {
    BN_LOCKED(&holds->lock);
    hold *found = hold_of(holds, hash);
    found->until_s = fmax(found->until_s, bn_now_s() + seconds);
}

void bn_holds_note_garbage(bn_holds *holds) {
    BN_LOCKED(&holds->lock);
    holds->has_garbage = true;
}

static gboolean has_ended(gpointer hash, gpointer value, gpointer context) {
    const hold *each = value;
    bool ended = !each->count && each->until_s <= bn_now_s();
    ((bn_holds *)context)->has_garbage |= ended && each->spared;
    return ended;
}

bool bn_holds_begin_collection(bn_holds *holds) {
    BN_LOCKED(&holds->lock);
    g_hash_table_foreach_remove(holds->by_hash, has_ended, holds);
    bool due = holds->has_garbage;
    holds->has_garbage = false;
    return due;
}

void bn_holds_remove_unless_held(bn_holds *holds, const char *hash, const char *path) {
    BN_LOCKED(&holds->lock);
    hold *found = g_hash_table_lookup(holds->by_hash, hash);
    if (found)
        found->spared = true;
    else
        unlink(path);
}
