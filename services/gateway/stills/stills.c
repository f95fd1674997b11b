/* stills.c: the records of all stills, in memory and in the data folder. */
#include <math.h>
#include <sys/statvfs.h>

#include "services/gateway/stills/private.h"
#include "services/gateway/store/document.h"
#include "shared/base/memory.h"

enum { MAX_STILLS = 2000, CHECKPOINT_BYTES_A_PIXEL = 112 };
static const double SAME_SHAPE = 0.03; /* Small pictures' sides are rounded. */

static void add_entry(bn_stills *stills, json_t *record, bn_edited_scene *scene) {
    bn_still_entry *entry = bn_alloc(1, sizeof *entry);
    *entry = (bn_still_entry){json_incref(record), bn_edited_scene_retain(scene),
                              bn_still_is(record, BN_STILL_QUEUED) ? BN_TURN_WAITING : BN_TURN_OVER,
                              .seconds_left = NAN};
    g_ptr_array_add(stills->entries, entry);
    stills->revision++;
}

static void free_entry(void *value) {
    bn_still_entry *entry = value;
    json_decref(entry->record);
    json_decref(entry->result);
    bn_edited_scene_release(entry->scene);
    free(entry);
}

static int earlier_first(const void *a, const void *b) {
    double first = bn_json_number_at((*(bn_still_entry *const *)a)->record, "epoch");
    double second = bn_json_number_at((*(bn_still_entry *const *)b)->record, "epoch");
    return (first > second) - (first < second);
}

/* What a crash left: images, and checkpoints of stills that have ended since or are gone. */
static void sweep_scratch(bn_stills *stills) {
    g_autoptr(GPtrArray) names = bn_folder_names(stills->config.folder, BN_SCRATCH, &(bn_error){0});
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        bool of_still = g_str_has_prefix(name, BN_STILL_CHECKPOINTS);
        const bn_still_entry *entry =
            of_still ? bn_stills_entry(stills, name + strlen(BN_STILL_CHECKPOINTS)) : NULL;
        g_autofree char *path =
            g_build_filename(stills->config.folder->path, BN_SCRATCH, name, NULL);
        if (!entry || entry->turn == BN_TURN_OVER) bn_path_remove(path);
    }
}

static bool load(bn_stills *stills, bn_error *err) {
    g_autoptr(GPtrArray) ids = bn_folder_names(stills->config.folder, "stills", err);
    for (guint i = 0; ids && i < ids->len; i++) {
        g_autofree char *name = g_build_filename("stills", ids->pdata[i], BN_STILL_RECORD, NULL);
        json_auto_t *record = NULL;
        if (!bn_document_load(stills->config.folder, name, bn_still_check, &record, err))
            return false;
        if (!record || !g_str_equal(bn_still_id(record), ids->pdata[i])) continue;
        add_entry(stills, record, NULL);
        if (bn_still_is(record, BN_STILL_QUEUED))
            bn_renderer_reserve(stills->config.renderer, bn_still_workspace(record).text);
    }
    if (!ids) return false;
    g_ptr_array_sort(stills->entries, earlier_first);
    sweep_scratch(stills);
    return true;
}

bn_stills *bn_stills_create(const bn_stills_config *config, bn_error *err) {
    bn_stills *stills = bn_alloc(1, sizeof *stills);
    *stills = (bn_stills){.config = *config,
                          .developing = PTHREAD_MUTEX_INITIALIZER,
                          .storing = PTHREAD_MUTEX_INITIALIZER,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work = PTHREAD_COND_INITIALIZER,
                          .entries = g_ptr_array_new_with_free_func(free_entry),
                          .revision = atomic_fetch_add(config->epochs, 1),
                          .s_per_sample = NAN,
                          .clean_s_per_pixel = NAN};
    if (config->in_memory || load(stills, err)) return stills;
    bn_stills_destroy(stills);
    return NULL;
}

void bn_stills_destroy(bn_stills *stills) {
    if (stills) g_ptr_array_unref(stills->entries);
    free(stills);
}

json_t *bn_stills_find(bn_stills *stills, const char *id, bn_error *err) {
    BN_LOCKED(&stills->lock);
    const bn_still_entry *entry = bn_stills_entry(stills, id);
    if (!entry) bn_error_raise(err, BN_ERR_MISSING, "there is no such still");
    return entry ? json_incref(entry->record) : NULL;
}

json_t *bn_stills_records(bn_stills *stills) {
    BN_LOCKED(&stills->lock);
    json_t *records = json_array();
    for (guint i = 0; i < stills->entries->len; i++)
        json_array_append(records, ((bn_still_entry *)stills->entries->pdata[i])->record);
    return records;
}

static bool can_stand_for(const json_t *record, const json_t *wanted, uint32_t least_size) {
    double width = bn_still_setting(record, "width"), height = bn_still_setting(record, "height");
    double shape =
        width / height / (bn_still_setting(wanted, "width") / bn_still_setting(wanted, "height"));
    return json_equal(json_object_get(record, "subject"), json_object_get(wanted, "subject")) &&
           !bn_still_is(record, BN_STILL_FAILED) && fabs(shape - 1) < SAME_SHAPE &&
           fmax(width, height) >= least_size;
}

json_t *bn_stills_find_like(bn_stills *stills, const json_t *wanted, uint32_t least_size) {
    BN_LOCKED(&stills->lock);
    json_t *best = NULL;
    for (guint i = 0; i < stills->entries->len; i++) {
        json_t *record = ((bn_still_entry *)stills->entries->pdata[i])->record;
        if (can_stand_for(record, wanted, least_size) &&
            (!best || bn_still_pixels(record) >= bn_still_pixels(best)))
            best = record;
    }
    return json_incref(best);
}

uint64_t bn_stills_revision(bn_stills *stills) {
    BN_LOCKED(&stills->lock);
    return stills->revision;
}

double bn_stills_free_bytes(const bn_stills *stills) {
    struct statvfs disk;
    return statvfs(stills->config.folder->path, &disk) == 0
               ? (double)disk.f_bavail * (double)disk.f_frsize
               : INFINITY;
}

/* The static functions from here on need `storing`. */

static bool check_room(bn_stills *stills, const GPtrArray *orders, bn_error *err) {
    json_auto_t *records = bn_stills_records(stills);
    if (json_array_size(records) + orders->len > MAX_STILLS)
        return bn_refuse(err, BN_ERR_NOT_STORED, "the limit of %d stills is reached: delete some",
                         MAX_STILLS);
    for (guint i = 0; i < orders->len; i++)
        json_array_append(records, ((bn_still_order *)orders->pdata[i])->record);
    double total = 0, to_come = 0, checkpoint = 0;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        total += bn_still_bytes(record);
        if (!bn_still_is(record, BN_STILL_QUEUED)) continue;
        to_come += bn_still_bytes(record);
        checkpoint = fmax(checkpoint, CHECKPOINT_BYTES_A_PIXEL * bn_still_pixels(record));
    }
    if (total > 1e6 * stills->config.quota_mb)
        return bn_refuse(err, BN_ERR_NOT_STORED,
                         "with this order the stills could take %.0f MB, and their quota is %u MB: "
                         "delete some, or order smaller ones",
                         ceil(total / 1e6), stills->config.quota_mb);
    double free_bytes = bn_stills_free_bytes(stills);
    return to_come + checkpoint <= free_bytes ||
           bn_refuse(err, BN_ERR_NOT_STORED,
                     "the disk is too full: the queue could need %.0f MB, and %.0f MB are free",
                     ceil((to_come + checkpoint) / 1e6), floor(free_bytes / 1e6));
}

static bool save(bn_stills *stills, const json_t *record, bn_error *err) {
    g_autofree char *name = bn_still_file(record, BN_STILL_RECORD);
    return stills->config.in_memory || bn_document_save(stills->config.folder, name, record, err);
}

static bool erase(bn_stills *stills, const json_t *record, bn_error *err) {
    g_autofree char *name = bn_still_file(record, NULL);
    return stills->config.in_memory || bn_folder_remove(stills->config.folder, name, err);
}

bool bn_stills_add(bn_stills *stills, const GPtrArray *orders, bn_error *err) {
    BN_LOCKED(&stills->storing);
    if (orders->len == 0) return true;
    if (!stills->config.in_memory && !check_room(stills, orders, err)) return false;
    bn_still_order *const *each = (bn_still_order *const *)orders->pdata;
    for (guint i = 0; i < orders->len; i++) {
        json_object_set_new(each[i]->record, "epoch",
                            json_integer((json_int_t)atomic_fetch_add(stills->config.epochs, 1)));
        if (save(stills, each[i]->record, err)) continue;
        for (guint k = 0; k <= i; k++) erase(stills, each[k]->record, &(bn_error){0});
        return false;
    }
    pthread_mutex_lock(&stills->lock);
    for (guint i = 0; i < orders->len; i++) add_entry(stills, each[i]->record, each[i]->scene);
    bn_stills_dispatch(stills);
    pthread_mutex_unlock(&stills->lock);
    return true;
}

/* A NULL record removes it. */
static void publish(bn_stills *stills, const char *id, json_t *record) {
    BN_LOCKED(&stills->lock);
    bn_still_entry *entry = bn_stills_entry(stills, id);
    bool has_ended = !record || !bn_still_is(record, BN_STILL_QUEUED);
    bool stays_rendered = stills->config.in_memory && record && bn_still_is(record, BN_STILL_DONE);
    if (has_ended && !stays_rendered && (entry->turn != BN_TURN_OVER || stills->config.in_memory)) {
        bn_renderer_drop(stills->config.renderer, bn_still_workspace(entry->record).text);
        bn_edited_scene_release(g_steal_pointer(&entry->scene));
    }
    if (has_ended) entry->turn = BN_TURN_OVER;
    if (record)
        bn_json_replace(&entry->record, json_incref(record));
    else
        g_ptr_array_remove(stills->entries, entry);
    stills->revision++;
    bn_stills_dispatch(stills);
}

bool bn_stills_update(bn_stills *stills, const json_t *record, json_t *members, bn_error *err) {
    json_auto_t *changed = json_copy((json_t *)record);
    json_object_update_new(changed, members);
    /* A failure that cannot be stored is shown all the same, and is tried again after a restart. */
    if (!save(stills, changed, err) && !bn_still_is(changed, BN_STILL_FAILED)) return false;
    publish(stills, bn_still_id(changed), changed);
    return true;
}

bool bn_stills_delete(bn_stills *stills, const char *id, bn_error *err) {
    BN_LOCKED(&stills->storing);
    json_auto_t *record = bn_stills_find(stills, id, err);
    if (!record || !erase(stills, record, err)) return false;
    publish(stills, bn_still_id(record), NULL);
    return true;
}

bool bn_stills_hide(bn_stills *stills, const char *id, bn_error *err) {
    BN_LOCKED(&stills->storing);
    json_auto_t *record = bn_stills_find(stills, id, err);
    return record && bn_stills_update(stills, record, json_pack("{sb}", "hidden", true), err);
}
