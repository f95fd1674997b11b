/* folder.h: the data folder: its format, its lock, and the JSON documents in it. docs/api.md has
 * the layout. */
#pragma once

#include "services/gateway/base/json.h"
#include "shared/base/error.h"

/* Raise it only together with code that converts every earlier format. */
enum { BN_DATA_FORMAT = 1 };

typedef struct {
    char *path, *cache, *incoming;
    char *id; /* Random, and as old as the folder: it tells two installations apart. */
    int lock_fd;
} bn_folder;

/* Creates the folder if need be, and locks it. One that is full or read-only still opens. */
bn_folder *bn_folder_open(const char *path, bn_error *err);
void bn_folder_close(bn_folder *folder); /* Accepts NULL. */

/* Returns the document as the program keeps it, or NULL if it is invalid. */
typedef json_t *bn_document_reader(const json_t *stored, bn_error *err);

/* NULL if there is none. A damaged one is renamed to PATH.damaged, so that no later save
 * overwrites what a person could still repair. */
json_t *bn_document_load(const char *path, bn_document_reader *reader);
/* Durably, and in one step. Creates the folder that holds it. */
bool bn_document_save(const char *path, const json_t *document, bn_error *err);

/* Calls `visit` with the name of each entry that does not start with a dot, in order. */
void bn_folder_list(const char *path, void (*visit)(void *context, const char *name),
                    void *context);
