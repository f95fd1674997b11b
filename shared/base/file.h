/* file.h: whole files. Every error names the path and the cause. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/base/error.h"

/* Owned by whoever holds it: release `data` with free(). */
typedef struct {
    uint8_t *data;
    size_t size;
} bn_bytes;

/* Reads to the end, and adds a NUL that `size` does not count. More than `limit` bytes fail. */
bool bn_file_read(const char *path, size_t limit, bn_bytes *out, bn_error *err);
/* Replaces `path` in one step, durably. After a failure or a crash it is as it was. */
bool bn_file_replace(const char *path, const void *data, size_t size, bn_error *err);
bool bn_write_all(int fd, const void *data, size_t size); /* Sets errno on failure. */

/* Creates the folder and any missing parents. */
bool bn_folder_create(const char *path, bn_error *err);
/* Makes the renames done in the folder that holds `path` survive a power cut. */
void bn_folder_sync_parent(const char *path);
/* Removes as much of a file or tree as it can, following no links. */
void bn_path_remove(const char *path);
