/* holds.h: the hashes that the collector must spare although it found no document that names them:
 * those in use, and those that came into use or into a document while it was looking.
 * Threads: any call, from any thread. */
#pragma once

#include <stdbool.h>

typedef struct bn_holds bn_holds;

bn_holds *bn_holds_create(void);
void bn_holds_destroy(bn_holds *holds);

/* Holds are counted. Both accept a NULL hash. Take one before looking for the hash's file. */
void bn_holds_take(bn_holds *holds, const char *hash);
void bn_holds_release(bn_holds *holds, const char *hash);
/* Spares the hash for that long, and in any case from a collection that has begun. */
void bn_holds_lease(bn_holds *holds, const char *hash, double seconds);

/* Says that something may have become garbage. */
void bn_holds_note_garbage(bn_holds *holds);
/* Whether that was said since the last call, or a lease ran out. If so, a collection begins. */
bool bn_holds_begin_collection(bn_holds *holds);
/* Unlinks the hash's file, unless the hash must be spared. */
void bn_holds_remove_unless_held(bn_holds *holds, const char *hash, const char *path);
