#include "services/gateway/app/last_run.h"

#include <unistd.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/store/document.h"
#include "shared/base/clock.h"
#include "shared/base/limits.h"

/* A run starts its epochs at the time in microseconds, which no earlier run can have counted up
 * to, even if it could store nothing. In case the clock was set back, it also starts this far
 * beyond the stored epoch, which is kept within half of that. */
enum { EPOCH_GAP = 100000 };

static bool check(const json_t *document, bn_error *err) {
    static const bn_field fields[] = {{"epoch", BN_FIELD_WHOLE, 0, 0x1p53},
                                      {"supervisor", BN_FIELD_WHOLE, 0, INT32_MAX},
                                      {"workers", BN_FIELD_WHOLE, 0, INT32_MAX},
                                      {"usual_request", BN_FIELD_WHOLE, 0, INT32_MAX},
                                      {0}};
    return bn_fields_check(fields, document, err);
}

bool bn_last_run_load(const bn_folder *folder, bool is_supervised, bn_last_run *out,
                      bn_error *err) {
    if (!bn_document_load(folder, BN_LAST_RUN_FILE, check, &out->saved, err)) return false;
    const json_t *saved = out->saved;
    uint64_t by_clock = (uint64_t)(1e6 * bn_clock_s(CLOCK_REALTIME));
    out->first_epoch = MAX(by_clock, (uint64_t)bn_json_number_at(saved, "epoch") + EPOCH_GAP);
    out->supervisor = is_supervised ? getppid() : 0;
    out->pool = (bn_last_pool){bn_json_has_number(saved, "workers") &&
                                   bn_json_number_at(saved, "supervisor") == out->supervisor,
                               (uint32_t)bn_json_number_at(saved, "workers"),
                               (uint32_t)bn_json_number_at(saved, "usual_request")};
    return true;
}

void bn_last_run_save(const bn_folder *folder, uint64_t epoch, bn_workers workers,
                      bn_last_run *run) {
    uint64_t stored = (uint64_t)bn_json_number_at(run->saved, "epoch");
    json_auto_t *document = run->saved ? json_copy(run->saved) : json_object();
    if (epoch >= stored + EPOCH_GAP / 2)
        json_object_set_new(document, "epoch", json_integer((json_int_t)epoch));
    if (workers.scale.adjustable && !workers.is_unknown)
        json_object_update_new(document, json_pack("{si si si}", "supervisor", run->supervisor,
                                                   "workers", (int)workers.scale.requested,
                                                   "usual_request", (int)workers.usual));
    if (!json_equal(document, run->saved) &&
        bn_document_save(folder, BN_LAST_RUN_FILE, document, &(bn_error){0}))
        bn_json_replace(&run->saved, json_incref(document));
}

void bn_last_run_clear(bn_last_run *run) { json_decref(run->saved); }
