/* library.h: the scenes and environment maps in the data folder. An item exists once its original
 * does; what was compiled from it is a cache, which these calls rebuild when they must.
 * Threads: any call, from any thread, but one at a time may change an item. All use the disk. */
#pragma once

#include "services/gateway/base/name.h"
#include "services/gateway/store/compiled.h"
#include "services/gateway/store/folder.h"
#include "services/gateway/store/spool.h"

typedef enum { BN_SCENES, BN_ENVIRONMENTS } bn_item_kind;

typedef struct {
    bn_item_kind kind;
    const char *name;
} bn_item;

typedef struct {
    const bn_folder *folder;
    uint32_t memory_mb; /* Of a renderer, or 0 for this machine's. */
    int stop_fd;        /* Interrupts imports. */
    bool temporary;     /* The folder goes with this run, so imports need not wait for the disk. */
    /* A scene that is read where it lies and not copied, or NULLs. */
    const char *borrowed_name, *borrowed_path;
} bn_library;

/* The path of one of the item's files, which the caller frees. */
char *bn_library_path(const bn_library *library, bn_item item, const char *file);
/* Whether the item exists. Its name may be anything. */
bool bn_library_has(const bn_library *library, bn_item item, bn_error *err);
/* [{name, bytes}], with "triangles" for scenes. */
json_t *bn_library_list(const bn_library *library, bn_item_kind kind);
/* Returns a descriptor for reading the file as it was given, or -1. */
int bn_library_open_original(const bn_library *library, bn_item item, bn_error *err);
bool bn_library_remove(const bn_library *library, bn_item item, bn_error *err);

/* In the rest, `edits` are the scene's, whose "model" steers the importer; NULL for a map. */

/* The compiled item if the cache has all of it, intact and up to date. */
bn_compiled *bn_library_cached(const bn_library *library, bn_item item, const json_t *edits);
/* Imports the original again. */
bn_compiled *bn_library_rebuild(const bn_library *library, bn_item item, const json_t *edits,
                                bn_error *err);

/* A file that imports well, and is ready to enter the library. */
typedef struct {
    bn_item item;
    bn_spool *original; /* Its owner is whoever made it. */
    json_t *recipe, *report;
} bn_candidate;

/* Imports an upload, changing nothing but the cache. Clear the candidate even after a failure. */
bool bn_library_try_upload(const bn_library *library, const json_t *edits, bn_candidate *candidate,
                           bn_error *err);
/* The same for a file of this machine. Fills the empty original with it, or with a zip of it and
 * the files that it needs. */
bool bn_library_try_file(const bn_library *library, const char *path, const json_t *edits,
                         bn_candidate *candidate, bn_error *err);
/* Adds the item, or replaces its original, in one step. */
bool bn_library_enter(const bn_library *library, bn_candidate *candidate, bn_error *err);
void bn_candidate_clear(bn_candidate *candidate);

/* Adds the blobs of every item to `used`. */
void bn_library_mark(const bn_library *library, json_t *used);
