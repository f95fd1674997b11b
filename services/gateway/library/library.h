/* library.h: the index of scenes and assets, in memory and in the data folder.
 * Threads: any call, from any thread. Those that change it wait for the disk, one at a time; the
 * others never wait. Each item that a call gives is the caller's to clear. */
#pragma once

#include "services/gateway/library/item.h"

typedef struct bn_library bn_library;

/* It keeps `earlier` revisions of each item beside the current one. */
bn_library *bn_library_open(const bn_folder *folder, uint32_t earlier, bn_error *err);
void bn_library_destroy(bn_library *library); /* Accepts NULL. */
/* Tries again to read the items that could not be read. */
void bn_library_retry(bn_library *library);
/* Rises with each change. */
uint64_t bn_library_version(bn_library *library);
void bn_library_note_change(bn_library *library);

/* The name or the id may be any text. An id fails with BN_ERR_MISSING only if its item is gone. */
bool bn_library_find(bn_library *library, bn_item_kind kind, const char *name, bn_item *out,
                     bn_error *err);
bool bn_library_find_id(bn_library *library, bn_item_kind kind, const char *id, bn_item *out,
                        bn_error *err);
/* Of bn_item: the built-in one first, and then by name. */
GArray *bn_library_list(bn_library *library, bn_item_kind kind);

/* What to do when the name is in use. */
typedef enum { BN_EXISTING_REPLACE, BN_EXISTING_KEEP_BOTH, BN_EXISTING_REFUSE } bn_existing;
#define BN_EXISTING_WORDS "replace|keep-both|refuse"

/* Where a new file is to go. */
typedef struct {
    bn_item_kind kind;
    const char *name;
    bn_existing existing;
    /* Optional: where it lies on this machine. It replaces only what came from there. */
    const char *path;
    /* One of many small changes in a row, of which only the last is kept as a revision. */
    bool amend;
    /* Optional: the revision of the item of that name that it succeeds, whatever its path. That
     * must still be the current one. */
    const json_t *after;
} bn_destination;

/* Whether a file may go there now. *replaced stays zeroed if it would be a new item. */
bool bn_library_check(bn_library *library, const bn_destination *to, bn_item *replaced,
                      bn_error *err);
/* Enters the source of `compiled`, as a new item or as the next revision of one. */
bool bn_library_add(bn_library *library, const bn_destination *to, const bn_compiled *compiled,
                    bn_item *out, bn_error *err);
/* Enters an item that has a new id, under its name or the nearest that is free. */
bool bn_library_insert(bn_library *library, const bn_item *item, bn_item *out, bn_error *err);
/* Makes an earlier revision the current one. None is lost. */
bool bn_library_restore(bn_library *library, const bn_item *item, const char *revision,
                        bn_error *err);
/* Records what the item's current revision was compiled to. A failure costs only an import. */
void bn_library_note_import(bn_library *library, const bn_item *item, const bn_compiled *compiled);
/* With all the files in its folder. */
bool bn_library_remove(bn_library *library, const bn_item *item, bn_error *err);
