/* folder.h: the data folder, whose layout docs/data.md gives. A file in it is never changed, only
 * replaced or removed in one step, so a crash or a backup finds the old or the new.
 * A `name` is a path inside the folder. Threads: any call, from any thread. */
#pragma once

#include <glib.h>

#include "services/gateway/store/holds.h"
#include "services/gateway/store/spool.h"

#define BN_CACHE "cache"         /* Compiled blobs. */
#define BN_IMPORTS "imports"     /* Which of them each import made. */
#define BN_INCOMING "incoming"   /* Spools. */
#define BN_SCRATCH "scratch"     /* The direct process's. */
#define BN_ORIGINALS "originals" /* Users' files, by hash. */
#define BN_LOCK "lock"           /* Held by the gateway that uses the folder. */
#define BN_CHANGES_LOCK "changes.lock"

typedef struct {
    char *path, *cache, *incoming;
    bn_holds *holds;
    int lock_fd;
} bn_folder;

/* Touches nothing on the disk. */
bn_folder *bn_folder_at(const char *path);
/* Creates it if need be, and keeps other gateways out. One that is full or read-only still locks.
 */
bool bn_folder_lock(bn_folder *folder, bn_error *err);
void bn_folder_close(bn_folder *folder); /* Accepts NULL. */

/* The caller frees it. */
char *bn_folder_path(const bn_folder *folder, const char *name);
/* The sorted names in a folder, but for those that start with a dot. An absent folder is empty. */
GPtrArray *bn_folder_names(const bn_folder *folder, const char *name, bn_error *err);
/* The names of all files that cannot be made again, but for the originals. */
GPtrArray *bn_folder_durable_files(const bn_folder *folder, bn_error *err);

/* These wait for the disk, and create the folders that they need. */
bool bn_folder_write(const bn_folder *folder, const char *name, const void *data, size_t size,
                     bn_error *err);
/* `path` is a file on the same disk that has been synced. */
bool bn_folder_move_in(const bn_folder *folder, const char *path, const char *name, bn_error *err);
/* A file or a whole tree. An absent one is no failure. */
bool bn_folder_remove(const bn_folder *folder, const char *name, bn_error *err);

/* Returns a descriptor, or -1 on a disk that cannot be written. Until it is closed, no process
 * changes the folder if `exclusive`; and otherwise, none holds it so. */
int bn_folder_lock_changes(const bn_folder *folder, bool exclusive);
