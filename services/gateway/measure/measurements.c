#include "services/gateway/measure/measurements.h"

#include <inttypes.h>
#include <math.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/base/threads.h"
#include "services/gateway/measure/results.h"
#include "services/gateway/measure/schedule.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

/* Past either of the last two, the oldest finished ones are forgotten. */
enum { MAX_RUNNING = 16, MAX_KEPT = 64, MAX_KEPT_POINTS = 5 * BN_MAX_SENSORS };

typedef struct {
    bn_measurements *all;
    char id[24];
    bn_edited_scene *scene;
    Bn__RenderSpec *spec;
    json_t *lighting; /* As described. */
    bn_measurement_order order;
    size_t points;
    atomic_bool cancel;

    /* Under the lock. Values that have been handed out are replaced, never changed. */
    json_t *results;
    enum { MEASURING, DONE, FAILED } state;
    double progress;
    bn_error problem;
} measurement;

struct bn_measurements {
    bn_hidden_render_config render;
    atomic_bool stopping;
    bn_threads threads;
    pthread_mutex_t lock; /* No other is taken under it. */
    GPtrArray *items;     /* The oldest first. */
};

static void clear(void *data) {
    measurement *self = data;
    bn_edited_scene_release(self->scene);
    bn_message_free(self->spec);
    json_decref(self->lighting);
    json_decref(self->results);
}

static void release(void *self) { g_atomic_rc_box_release_full(self, clear); }

bn_measurements *bn_measurements_create(bn_hidden_render_config render) {
    bn_measurements *all = bn_alloc(1, sizeof *all);
    *all = (bn_measurements){render, false, BN_THREADS_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                             g_ptr_array_new()};
    all->render.cancel = &all->stopping;
    return all;
}

void bn_measurements_stop(bn_measurements *all) {
    BN_LOCKED(&all->lock);
    all->stopping = true;
    for (guint i = 0; i < all->items->len; i++)
        ((measurement *)all->items->pdata[i])->cancel = true;
}

void bn_measurements_destroy(bn_measurements *all) {
    if (!all) return;
    bn_measurements_stop(all);
    bn_threads_wait(&all->threads);
    for (guint i = 0; i < all->items->len; i++) release(all->items->pdata[i]);
    g_ptr_array_unref(all->items);
    free(all);
}

/* One quantity on one plane. */
typedef struct {
    measurement *self;
    const char *name;
    json_t *plane; /* With the values so far. */
    bn_quantity_kind kind;
    double progress_before, progress_share;
} step;

static void publish(void *context, const bn_readings *readings, double progress) {
    step *now = context;
    measurement *self = now->self;
    json_auto_t *before = now->plane;
    now->plane = bn_results_with(before, now->kind, readings, self->order.error);
    BN_LOCKED(&self->all->lock);
    json_auto_t *old = self->results;
    json_auto_t *planes = bn_json_with(json_object_get(old, "planes"), now->name, now->plane);
    self->results = bn_json_with(old, "planes", planes);
    self->progress = fmax(self->progress, now->progress_before + progress * now->progress_share);
}

static bool measure_plane(measurement *self, size_t index, bn_error *err) {
    const json_t *planes = json_object_get(self->lighting, "planes"),
                 *described = json_array_get(planes, index);
    const bool wanted[BN_QUANTITY_COUNT] = {true, self->order.daylight_factor,
                                            *self->order.sun_date};
    double plane_share = 1.0 / (double)json_array_size(planes);
    step now = {self, bn_json_string_at(described, "name"),
                .progress_before = (double)index * plane_share,
                .progress_share = plane_share / (wanted[0] + wanted[1] + wanted[2])};
    bn_quantity_task task = {
        self->all->render,
        self->spec,
        json_object_get(self->lighting, "environment"),
        &self->order,
        json_object_get(json_object_get(self->scene->edits, "planes"), now.name),
        publish,
        &now};
    task.render.cancel = &self->cancel;
    now.plane = bn_results_plane(described, task.plane);
    bool ok = true;
    for (; ok && now.kind < BN_QUANTITY_COUNT; now.kind++) {
        if (!wanted[now.kind]) continue;
        ok = bn_quantity_measure(now.kind, &task, err);
        now.progress_before += now.progress_share;
    }
    json_decref(now.plane);
    return ok;
}

static void end(measurement *self, const bn_error *failure) {
    BN_LOCKED(&self->all->lock);
    self->state = failure ? FAILED : DONE;
    if (failure)
        self->problem = *failure;
    else
        self->progress = 1;
}

static void run(void *context) {
    measurement *self = context;
    bn_error err;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(json_object_get(self->lighting, "planes")); i++)
        ok = measure_plane(self, i, &err);
    end(self, ok ? NULL : &err);
    release(self);
}

static json_t *first_results(const measurement *self) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *created = g_date_time_format(now, "%FT%TZ");
    const bn_measurement_order *order = &self->order;
    // clang-format off
    json_t *results = json_pack("{ss ss ss si ss? sO}",
        "scene", self->scene->name.text,
        "option", self->scene->option.text,
        "created", created,
        "bounces", (int)order->bounces,
        "sun_date", *order->sun_date ? order->sun_date : NULL,
        "environment", json_object_get(self->lighting, "environment"));
    // clang-format on
    json_object_update_new(results, bn_schedule_make(self->lighting, order->area_m2));
    json_object_set_new(results, "planes", json_object());
    return results;
}

/* Needs the lock. */
static json_t *describe(const measurement *self, bool with_results) {
    static const char *const STATES[] = {"measuring", "done", "failed"};
    json_t *state = json_pack("{ss ss sf so ss}", "id", self->id, "state", STATES[self->state],
                              "progress", self->progress, "problem",
                              bn_json_text(self->state == FAILED ? self->problem.text : NULL),
                              "scene", self->scene->name.text);
    if (with_results) json_object_update(state, self->results);
    return state;
}

/* Moves the measurements that it forgets to `forgotten`, to be released without the lock. */
static bool admit(measurement *self, GPtrArray *forgotten, bn_error *err) {
    BN_LOCKED(&self->all->lock);
    GPtrArray *items = self->all->items;
    size_t running = 0, points = self->points;
    for (guint i = items->len, kept = 1; i-- > 0; kept++) {
        const measurement *other = items->pdata[i];
        running += other->state == MEASURING;
        points += other->points;
        if (other->state != MEASURING && (kept >= MAX_KEPT || points > MAX_KEPT_POINTS))
            g_ptr_array_add(forgotten, g_ptr_array_steal_index(items, i));
    }
    if (self->all->stopping) return bn_refuse(err, BN_ERR_UNAVAILABLE, "Bounce is stopping");
    if (running >= MAX_RUNNING)
        return bn_refuse(err, BN_ERR_TOO_MANY,
                         "the limit of %d measurements is under way: wait for one, or cancel one",
                         MAX_RUNNING);
    g_ptr_array_add(items, g_atomic_rc_box_acquire(self));
    return true;
}

json_t *bn_measurements_start(bn_measurements *all, bn_edited_scene *scene,
                              const Bn__RenderSpec *spec, const json_t *body, bn_error *err) {
    measurement *self = g_atomic_rc_box_new0(measurement);
    *self =
        (measurement){all, .scene = bn_edited_scene_retain(scene), .spec = bn_message_clone(spec),
                      .lighting = bn_edited_scene_describe(scene)};
    g_autoptr(GPtrArray) doomed = g_ptr_array_new_with_free_func(release);
    g_ptr_array_add(doomed, self);
    if (!bn_measurement_order_read(body, self->lighting, &self->order, err)) return NULL;
    snprintf(self->id, sizeof self->id, "%" PRIu64,
             (uint64_t)atomic_fetch_add(all->render.next_epoch, 1));
    self->results = first_results(self);
    const json_t *planes = json_object_get(self->lighting, "planes");
    for (size_t i = 0; i < json_array_size(planes); i++)
        self->points += (size_t)(bn_json_number_at(json_array_get(planes, i), "columns") *
                                 bn_json_number_at(json_array_get(planes, i), "rows"));
    if (!admit(self, doomed, err)) return NULL;
    if (!bn_threads_start(&all->threads, run, g_atomic_rc_box_acquire(self), err)) {
        end(self, err);
        release(self);
    }
    BN_LOCKED(&all->lock);
    return describe(self, true);
}

/* Needs the lock. */
static measurement *find(const bn_measurements *all, const char *id, bn_error *err) {
    for (guint i = 0; i < all->items->len; i++)
        if (strcmp(((measurement *)all->items->pdata[i])->id, id) == 0) return all->items->pdata[i];
    (void)bn_refuse(err, BN_ERR_MISSING,
                    "there is no such measurement: later ones, or a restart, free it");
    return NULL;
}

json_t *bn_measurements_read(bn_measurements *all, const char *id, bool with_results,
                             bn_error *err) {
    BN_LOCKED(&all->lock);
    const measurement *self = find(all, id, err);
    return self ? describe(self, with_results) : NULL;
}

bool bn_measurements_busy(bn_measurements *all) {
    BN_LOCKED(&all->lock);
    for (guint i = 0; i < all->items->len; i++)
        if (((const measurement *)all->items->pdata[i])->state == MEASURING) return true;
    return false;
}

json_t *bn_measurements_list(bn_measurements *all) {
    BN_LOCKED(&all->lock);
    json_t *list = json_array();
    for (guint i = 0; i < all->items->len; i++)
        json_array_append_new(list, describe(all->items->pdata[i], false));
    return list;
}

static measurement *take(bn_measurements *all, const char *id, bn_error *err) {
    BN_LOCKED(&all->lock);
    measurement *self = find(all, id, err);
    g_ptr_array_remove(all->items, self);
    return self;
}

bool bn_measurements_remove(bn_measurements *all, const char *id, bn_error *err) {
    measurement *self = take(all, id, err);
    if (!self) return false;
    self->cancel = true;
    release(self);
    return true;
}

bool bn_measurements_finished(bn_measurements *all, const char *id, bn_measured *out,
                              bn_error *err) {
    BN_LOCKED(&all->lock);
    const measurement *self = find(all, id, err);
    if (!self) return false;
    if (self->state != DONE)
        return bn_refuse(err, BN_ERR_CONFLICT, "the measurement %s",
                         self->state == FAILED ? "has failed" : "is not finished yet");
    *out = (bn_measured){json_incref(self->results), bn_edited_scene_retain(self->scene),
                         bn_message_clone(self->spec), all->render};
    return true;
}

void bn_measured_clear(bn_measured *measured) {
    json_decref(measured->results);
    bn_edited_scene_release(measured->scene);
    bn_message_free(measured->spec);
}
