#include "services/gateway/library/uploads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/base/threads.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { MAX_UPLOADS = 32, IDLE_S = 15 * 60 };

typedef enum { UNUSED, RECEIVING, IMPORTING, DONE, FAILED, CANCELLED } phase;

typedef struct {
    bn_uploads *owner;
    phase phase;
    bn_id id;
    bn_name name;
    bn_arrival arrival; /* Its file is NULL once the import has ended. */
    atomic_bool decided;
    uint64_t received, bytes;
    json_t *result;
    bn_error error;
    double touched_s;
} upload;

struct bn_uploads {
    const bn_folder *folder;
    bn_arrival_handler *handle;
    void *context;
    bn_threads importers;
    pthread_mutex_t lock;
    upload slots[MAX_UPLOADS];
};

bn_uploads *bn_uploads_create(const bn_folder *folder, bn_arrival_handler *handle, void *context) {
    bn_uploads *uploads = bn_alloc(1, sizeof *uploads);
    *uploads =
        (bn_uploads){folder, handle, context, BN_THREADS_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    return uploads;
}

static void forget(upload *self) {
    bn_spool_destroy(self->arrival.file);
    json_decref(self->result);
    *self = (upload){0};
}

void bn_uploads_destroy(bn_uploads *uploads) {
    if (!uploads) return;
    bn_threads_wait(&uploads->importers);
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++) forget(each);
    free(uploads);
}

static json_t *describe(const upload *self) {
    static const char *const states[] = {"", "receiving", "importing", "done", "failed"};
    const char *name = self->result ? bn_json_string_at(self->result, "name") : self->name.text;
    return json_pack(
        "{ss ss ss sI sI so sO?}", "id", self->id.text, "name", name, "state", states[self->phase],
        "received", (json_int_t)self->received, "bytes", (json_int_t)self->bytes, "error",
        bn_json_text(self->phase == FAILED ? self->error.text : NULL), "result", self->result);
}

/* An unused slot, or else that of the upload which ended first. */
static upload *find_free_slot(bn_uploads *uploads) {
    upload *oldest = NULL;
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++)
        if (!each->arrival.file && (!oldest || each->touched_s < oldest->touched_s)) oldest = each;
    return oldest;
}

json_t *bn_uploads_begin(bn_uploads *uploads, const bn_arrival *expected, uint64_t bytes,
                         bn_error *err) {
    BN_LOCKED(&uploads->lock);
    upload *self = find_free_slot(uploads);
    if (!self) {
        bn_error_raise(err, BN_ERR_UNAVAILABLE,
                       "the limit of %d unfinished uploads is reached: finish or delete one",
                       MAX_UPLOADS);
        return NULL;
    }
    bn_spool *file = bn_spool_create(uploads->folder->incoming, err);
    if (!file) return NULL;
    forget(self);
    *self = (upload){uploads,
                     RECEIVING,
                     bn_id_random(),
                     bn_name_of(expected->to.name),
                     .arrival = *expected,
                     .bytes = bytes,
                     .touched_s = bn_now_s()};
    self->arrival.to.name = self->name.text;
    self->arrival.file = file;
    self->arrival.decided = &self->decided;
    return describe(self);
}

static upload *find(bn_uploads *uploads, const char *id, bn_error *err) {
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++) {
        if (each->phase == UNUSED || each->phase == CANCELLED || strcmp(each->id.text, id) != 0)
            continue;
        each->touched_s = bn_now_s();
        return each;
    }
    bn_error_raise(err, BN_ERR_MISSING, "there is no such upload: start it again");
    return NULL;
}

/* Nobody changes the arrival, or frees its slot, while this runs. */
static void import(void *context) {
    upload *self = context;
    bn_uploads *uploads = self->owner;
    bn_error err = {0};
    json_t *result = uploads->handle(uploads->context, &self->arrival, &err);
    BN_LOCKED(&uploads->lock);
    bn_spool_destroy(g_steal_pointer(&self->arrival.file));
    self->result = result;
    self->error = err;
    if (self->phase == CANCELLED)
        forget(self);
    else
        self->phase = result ? DONE : FAILED;
}

static bool append(upload *self, uint64_t offset, const bn_spool *chunk, bn_error *err) {
    if (offset > self->received)
        return bn_refuse(err, BN_ERR_CONFLICT, "a chunk is missing: continue at offset %" PRIu64,
                         self->received);
    if (offset + chunk->size > self->bytes)
        return bn_fail(err, "the chunk ends beyond the file's %" PRIu64 " bytes", self->bytes);
    if (self->phase != RECEIVING) return true;
    if (!bn_spool_append_file(self->arrival.file, chunk->path, self->received - offset, err))
        return false;
    self->received = self->arrival.file->size;
    if (self->received < self->bytes) return true;
    if (!bn_threads_start(&self->owner->importers, import, self, err)) return false;
    self->phase = IMPORTING;
    return true;
}

json_t *bn_uploads_add(bn_uploads *uploads, const char *id, uint64_t offset, const bn_spool *chunk,
                       bn_error *err) {
    BN_LOCKED(&uploads->lock);
    upload *self = find(uploads, id, err);
    return self && append(self, offset, chunk, err) ? describe(self) : NULL;
}

json_t *bn_uploads_read(bn_uploads *uploads, const char *id, bn_error *err) {
    BN_LOCKED(&uploads->lock);
    upload *self = find(uploads, id, err);
    return self ? describe(self) : NULL;
}

json_t *bn_uploads_cancel(bn_uploads *uploads, const char *id, bn_error *err) {
    BN_LOCKED(&uploads->lock);
    upload *self = find(uploads, id, err);
    if (!self) return NULL;
    if (self->phase == IMPORTING && atomic_exchange(&self->decided, true)) {
        bn_error_raise(err, BN_ERR_CONFLICT, "it is too late to cancel: '%s' is in the library",
                       self->name.text);
        return NULL;
    }
    json_t *outcome = json_pack("{sb}", "cancelled", self->phase != DONE);
    if (self->phase == IMPORTING)
        self->phase = CANCELLED;
    else
        forget(self);
    return outcome;
}

void bn_uploads_expire(bn_uploads *uploads) {
    BN_LOCKED(&uploads->lock);
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++)
        if (each->phase == RECEIVING && bn_now_s() - each->touched_s > IDLE_S) forget(each);
}
