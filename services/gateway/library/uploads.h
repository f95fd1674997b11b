/* uploads.h: files that arrive in chunks, and are imported in the background, so that no request
 * lasts long enough for a proxy to cut it. They last only as long as the gateway.
 * Threads: any call, from any thread. They may wait for the disk, but for no import. */
#pragma once

#include "services/gateway/library/library.h"

typedef struct bn_uploads bn_uploads;

/* A whole file, and what is to become of it. */
typedef struct {
    bn_destination to;
    bool is_project; /* Not a scene's own file, but all that belongs to the scene. */
    bn_spool *file;
    /* Optional. Setting it first decides: a client does so to cancel, and the import does just
     * before it changes the library. */
    atomic_bool *decided;
} bn_arrival;

/* Returns what the API says of the result, which has the item's "name". */
typedef json_t *bn_arrival_handler(void *context, const bn_arrival *arrival, bn_error *err);

bn_uploads *bn_uploads_create(const bn_folder *folder, bn_arrival_handler *handle, void *context);
void bn_uploads_destroy(bn_uploads *uploads); /* Waits for imports. Accepts NULL. */

/* These return the upload as the API shows it. */

/* Takes from `expected` where the file is to go, and whether it is a project. */
json_t *bn_uploads_begin(bn_uploads *uploads, const bn_arrival *expected, uint64_t bytes,
                         bn_error *err);
/* The chunk may overlap what is there, but leave no gap. The last one starts the import. */
json_t *bn_uploads_add(bn_uploads *uploads, const char *id, uint64_t offset, const bn_spool *chunk,
                       bn_error *err);
json_t *bn_uploads_read(bn_uploads *uploads, const char *id, bn_error *err);

/* Forgets the upload. Unless it was done, the library stays as it was: the result's "cancelled". */
json_t *bn_uploads_cancel(bn_uploads *uploads, const char *id, bn_error *err);
/* Frees those that nobody has touched for long. */
void bn_uploads_expire(bn_uploads *uploads);
