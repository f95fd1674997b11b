/* draft.h: a file on its way into the library. Until it is published nothing refers to it, so a
 * failure or a crash leaves only a file that the next start removes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "services/gateway/fault.h"

typedef struct {
    char *path; /* NULL once published. */
    int fd;
    uint64_t size;
} bn_draft;

/* An unused path in `folder` that bn_drafts_clear would remove. The caller frees it. */
char *bn_draft_path(const char *folder);
/* Removes what an earlier run left. */
void bn_drafts_clear(const char *folder);

bn_draft *bn_draft_create(const char *folder, bn_fault *fault);
bool bn_draft_append(bn_draft *draft, const void *data, size_t size, bn_fault *fault);
/* Appends the file's bytes from `offset` to its end. After a failure the draft is as it was. */
bool bn_draft_append_file(bn_draft *draft, const char *path, uint64_t offset, bn_fault *fault);
/* Waits for the disk. */
bool bn_draft_sync(bn_draft *draft, bn_fault *fault);
/* Makes a synced draft the file at `path`, in one step. */
bool bn_draft_publish(bn_draft *draft, const char *path, bn_fault *fault);
/* Removes the file unless it was published. Accepts NULL. */
void bn_draft_destroy(bn_draft *draft);
