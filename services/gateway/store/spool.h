/* spool.h: a file on its way into the data folder. Until it is moved there nothing refers to it, so
 * a failure or a crash leaves only a file that the next start removes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/base/error.h"

typedef struct {
    char *path;
    int fd;
    uint64_t size;
} bn_spool;

/* An unused path in `folder` that bn_spools_clear would remove. The caller frees it. */
char *bn_spool_path(const char *folder);
/* Removes what an earlier run left. */
void bn_spools_clear(const char *folder);

/* Gives the file a second name or, where the disk cannot, a synced copy. */
bool bn_spool_twin(const char *path, const char *twin, bn_error *err);

bn_spool *bn_spool_create(const char *folder, bn_error *err);
bool bn_spool_append(bn_spool *spool, const void *data, size_t size, bn_error *err);
/* Appends the file's bytes from `offset` to its end. After a failure the spool is as it was. */
bool bn_spool_append_file(bn_spool *spool, const char *path, uint64_t offset, bn_error *err);
/* Waits for the disk. */
bool bn_spool_sync(bn_spool *spool, bn_error *err);
/* Removes the file unless it was moved away. Accepts NULL. */
void bn_spool_destroy(bn_spool *spool);
