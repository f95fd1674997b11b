#include "services/direct/workers/worker_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/limits.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

bn_worker_list bn_worker_list_make(bn_direct_context *context) {
    bn_worker_list list = {.context = context};
    bn_random_bytes(&list.challenge_key, sizeof list.challenge_key);
    return list;
}

static void clear_held_scene(void *held) { free(((bn_held_scene *)held)->problem); }

static GArray *make_held_scenes(void) {
    GArray *scenes = g_array_new(false, false, sizeof(bn_held_scene));
    g_array_set_clear_func(scenes, clear_held_scene);
    return scenes;
}

static void remove_at(bn_worker_list *list, size_t index, const char *cause) {
    bn_worker *worker = list->workers[index];
    if (cause) bn_log_info("worker %s left: %s", worker->name, cause);
    bn_scheduler_leave(&list->context->scheduler, &worker->executor);
    bn_call_drop(worker->waiting);
    g_array_unref(worker->scenes);
    free(worker);
    list->changed = true;
    memmove(&list->workers[index], &list->workers[index + 1],
            (--list->count - index) * sizeof(bn_worker *));
}

void bn_worker_list_free(bn_worker_list *list) {
    while (list->count > 0) remove_at(list, list->count - 1, NULL);
    free(list->workers);
}

bn_key bn_worker_list_challenge(const bn_worker_list *list, uint32_t connection) {
    return bn_key_sign(&list->challenge_key, &connection, sizeof connection);
}

/* What a worker says goes into JSON and logs. */
static void copy_as_ascii(char *to, size_t size, const char *from) {
    snprintf(to, size, "%s", from);
    for (char *c = to; *c; c++)
        if (*c < ' ' || *c > '~') *c = '?';
}

bn_worker *bn_worker_list_admit(bn_worker_list *list, const Bn__Join *join, uint32_t connection,
                                double now_s, bn_error *err) {
    bn_key challenge = bn_worker_list_challenge(list, connection);
    bn_key proof = bn_work_proof(challenge.bytes, BN_KEY_BYTES);
    if (!bn_key_matches(&proof, join->proof.data, join->proof.len)) {
        bn_error_set(err, "the worker's secret is wrong: give both the same " BN_SECRET_VARIABLE);
        return NULL;
    }
    bn_worker_list_hang_up(list, connection);
    if (list->count >= list->context->config.max_workers) {
        bn_error_set(err, "the limit of %u workers is reached (--max-workers)",
                     list->context->config.max_workers);
        return NULL;
    }
    bn_worker *worker = bn_alloc(1, sizeof *worker);
    uint32_t threads = CLAMP(join->threads, 1, BN_MAX_THREADS);
    *worker = (bn_worker){.connection = connection,
                          .memory_bytes = join->has_memory_bytes ? join->memory_bytes : UINT64_MAX,
                          .scenes = make_held_scenes(),
                          .heard_s = now_s};
    while (!worker->session) bn_random_bytes(&worker->session, sizeof worker->session);
    copy_as_ascii(worker->name, sizeof worker->name, join->name);
    bn_scheduler_join(&list->context->scheduler, &worker->executor, true, threads);
    list->changed = true;
    worker->executor.unavailable = true;
    list->workers =
        bn_reserve(list->workers, &list->capacity, list->count + 1, sizeof(bn_worker *));
    bn_log_info("worker %s joined with %u threads", worker->name, threads);
    return list->workers[list->count++] = worker;
}

bn_worker *bn_worker_list_find(const bn_worker_list *list, uint64_t session) {
    for (size_t i = 0; i < list->count; i++)
        if (list->workers[i]->session == session) return list->workers[i];
    return NULL;
}

void bn_worker_list_hang_up(bn_worker_list *list, uint32_t connection) {
    for (size_t i = list->count; i-- > 0;)
        if (list->workers[i]->connection == connection) remove_at(list, i, "it hung up");
}

void bn_worker_list_drop_silent(bn_worker_list *list, double now_s) {
    for (size_t i = list->count; i-- > 0;)
        if (now_s > list->workers[i]->heard_s + BN_SILENCE_S) remove_at(list, i, "it fell silent");
}

bn_held_scene *bn_worker_find_scene(const bn_worker *worker, uint64_t id) {
    for (guint i = 0; i < worker->scenes->len; i++) {
        bn_held_scene *held = &g_array_index(worker->scenes, bn_held_scene, i);
        if (held->id == id) return held;
    }
    return NULL;
}

void bn_worker_set_scenes(bn_worker *worker, const uint64_t *ids, size_t count) {
    GArray *scenes = make_held_scenes();
    for (size_t i = 0; i < count; i++) {
        bn_held_scene *old = bn_worker_find_scene(worker, ids[i]);
        bn_held_scene held = old ? *old : (bn_held_scene){.id = ids[i]};
        if (old) old->problem = NULL;
        g_array_append_val(scenes, held);
    }
    g_array_unref(worker->scenes);
    worker->scenes = scenes;
}

static const char *find_problem(const Bn__Readiness *readiness, uint64_t id) {
    for (size_t i = 0; i < readiness->n_failed; i++)
        if (readiness->failed[i]->id == id) return readiness->failed[i]->problem;
    return NULL;
}

static bool is_ready(const Bn__Readiness *readiness, uint64_t id) {
    for (size_t i = 0; i < readiness->n_ready; i++)
        if (readiness->ready[i] == id) return true;
    return false;
}

void bn_worker_list_note_readiness(bn_worker_list *list, bn_worker *worker,
                                   const Bn__Readiness *readiness) {
    if (isfinite(readiness->load_cpu_s)) worker->load_cpu_s = readiness->load_cpu_s;
    for (guint i = 0; i < worker->scenes->len; i++) {
        bn_held_scene *held = &g_array_index(worker->scenes, bn_held_scene, i), was = *held;
        const char *problem = find_problem(readiness, held->id);
        held->state = problem                         ? BN_HELD_FAILED
                      : is_ready(readiness, held->id) ? BN_HELD_READY
                                                      : BN_HELD_LOADING;
        list->changed |= held->state != was.state || problem;
        g_clear_pointer(&held->problem, free);
        if (!problem) continue;
        bn_error plain;
        copy_as_ascii(plain.text, sizeof plain.text, problem);
        held->problem = bn_strdup(plain.text);
    }
}

void bn_worker_list_distrust(bn_worker_list *list, bn_worker *worker, const char *cause) {
    if (worker->distrust.text[0]) return;
    bn_error_set(&worker->distrust, "worker %s gets no more jobs: %s", worker->name, cause);
    bn_log("%s", worker->distrust.text);
    list->changed = true;
}

bool bn_worker_can_trace(const bn_worker *worker, uint64_t scene) {
    const bn_held_scene *held = bn_worker_find_scene(worker, scene);
    return held && held->state == BN_HELD_READY && !worker->distrust.text[0];
}

const char *bn_worker_problem(const bn_worker *worker) {
    if (worker->distrust.text[0]) return worker->distrust.text;
    for (guint i = 0; i < worker->scenes->len; i++) {
        const char *problem = g_array_index(worker->scenes, bn_held_scene, i).problem;
        if (problem) return problem;
    }
    return NULL;
}

static void count_worker(bn_worker *worker, bn_scene_cache *scenes) {
    worker->executor.unavailable = true;
    for (guint i = 0; i < worker->scenes->len; i++) {
        const bn_held_scene *held = &g_array_index(worker->scenes, bn_held_scene, i);
        bn_cached_scene *scene = bn_scene_cache_find(scenes, held->id);
        if (!scene) continue;
        const char *problem = worker->distrust.text[0] ? worker->distrust.text : held->problem;
        if (problem) {
            scene->workforce.unable++;
            scene->workforce.problem = problem;
        } else if (held->state == BN_HELD_READY) {
            scene->workforce.ready++;
            worker->executor.unavailable = false;
        } else {
            scene->workforce.loading++;
        }
    }
}

void bn_worker_list_count(bn_worker_list *list, bn_scene_cache *scenes) {
    if (!list->changed) return;
    list->changed = false;
    for (guint i = 0; i < scenes->scenes->len; i++) {
        bn_cached_scene *scene = scenes->scenes->pdata[i];
        scene->workforce = (bn_workforce){.connected = (uint32_t)list->count};
    }
    for (size_t i = 0; i < list->count; i++) count_worker(list->workers[i], scenes);
}
