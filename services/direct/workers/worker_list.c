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

static void remove_at(bn_worker_list *list, size_t index, const char *cause) {
    bn_worker *worker = list->workers[index];
    if (cause) bn_log_info("worker %s left: %s", worker->name, cause);
    bn_scheduler_leave(&list->context->scheduler, &worker->executor);
    bn_call_drop(worker->waiting);
    free(worker);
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
    *worker = (bn_worker){.connection = connection,
                          .threads = (uint32_t)bn_clamp((float)join->threads, 1, BN_MAX_THREADS),
                          .heard_s = now_s};
    while (!worker->session) bn_random_bytes(&worker->session, sizeof worker->session);
    copy_as_ascii(worker->name, sizeof worker->name, join->name);
    bn_scheduler_join(&list->context->scheduler, &worker->executor, true, worker->threads);
    worker->executor.unavailable = true;
    list->workers =
        bn_reserve(list->workers, &list->capacity, list->count + 1, sizeof(bn_worker *));
    bn_log_info("worker %s joined with %u threads", worker->name, worker->threads);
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

void bn_worker_note_readiness(bn_worker *worker, const Bn__Readiness *readiness) {
    if (worker->distrusted) return;
    worker->scene_count = 0;
    for (size_t i = 0; i < readiness->n_scenes && i < BN_MAX_WORKSPACES; i++)
        if (readiness->scenes[i].len == BN_HASH_BYTES)
            memcpy(&worker->scenes[worker->scene_count++], readiness->scenes[i].data,
                   BN_HASH_BYTES);
    copy_as_ascii(worker->problem.text, sizeof worker->problem.text, readiness->problem ?: "");
    if (isfinite(readiness->load_cpu_s)) worker->load_cpu_s = readiness->load_cpu_s;
    worker->executor.unavailable = worker->scene_count == 0;
}

void bn_worker_distrust(bn_worker *worker, const char *cause) {
    bn_error_set(&worker->problem, "worker %s gets no more jobs: %s", worker->name, cause);
    if (!worker->distrusted) bn_log("%s", worker->problem.text);
    worker->distrusted = worker->executor.unavailable = true;
    worker->scene_count = 0;
}

bool bn_worker_can_trace(const bn_worker *worker, const Bn__RenderSpec *spec) {
    for (size_t i = 0; i < worker->scene_count; i++)
        if (memcmp(&worker->scenes[i], spec->scene->hash.data, BN_HASH_BYTES) == 0) return true;
    return false;
}

bn_workforce bn_worker_list_workforce(const bn_worker_list *list, const Bn__RenderSpec *spec) {
    bn_workforce workforce = {.connected = (uint32_t)list->count};
    for (size_t i = 0; i < list->count; i++) {
        const bn_worker *worker = list->workers[i];
        bool ready = bn_worker_can_trace(worker, spec);
        workforce.ready += ready;
        if (ready || !worker->problem.text[0]) continue;
        workforce.unable++;
        workforce.problem = worker->problem.text;
    }
    return workforce;
}
