#include "services/gateway/workspace/uploads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/wire/secret.h"

enum { MAX_UPLOADS = 32, IDLE_S = 15 * 60 };

typedef enum { UNUSED, RECEIVING, IMPORTING, DONE, FAILED } phase;

typedef struct {
    bn_uploads *owner;
    phase phase;
    char id[17];
    bn_item_kind kind;
    char name[BN_NAME_BYTES + 1];
    uint64_t received, bytes;
    bn_spool *file; /* Until the import ends. */
    bn_error err;
    double touched_s;
} upload;

struct bn_uploads {
    bn_studio *studio;
    pthread_mutex_t lock;
    pthread_cond_t import_ended;
    upload slots[MAX_UPLOADS];
};

bn_uploads *bn_uploads_create(bn_studio *studio) {
    bn_uploads *uploads = bn_alloc(1, sizeof *uploads);
    uploads->studio = studio;
    pthread_mutex_init(&uploads->lock, NULL);
    pthread_cond_init(&uploads->import_ended, NULL);
    return uploads;
}

static void forget(upload *self) {
    bn_spool_destroy(self->file);
    *self = (upload){0};
}

void bn_uploads_destroy(bn_uploads *uploads) {
    if (!uploads) return;
    pthread_mutex_lock(&uploads->lock);
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++) {
        while (each->phase == IMPORTING) pthread_cond_wait(&uploads->import_ended, &uploads->lock);
        forget(each);
    }
    pthread_mutex_unlock(&uploads->lock);
    free(uploads);
}

static json_t *describe(const upload *self) {
    static const char *const states[] = {"", "receiving", "importing", "done", "failed"};
    return json_pack("{ss ss sI sI so}", "id", self->id, "state", states[self->phase], "received",
                     (json_int_t)self->received, "bytes", (json_int_t)self->bytes, "error",
                     bn_json_text(self->phase == FAILED ? self->err.text : NULL));
}

/* An unused slot, or else that of the upload which ended first. */
static upload *take_slot(bn_uploads *uploads) {
    upload *oldest = NULL;
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++)
        if (!each->file && (!oldest || each->touched_s < oldest->touched_s)) oldest = each;
    return oldest;
}

json_t *bn_uploads_begin(bn_uploads *uploads, bn_item item, uint64_t bytes, bn_error *err) {
    if (!bn_studio_check_name(item.name, err)) return NULL;
    bn_spool *file = bn_spool_create(uploads->studio->library.folder->incoming, err);
    if (!file) return NULL;
    uint64_t random = 0;
    bn_random_bytes(&random, sizeof random);
    pthread_mutex_lock(&uploads->lock);
    upload *self = take_slot(uploads);
    if (self) {
        *self = (upload){uploads,        RECEIVING,    .kind = item.kind,
                         .bytes = bytes, .file = file, .touched_s = bn_now_s()};
        snprintf(self->id, sizeof self->id, "%016" PRIx64, random);
        snprintf(self->name, sizeof self->name, "%s", item.name);
    } else {
        bn_error_raise(err, BN_ERR_UNAVAILABLE,
                       "the limit of %d unfinished uploads is reached: finish or delete one",
                       MAX_UPLOADS);
        bn_spool_destroy(file);
    }
    json_t *state = self ? describe(self) : NULL;
    pthread_mutex_unlock(&uploads->lock);
    return state;
}

static upload *find(bn_uploads *uploads, const char *id, bn_error *err) {
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++) {
        if (each->phase == UNUSED || strcmp(each->id, id) != 0) continue;
        each->touched_s = bn_now_s();
        return each;
    }
    bn_error_raise(err, BN_ERR_MISSING, "there is no such upload: start it again");
    return NULL;
}

/* While the phase is IMPORTING, others only read the upload. */
static void *import(void *context) {
    upload *self = context;
    bn_uploads *uploads = self->owner;
    bn_error err = {0};
    bn_item item = {self->kind, self->name};
    json_t *report = bn_studio_add_upload(uploads->studio, item, self->file, &err);
    pthread_mutex_lock(&uploads->lock);
    bn_spool_destroy(self->file);
    self->file = NULL;
    self->phase = report ? DONE : FAILED;
    self->err = err;
    json_decref(report);
    pthread_cond_broadcast(&uploads->import_ended);
    pthread_mutex_unlock(&uploads->lock);
    return NULL;
}

static bool append(upload *self, uint64_t offset, const bn_spool *piece, bn_error *err) {
    if (offset > self->received)
        return bn_refuse(err, BN_ERR_CONFLICT, "a piece is missing: continue at offset %" PRIu64,
                         self->received);
    if (offset + piece->size > self->bytes)
        return bn_fail(err, "the piece ends beyond the file's %" PRIu64 " bytes", self->bytes);
    if (self->phase != RECEIVING) return true;
    if (!bn_spool_append_file(self->file, piece->path, self->received - offset, err)) return false;
    self->received = self->file->size;
    if (self->received < self->bytes) return true;

    pthread_t thread;
    int cause = pthread_create(&thread, NULL, import, self);
    if (cause) return bn_refuse(err, BN_ERR_UNAVAILABLE, "start the import: %s", strerror(cause));
    pthread_detach(thread);
    self->phase = IMPORTING;
    return true;
}

json_t *bn_uploads_add(bn_uploads *uploads, const char *id, uint64_t offset, const bn_spool *piece,
                       bn_error *err) {
    pthread_mutex_lock(&uploads->lock);
    upload *self = find(uploads, id, err);
    json_t *state = self && append(self, offset, piece, err) ? describe(self) : NULL;
    pthread_mutex_unlock(&uploads->lock);
    return state;
}

json_t *bn_uploads_read(bn_uploads *uploads, const char *id, bn_error *err) {
    pthread_mutex_lock(&uploads->lock);
    upload *self = find(uploads, id, err);
    json_t *state = self ? describe(self) : NULL;
    pthread_mutex_unlock(&uploads->lock);
    return state;
}

bool bn_uploads_cancel(bn_uploads *uploads, const char *id, bn_error *err) {
    pthread_mutex_lock(&uploads->lock);
    upload *self = find(uploads, id, err);
    bool ok = self && (self->phase != IMPORTING ||
                       bn_refuse(err, BN_ERR_CONFLICT,
                                 "the file is being imported: delete it from the library after"));
    if (ok) forget(self);
    pthread_mutex_unlock(&uploads->lock);
    return ok;
}

void bn_uploads_expire(bn_uploads *uploads) {
    pthread_mutex_lock(&uploads->lock);
    for (upload *each = uploads->slots; each < uploads->slots + MAX_UPLOADS; each++)
        if (each->phase == RECEIVING && bn_now_s() - each->touched_s > IDLE_S) forget(each);
    pthread_mutex_unlock(&uploads->lock);
}
