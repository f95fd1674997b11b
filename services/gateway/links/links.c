#include "services/gateway/links/links.h"

#include <fcntl.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/store/document.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { MAX_LINKS = 1000, COMMENTS_AT_ONCE = 10, SECONDS_A_COMMENT = 6 };

struct bn_links {
    const bn_folder *folder;
    bn_stills *stills;
    pthread_mutex_t changing; /* Held from reading a link to storing what follows from it. */
    json_t *quiet_at_s;       /* By link: when its comments so far no longer count. */
    bool is_held_up;          /* The last attempt to take stills failed. */

    pthread_mutex_t lock; /* For the rest. */
    json_t *by_id;
    uint64_t revision;
};

static double unix_now_s(void) { return bn_clock_s(CLOCK_REALTIME); }
static const char *id_of(const json_t *object) { return bn_json_string_at(object, "id"); }

static char *picture_file(const json_t *link, const char *picture_id, const char *size) {
    return g_strdup_printf("links/%s/%s.%s.jpg", id_of(link), picture_id, size);
}

/* A NULL link removes it. */
static void publish(bn_links *links, const char *id, json_t *link) {
    BN_LOCKED(&links->lock);
    bn_json_put(&links->by_id, id, json_incref(link));
    links->revision++;
}

static json_t *read_all(bn_links *links) {
    BN_LOCKED(&links->lock);
    return json_incref(links->by_id);
}

static int older_first(const void *a, const void *b) {
    double first = bn_json_number_at(*(json_t *const *)a, "created_s");
    double second = bn_json_number_at(*(json_t *const *)b, "created_s");
    return (first > second) - (first < second);
}

json_t *bn_links_all(bn_links *links) {
    json_auto_t *by_id = read_all(links);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    const char *id = NULL;
    json_t *link = NULL, *all = json_array();
    json_object_foreach (by_id, id, link) g_ptr_array_add(sorted, link);
    g_ptr_array_sort(sorted, older_first);
    for (guint i = 0; i < sorted->len; i++) json_array_append(all, sorted->pdata[i]);
    return all;
}

json_t *bn_links_find(bn_links *links, const char *id, bn_error *err) {
    json_auto_t *by_id = read_all(links);
    json_t *link = json_object_get(by_id, id);
    if (!link) bn_error_raise(err, BN_ERR_MISSING, "there is no such link");
    return json_incref(link);
}

json_t *bn_links_open(bn_links *links, const char *secret, bn_error *err) {
    json_auto_t *by_id = read_all(links);
    const char *id = NULL;
    json_t *link = NULL;
    json_object_foreach (by_id, id, link) {
        const char *own = bn_json_string_at(link, "secret");
        bool same = strlen(own) == strlen(secret) && sodium_memcmp(own, secret, strlen(own)) == 0;
        if (same && !bn_link_has_expired(link, unix_now_s())) return json_incref(link);
    }
    bn_error_raise(err, BN_ERR_GONE,
                   "This link is no longer active. Ask its sender for a new one.");
    return NULL;
}

uint64_t bn_links_revision(bn_links *links) {
    BN_LOCKED(&links->lock);
    uint64_t expired = 0;
    double now_s = unix_now_s();
    const char *id = NULL;
    json_t *link = NULL;
    json_object_foreach (links->by_id, id, link) expired += bn_link_has_expired(link, now_s);
    return links->revision * (MAX_LINKS + 1) + expired;
}

int bn_links_open_picture(bn_links *links, const json_t *link, const char *picture_id,
                          const char *size, bn_error *err) {
    if (!bn_link_picture_is_ready(bn_link_picture(link, picture_id)) ||
        !g_strv_contains(bn_still_sizes, size)) {
        bn_error_raise(err, BN_ERR_MISSING, "This link has no such picture.");
        return -1;
    }
    g_autofree char *name = picture_file(link, picture_id, size);
    g_autofree char *path = bn_folder_path(links->folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) bn_error_raise(err, BN_ERR_UNAVAILABLE, "The picture cannot be read just now.");
    return fd;
}

/* The static functions from here on need `changing`. */

static void remove_unused_pictures(bn_links *links, const json_t *link) {
    g_autofree char *folder = g_strconcat("links/", id_of(link), NULL);
    g_autoptr(GPtrArray) files = bn_folder_names(links->folder, folder, &(bn_error){0});
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *id = g_strndup(file, strcspn(file, "."));
        g_autofree char *name = g_build_filename(folder, file, NULL);
        if (g_str_has_suffix(file, ".jpg") && !bn_link_picture(link, id))
            bn_folder_remove(links->folder, name, &(bn_error){0});
    }
}

static bool store(bn_links *links, json_t *link, bn_error *err) {
    g_autofree char *name = g_strdup_printf("links/%s/link.json", id_of(link));
    if (!bn_document_save(links->folder, name, link, err)) return false;
    publish(links, id_of(link), link);
    remove_unused_pictures(links, link);
    return true;
}

static bool copy_files(bn_links *links, const json_t *link, const json_t *picture,
                       const char *still_id, bn_error *err) {
    for (const char *const *size = bn_still_sizes; *size; size++) {
        g_autofree char *name = picture_file(link, id_of(picture), *size);
        bn_bytes jpeg = {0};
        bool ok = bn_stills_read_jpeg(links->stills, still_id, *size, &jpeg, err) &&
                  bn_folder_write(links->folder, name, jpeg.data, jpeg.size, err);
        free(jpeg.data);
        if (!ok) return false;
    }
    return true;
}

/* The link with the stills that have ended, or NULL if one cannot be copied. */
static json_t *with_ended_stills(bn_links *links, const json_t *link, bn_error *err) {
    json_auto_t *pictures = json_copy(json_object_get(link, "pictures"));
    for (size_t i = 0; i < json_array_size(pictures); i++) {
        const json_t *picture = json_array_get(pictures, i);
        const char *awaited = bn_json_string_at(picture, "awaits");
        json_auto_t *still =
            awaited ? bn_stills_find(links->stills, awaited, &(bn_error){0}) : NULL;
        if (!awaited || (still && bn_still_is(still, BN_STILL_QUEUED))) continue;
        bool done = still && bn_still_is(still, BN_STILL_DONE);
        json_auto_t *taken = bn_link_picture_take(picture, done ? still : NULL);
        if (done && !copy_files(links, link, taken, awaited, err)) return NULL;
        json_array_set(pictures, i, taken);
    }
    return bn_json_with(link, "pictures", pictures);
}

static bool is_awaited(bn_links *links, const char *still_id) {
    json_auto_t *by_id = read_all(links);
    const char *id = NULL;
    json_t *link = NULL, *picture = NULL;
    size_t index = 0;
    json_object_foreach (by_id, id, link)
        json_array_foreach (json_object_get(link, "pictures"), index, picture)
            if (g_strcmp0(bn_json_string_at(picture, "awaits"), still_id) == 0) return true;
    return false;
}

static void delete_unwanted_stills(bn_links *links) {
    json_auto_t *stills = bn_stills_records(links->stills);
    size_t index = 0;
    json_t *still = NULL;
    json_array_foreach (stills, index, still)
        if (bn_still_is_hidden(still) && !is_awaited(links, id_of(still)))
            bn_stills_delete(links->stills, id_of(still), &(bn_error){0});
}

bool bn_links_take_stills(bn_links *links) {
    BN_LOCKED(&links->changing);
    json_auto_t *by_id = read_all(links);
    const char *id = NULL;
    json_t *link = NULL;
    bool ok = true;
    bn_error err;
    json_object_foreach (by_id, id, link) {
        json_auto_t *changed = with_ended_stills(links, link, &err);
        if (changed && (json_equal(changed, link) || store(links, changed, &err))) continue;
        ok = false;
        remove_unused_pictures(links, link);
    }
    if (!ok && !links->is_held_up) bn_log("a link must wait for its pictures: %s", err.text);
    links->is_held_up = !ok;
    delete_unwanted_stills(links);
    return ok;
}

bool bn_links_delete_still(bn_links *links, const char *still_id, bn_error *err) {
    BN_LOCKED(&links->changing);
    return (is_awaited(links, still_id) ? bn_stills_hide : bn_stills_delete)(links->stills,
                                                                             still_id, err);
}

/* The records of the stills that will be the pictures, each under its picture's names. Those that
 * are new are added to `fresh`. */
static json_t *choose_stills(bn_links *links, const bn_link_change *change, GPtrArray *fresh) {
    json_t *chosen = json_array();
    for (guint i = 0; i < change->pictures->len; i++) {
        bn_still_order *order = change->pictures->pdata[i];
        json_auto_t *found = bn_stills_find_like(links->stills, order->record, change->least_size);
        if (!found) g_ptr_array_add(fresh, order);
        json_t *still = json_copy(order->record);
        if (found) json_object_set(still, "id", json_object_get(found, "id"));
        if (!bn_json_string_at(still, "view"))
            json_object_set_new(still, "view", json_string("View"));
        json_array_append_new(chosen, still);
    }
    return chosen;
}

static json_t *link_to_change(bn_links *links, const char *id, bn_error *err) {
    if (id) return bn_links_find(links, id, err);
    json_auto_t *by_id = read_all(links);
    if (links->folder && json_object_size(by_id) < MAX_LINKS) return bn_link_create(unix_now_s());
    bn_error_raise(err, BN_ERR_CONFLICT, "the limit of %d links is reached: revoke one", MAX_LINKS);
    return NULL;
}

json_t *bn_links_change(bn_links *links, const char *id, const bn_link_change *change,
                        bn_error *err) {
    BN_LOCKED(&links->changing);
    json_auto_t *link = link_to_change(links, id, err);
    if (!link) return NULL;
    bn_json_replace(&link, json_copy(link));
    json_object_update(link, (json_t *)change->members);
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    if (change->pictures) {
        json_auto_t *stills = choose_stills(links, change, fresh);
        if (!bn_stills_add(links->stills, fresh, err)) return NULL;
        bn_json_replace(&link, bn_link_await(link, stills));
    }
    json_auto_t *whole = with_ended_stills(links, link, err);
    if (whole && store(links, whole, err)) {
        delete_unwanted_stills(links);
        return json_incref(whole);
    }
    for (guint i = 0; i < fresh->len; i++)
        bn_stills_delete(links->stills, id_of(((bn_still_order *)fresh->pdata[i])->record),
                         &(bn_error){0});
    g_autofree char *folder = g_strconcat("links/", id_of(link), NULL);
    if (!id) bn_folder_remove(links->folder, folder, &(bn_error){0});
    return NULL;
}

bool bn_links_revoke(bn_links *links, const char *id, bn_error *err) {
    BN_LOCKED(&links->changing);
    json_auto_t *link = bn_links_find(links, id, err);
    g_autofree char *folder = g_strconcat("links/", id, NULL);
    if (!link || !bn_folder_remove(links->folder, folder, err)) return false;
    publish(links, id, NULL);
    json_object_del(links->quiet_at_s, id);
    delete_unwanted_stills(links);
    return true;
}

static bool admit_comment(bn_links *links, const char *id, bn_error *err) {
    double now_s = bn_now_s();
    double quiet_at_s = fmax(bn_json_number_at(links->quiet_at_s, id), now_s) + SECONDS_A_COMMENT;
    if (quiet_at_s - now_s > COMMENTS_AT_ONCE * SECONDS_A_COMMENT)
        return bn_refuse(err, BN_ERR_TOO_MANY,
                         "That is a lot of comments at once. Please wait a moment.");
    json_object_set_new(links->quiet_at_s, id, json_real(quiet_at_s));
    return true;
}

json_t *bn_links_add_comment(bn_links *links, const char *id, const json_t *comment,
                             bn_error *err) {
    BN_LOCKED(&links->changing);
    json_auto_t *link = bn_links_find(links, id, err);
    json_auto_t *changed = link ? bn_link_add_comment(link, comment, unix_now_s(), err) : NULL;
    if (!changed || !admit_comment(links, id, err)) return NULL;
    if (store(links, changed, err)) return json_incref(changed);
    bn_log("%s", err->text);
    bn_error_raise(err, err->kind, "Your comment could not be saved. Please try again later.");
    return NULL;
}

json_t *bn_links_remove_comment(bn_links *links, const char *id, const char *comment_id,
                                bn_error *err) {
    BN_LOCKED(&links->changing);
    json_auto_t *link = bn_links_find(links, id, err);
    json_auto_t *changed = link ? bn_link_remove_comment(link, comment_id, err) : NULL;
    return changed && store(links, changed, err) ? json_incref(changed) : NULL;
}

static bool load(bn_links *links, bn_error *err) {
    g_autoptr(GPtrArray) ids = bn_folder_names(links->folder, "links", err);
    for (guint i = 0; ids && i < ids->len; i++) {
        g_autofree char *name = g_strdup_printf("links/%s/link.json", (char *)ids->pdata[i]);
        json_auto_t *link = NULL;
        if (!bn_document_load(links->folder, name, bn_link_check, &link, err)) return false;
        if (link && strcmp(id_of(link), ids->pdata[i]) == 0)
            json_object_set(links->by_id, id_of(link), link);
    }
    return ids != NULL;
}

bn_links *bn_links_create(const bn_folder *folder, bn_stills *stills, bn_error *err) {
    bn_links *links = bn_alloc(1, sizeof *links);
    *links = (bn_links){.folder = folder,
                        .stills = stills,
                        .changing = PTHREAD_MUTEX_INITIALIZER,
                        .quiet_at_s = json_object(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .by_id = json_object(),
                        .revision = (uint64_t)unix_now_s()};
    if (!folder || load(links, err)) return links;
    bn_links_destroy(links);
    return NULL;
}

void bn_links_destroy(bn_links *links) {
    if (!links) return;
    json_decref(links->by_id);
    json_decref(links->quiet_at_s);
    free(links);
}
