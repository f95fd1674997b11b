/* describe.c: the stills as the API and the metrics show them. */
#include <math.h>

#include "services/gateway/stills/private.h"
#include "services/gateway/workspace/look.h"
#include "services/gateway/workspace/progress.h"

static json_t *describe_order(const json_t *record) {
    json_t *described =
        bn_json_pick(record, (const char *[]){"id", "name", "scene", "scene_id", "view", "option",
                                              "setup", "passes", "version", "state", NULL});
    json_auto_t *snapshot = bn_snapshot_of_still(record);
    const json_t *goal = json_object_get(record, "goal");
    json_object_update_new(described, bn_snapshot_shape(snapshot));
    json_object_update_new(described,
                           bn_json_pick(json_object_get(snapshot, "settings"), bn_look_fields));
    json_object_update_new(described,
                           json_pack("{so si sb ss? si si sn si si sn sn}", "ordered",
                                     bn_json_time(bn_json_number_at(record, "ordered_s")),
                                     "target_spp", (int)bn_json_number_at(goal, "spp"), "clean",
                                     json_is_true(json_object_get(goal, "clean")), "problem",
                                     bn_json_string_at(record, "problem"), "spp", 0, "progress",
                                     bn_still_is(record, BN_STILL_DONE), "seconds_left", "load_s",
                                     0, "render_s", 0, "exposure_stops", "white_k"));
    json_object_update(described, json_object_get(record, "result"));
    return described;
}

static json_t *describe_progress(const bn_still_entry *entry, const Bn__Status *status,
                                 double seconds_left) {
    static const Bn__WorkspaceStatus nothing_shown = BN__WORKSPACE_STATUS__INIT;
    const Bn__WorkspaceStatus *shown =
        bn_status_of_workspace(status, bn_still_workspace(entry->record).text) ?: &nothing_shown;
    bn_phase phase = bn_phase_of(shown);
    const char *problem = *entry->hold_up.text ? entry->hold_up.text : shown->problem;
    if (phase == BN_CONVERGED || phase == BN_FAILED)
        phase = BN_RENDERING; /* Until that is stored. */
    if (*entry->hold_up.text || phase == BN_ASLEEP) phase = BN_WAITING;
    return json_pack("{ss so si so so so so}", "state",
                     entry->turn == BN_TURN_WAITING ? "queued" : bn_phase_word(phase), "problem",
                     bn_json_text(problem), "spp", (int)shown->spp, "progress",
                     bn_json_number(true, shown->progress), "seconds_left",
                     bn_json_number(true, seconds_left), "load_s",
                     bn_json_number(true, shown->load_s), "render_s",
                     bn_json_number(true, shown->render_s));
}

json_t *bn_stills_describe(bn_stills *stills, const Bn__Status *status, const char *id) {
    BN_LOCKED(&stills->lock);
    json_t *list = json_array();
    double seconds_left = 0, bytes = 0;
    for (guint i = 0; i < stills->entries->len; i++) {
        const bn_still_entry *entry = stills->entries->pdata[i];
        seconds_left += bn_stills_seconds_for(stills, entry);
        bytes += bn_json_number_at(entry->record, "bytes");
        if (bn_still_is_hidden(entry->record) ||
            (id && !g_str_equal(id, bn_still_id(entry->record))))
            continue;
        json_t *described = describe_order(entry->record);
        if (entry->turn != BN_TURN_OVER)
            json_object_update_new(described, describe_progress(entry, status, seconds_left));
        json_array_append_new(list, described);
    }
    return json_pack("{so so sI sI}", "stills", list, "clean_s_per_megapixel",
                     bn_json_number(true, 1e6 * stills->clean_s_per_pixel), "bytes",
                     (json_int_t)bytes, "quota_bytes",
                     (json_int_t)stills->config.quota_mb * 1000000);
}

bn_stills_tally bn_stills_count(bn_stills *stills) {
    BN_LOCKED(&stills->lock);
    bn_stills_tally tally = {.quota_bytes = 1e6 * stills->config.quota_mb};
    for (guint i = 0; i < stills->entries->len; i++) {
        const bn_still_entry *entry = stills->entries->pdata[i];
        tally.queued += entry->turn != BN_TURN_OVER;
        tally.done += bn_still_is(entry->record, BN_STILL_DONE);
        tally.failed += bn_still_is(entry->record, BN_STILL_FAILED);
        tally.bytes += bn_json_number_at(entry->record, "bytes");
        tally.seconds_left += bn_stills_seconds_for(stills, entry);
        if (entry->turn < BN_TURN_RENDERED)
            tally.workers =
                MAX(tally.workers, (uint32_t)bn_json_number_at(entry->record, "workers"));
    }
    return tally;
}
