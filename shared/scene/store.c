#include "shared/scene/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

#define STAGING_PREFIX ".staging-"

struct bn_store_batch {
    char *folder, *staging;
    int staging_fd; /* Locked for as long as the batch lives. */
    pthread_mutex_t lock;
    bn_hash *added;
    size_t count, capacity;
};

static char *path_of(const char *folder, const bn_hash *hash) {
    char name[BN_HASH_TEXT];
    bn_hash_to_text(hash, name);
    return bn_format("%s/%s", folder, name);
}

static bool is_stored(const char *folder, const bn_hash *hash, size_t size) {
    char *path = path_of(folder, hash);
    struct stat found;
    bool stored = stat(path, &found) == 0 && (size_t)found.st_size == size;
    free(path);
    return stored;
}

/* Returns a descriptor that holds the folder's lock, or -1. */
static int lock_folder(const char *path, int how) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || flock(fd, how) == 0) return fd;
    close(fd);
    return -1;
}

static void remove_abandoned_batches(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, STAGING_PREFIX, strlen(STAGING_PREFIX)) != 0) continue;
        char *path = bn_format("%s/%s", folder, entry->d_name);
        int fd = lock_folder(path, LOCK_EX | LOCK_NB);
        if (fd >= 0) {
            bn_path_remove(path);
            close(fd);
        }
        free(path);
    }
    closedir(listing);
}

bn_store_batch *bn_store_begin(const char *folder, bn_error *err) {
    if (!bn_folder_create(folder, err)) return NULL;
    bn_store_batch *batch = bn_alloc(1, sizeof *batch);
    batch->folder = bn_strdup(folder);
    batch->staging = bn_format("%s/" STAGING_PREFIX "XXXXXX", folder);
    pthread_mutex_init(&batch->lock, NULL);

    int turn = lock_folder(folder, LOCK_EX); /* A new batch looks abandoned until locked. */
    remove_abandoned_batches(folder);
    batch->staging_fd = mkdtemp(batch->staging) ? lock_folder(batch->staging, LOCK_SH) : -1;
    if (batch->staging_fd < 0) bn_error_set_system(err, "write to %s", folder);
    if (turn >= 0) close(turn);
    if (batch->staging_fd >= 0) return batch;
    bn_store_end(batch);
    return NULL;
}

bool bn_store_add(bn_store_batch *batch, const void *data, size_t size, bn_hash *out,
                  bn_error *err) {
    *out = bn_hash_of(data, size);
    if (is_stored(batch->folder, out, size)) return true;
    char name[BN_HASH_TEXT];
    bn_hash_to_text(out, name);
    int fd = openat(batch->staging_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) return true;
    bool ok = fd >= 0 && bn_write_all(fd, data, size);
    if (fd >= 0 && close(fd) != 0) ok = false;
    if (!ok) return bn_fail_system(err, "write to %s", batch->folder);

    pthread_mutex_lock(&batch->lock);
    batch->added = bn_reserve(batch->added, &batch->capacity, batch->count + 1, sizeof *out);
    batch->added[batch->count++] = *out;
    pthread_mutex_unlock(&batch->lock);
    return true;
}

bool bn_store_commit(bn_store_batch *batch, bool durable, bn_error *err) {
    durable &= batch->count > 0;
    bool ok = !durable || syncfs(batch->staging_fd) == 0;
    for (size_t i = 0; ok && i < batch->count; i++) {
        char *path = path_of(batch->folder, &batch->added[i]);
        ok = renameat(batch->staging_fd, strrchr(path, '/') + 1, AT_FDCWD, path) == 0;
        free(path);
    }
    if (!ok) return bn_fail_system(err, "write to %s", batch->folder);
    if (durable) bn_folder_sync_parent(batch->staging);
    batch->count = 0;
    return true;
}

void bn_store_end(bn_store_batch *batch) {
    if (!batch) return;
    if (batch->staging_fd >= 0) {
        bn_path_remove(batch->staging);
        close(batch->staging_fd);
    }
    pthread_mutex_destroy(&batch->lock);
    free(batch->added);
    free(batch->staging);
    free(batch->folder);
    free(batch);
}

bn_blob *bn_store_get(const char *folder, const Bn__BlobRef *ref, bn_error *err) {
    bn_hash hash;
    if (!bn_hash_from_ref(ref, &hash)) {
        bn_error_set(err, "a part of the compiled scene has a malformed name");
        return NULL;
    }
    char *path = path_of(folder, &hash);
    bn_blob *blob = bn_blob_map(path, err);
    if (blob && blob->size != ref->size) {
        bn_error_set(err, "read %s: it has the wrong size; upload the scene again", path);
        bn_blob_release(blob);
        blob = NULL;
    }
    free(path);
    return blob;
}

static bn_blob *get_from_folder(void *folder, const Bn__BlobRef *ref, bn_error *err) {
    return bn_store_get(folder, ref, err);
}

bn_blob_source bn_store_source(const char *folder) {
    return (bn_blob_source){.get = get_from_folder, .context = (void *)folder};
}
