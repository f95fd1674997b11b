/* uploads.h: files that arrive in pieces, and are imported in the background, so that no request
 * lasts long enough for a proxy to cut it. They last only as long as the gateway.
 * Threads: any call, from any thread. They may wait for the disk. */
#pragma once

#include "services/gateway/workspace/studio.h"

typedef struct bn_uploads bn_uploads;

bn_uploads *bn_uploads_create(bn_studio *studio);
void bn_uploads_destroy(bn_uploads *uploads); /* Waits for imports. Accepts NULL. */

/* These return the upload as the API shows it: {id, state, received, bytes, error}. */
json_t *bn_uploads_begin(bn_uploads *uploads, bn_item item, uint64_t bytes, bn_error *err);
/* The piece may overlap what is there, but leave no gap. The last one starts the import. */
json_t *bn_uploads_add(bn_uploads *uploads, const char *id, uint64_t offset, const bn_spool *piece,
                       bn_error *err);
json_t *bn_uploads_read(bn_uploads *uploads, const char *id, bn_error *err);

bool bn_uploads_cancel(bn_uploads *uploads, const char *id, bn_error *err);
/* Frees those that nobody has touched for long. */
void bn_uploads_expire(bn_uploads *uploads);
