#include "services/gateway/data/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "services/gateway/data/folder.h"
#include "shared/base/memory.h"
#include "shared/wire/secret.h"

#define PREFIX "bounce-draft-"

enum { COPY_STEP = 1 << 26 };

static bool refuse_storing(bn_fault *fault) {
    return bn_refuse(fault, BN_NOT_STORED, "the file cannot be stored in the data folder: %s",
                     strerror(errno));
}

char *bn_draft_path(const char *folder) {
    uint64_t number = 0;
    bn_random_bytes(&number, sizeof number);
    return bn_format("%s/" PREFIX "%016" PRIx64, folder, number);
}

static void remove_if_draft(void *folder, const char *name) {
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) return;
    char *path = bn_format("%s/%s", (const char *)folder, name);
    bn_path_remove(path);
    free(path);
}

void bn_drafts_clear(const char *folder) {
    bn_folder_list(folder, remove_if_draft, (void *)folder);
}

bn_draft *bn_draft_create(const char *folder, bn_fault *fault) {
    if (!bn_folder_create(folder, bn_blamed(fault, BN_NOT_STORED))) return NULL;
    bn_draft *draft = bn_alloc(1, sizeof *draft);
    draft->path = bn_draft_path(folder);
    draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (draft->fd >= 0) return draft;
    refuse_storing(fault);
    bn_draft_destroy(draft);
    return NULL;
}

bool bn_draft_append(bn_draft *draft, const void *data, size_t size, bn_fault *fault) {
    if (!bn_write_all(draft->fd, data, size)) return refuse_storing(fault);
    draft->size += size;
    return true;
}

bool bn_draft_append_file(bn_draft *draft, const char *path, uint64_t offset, bn_fault *fault) {
    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) return bn_refuse(fault, BN_NOT_STORED, "read %s: %s", path, strerror(errno));
    off_t position = (off_t)offset;
    ssize_t copied = lseek(draft->fd, (off_t)draft->size, SEEK_SET) < 0 ? -1 : 1;
    while (copied > 0) copied = sendfile(draft->fd, source, &position, COPY_STEP);
    bool ok = copied == 0 || refuse_storing(fault);
    if (ok) draft->size += (uint64_t)position - offset;
    close(source);
    return ok;
}

bool bn_draft_sync(bn_draft *draft, bn_fault *fault) {
    return fsync(draft->fd) == 0 || refuse_storing(fault);
}

bool bn_draft_publish(bn_draft *draft, const char *path, bn_fault *fault) {
    if (rename(draft->path, path) != 0) return refuse_storing(fault);
    bn_folder_sync_parent(path);
    free(draft->path);
    draft->path = NULL;
    return true;
}

void bn_draft_destroy(bn_draft *draft) {
    if (!draft) return;
    if (draft->fd >= 0) close(draft->fd);
    if (draft->path) unlink(draft->path);
    free(draft->path);
    free(draft);
}
