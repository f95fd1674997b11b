#include "services/gateway/workspace/saver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/clock.h"
#include "shared/base/limits.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

/* A run starts its epochs at the time in microseconds, which no earlier run can have counted up
 * to, even if it could store nothing. In case the clock was set back, it also starts this far
 * beyond the stored epoch, which is kept within half of that. */
enum { EPOCH_GAP = 100000 };

struct bn_saver {
    const bn_library *library;
    char *path;
    json_t *loaded;

    pthread_mutex_t saving;
    json_t *state; /* As this run last stored it. */
    uint64_t camera_revision, camera_project_epoch;

    pthread_mutex_t problem_lock;
    bn_error problem;
};

static json_t *read_state(const json_t *stored, bn_error *err) {
    static const bn_field fields[] = {{"scene", BN_FIELD_TEXT, .required = true},
                                      {"settings", BN_FIELD_OBJECT},
                                      {"epoch", BN_FIELD_WHOLE, 0, 0x1p53},
                                      {0}};
    json_t *state = bn_fields_apply(fields, NULL, stored, err);
    json_t *changes = json_object_get(state, "settings");
    json_t *settings = state ? bn_settings_change(NULL, changes, BN_MAX_LIVE_PIXELS, err) : NULL;
    if (settings && json_object_set_new(state, "settings", settings) == 0) return state;
    json_decref(state);
    return NULL;
}

bn_saver *bn_saver_create(const bn_library *library, bn_last_run *last_run) {
    bn_saver *saver = bn_alloc(1, sizeof *saver);
    *saver = (bn_saver){.library = library,
                        .path = bn_format("%s/state.json", library->folder->path),
                        .saving = PTHREAD_MUTEX_INITIALIZER,
                        .problem_lock = PTHREAD_MUTEX_INITIALIZER};
    saver->loaded = bn_document_load(saver->path, read_state);
    if (!saver->loaded) {
        json_t *defaults = bn_settings_change(NULL, NULL, BN_MAX_LIVE_PIXELS, &(bn_error){0});
        saver->loaded = json_pack("{ss so}", "scene", BN_DEMO, "settings", defaults);
    }
    uint64_t by_clock = (uint64_t)(1e6 * bn_clock_s(CLOCK_REALTIME));
    uint64_t by_disk = (uint64_t)bn_json_number_at(saver->loaded, "epoch") + EPOCH_GAP;
    *last_run = (bn_last_run){.scene = bn_json_string_at(saver->loaded, "scene"),
                              .settings = json_object_get(saver->loaded, "settings"),
                              .first_epoch = by_clock > by_disk ? by_clock : by_disk};
    return saver;
}

void bn_saver_destroy(bn_saver *saver) {
    if (!saver) return;
    json_decref(saver->loaded);
    json_decref(saver->state);
    free(saver->path);
    free(saver);
}

static bool save_state(bn_saver *saver, const bn_workspace_state *now, bn_error *err) {
    uint64_t stored_epoch = (uint64_t)bn_json_number_at(saver->state, "epoch");
    uint64_t epoch = now->epoch < stored_epoch + EPOCH_GAP / 2 ? stored_epoch : now->epoch;
    json_t *state = json_pack("{ss sO sI}", "scene", now->project.name, "settings", now->settings,
                              "epoch", (json_int_t)epoch);
    bool ok = json_equal(state, saver->state) || bn_document_save(saver->path, state, err);
    json_decref(ok ? saver->state : state);
    if (ok) saver->state = state;
    return ok;
}

static bool save_camera(bn_saver *saver, const bn_workspace_state *now, bn_error *err) {
    bool saved = now->revisions.camera == saver->camera_revision &&
                 now->project_epoch == saver->camera_project_epoch;
    if (saved || !now->camera_is_own) return true;
    if (!bn_project_save_camera(saver->library, now->project.name, now->camera, err)) return false;
    saver->camera_revision = now->revisions.camera;
    saver->camera_project_epoch = now->project_epoch;
    return true;
}

static void report(bn_saver *saver, const char *cause) {
    pthread_mutex_lock(&saver->problem_lock);
    bool is_news = cause && !*saver->problem.text;
    saver->problem.text[0] = 0;
    if (cause) bn_error_set(&saver->problem, "the camera and settings are not saved: %s", cause);
    if (is_news) bn_log("%s", saver->problem.text);
    pthread_mutex_unlock(&saver->problem_lock);
}

void bn_saver_save(bn_saver *saver, bn_workspace *workspace) {
    pthread_mutex_lock(&saver->saving);
    bn_workspace_state now = bn_workspace_read(workspace);
    bn_error err;
    bool nothing_on_show = !*now.project.name;
    bool ok = nothing_on_show || (save_camera(saver, &now, &err) && save_state(saver, &now, &err));
    report(saver, ok ? NULL : err.text);
    bn_workspace_state_clear(&now);
    pthread_mutex_unlock(&saver->saving);
}

bn_error bn_saver_problem(bn_saver *saver) {
    pthread_mutex_lock(&saver->problem_lock);
    bn_error problem = saver->problem;
    pthread_mutex_unlock(&saver->problem_lock);
    return problem;
}
