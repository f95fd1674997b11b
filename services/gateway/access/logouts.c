#include "services/gateway/access/logouts.h"

#include <stdlib.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/store/document.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

#define FILE_NAME "logouts.json"

struct bn_logouts {
    const bn_folder *folder;
    pthread_mutex_t saving;
    pthread_mutex_t lock;
    json_t *expiries; /* By login. Who holds `saving` may read it without the lock. */
};

bn_logouts *bn_logouts_open(const bn_folder *folder, bn_error *err) {
    json_t *stored = NULL;
    if (!bn_document_load(folder, FILE_NAME, NULL, &stored, err)) return NULL;
    bn_logouts *logouts = bn_alloc(1, sizeof *logouts);
    *logouts = (bn_logouts){folder, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, stored};
    return logouts;
}

void bn_logouts_destroy(bn_logouts *logouts) {
    if (logouts) json_decref(logouts->expiries);
    free(logouts);
}

bool bn_logouts_have(bn_logouts *logouts, const char *login) {
    BN_LOCKED(&logouts->lock);
    return json_object_get(logouts->expiries, login);
}

bool bn_logouts_add(bn_logouts *logouts, const char *login, double expires_s, bn_error *err) {
    BN_LOCKED(&logouts->saving);
    json_t *expiries = json_pack("{sI}", login, (json_int_t)expires_s), *expiry = NULL;
    const char *other = NULL;
    json_object_foreach (logouts->expiries, other, expiry)
        if (json_number_value(expiry) > bn_clock_s(CLOCK_REALTIME))
            json_object_set(expiries, other, expiry);
    pthread_mutex_lock(&logouts->lock);
    bn_json_replace(&logouts->expiries, expiries);
    pthread_mutex_unlock(&logouts->lock);
    return bn_document_save(logouts->folder, FILE_NAME, expiries, err);
}
