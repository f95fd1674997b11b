#include "services/indirect/worker.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/indirect/scene_cache.h"
#include "services/indirect/session.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/runner.h"
#include "shared/render/trace.h"
#include "shared/scene/values.h"
#include "shared/wire/spec.h"

/* Room for leases that the direct process gave up on while this one was loading. */
enum { MAX_HELD_JOBS = 2 * BN_LEASES_PER_WORKER };

typedef struct worker worker;

typedef struct {
    bn_async_call async;
    worker *owner;
    size_t slot;
    uint64_t session, lease, epoch, generation;
    bn_job job;
    bool compact;
    double arrived_s, traced_s;
    bn_bytes sums; /* Empty unless it was traced to the end. */
} held_job;

typedef struct {
    bn_async_call async;
    worker *owner;
    uint64_t session;
    Bn__Agenda *agenda;
    bool followed;
    bn_scene_cache_state state;
} loading;

struct worker {
    bn_session *session; /* NULL once stopping. */
    bn_runner *runner;
    bn_scene_cache *cache; /* The runner's. */
    uint64_t session_id;
    held_job *jobs[MAX_HELD_JOBS];
    Bn__Agenda *agenda;
    bn_scene_cache_state state;
    double report_at_s;
};

static void deliver_result(worker *self, Bn__Result *result) {
    Bn__Delivery delivery = BN__DELIVERY__INIT;
    delivery.content_case = BN__DELIVERY__CONTENT_RESULT;
    delivery.result = result;
    bn_session_deliver(self->session, &delivery);
}

static void trace(bn_async_call *async, bn_pool *pool) {
    held_job *held = (held_job *)async;
    const Bn__RenderSpec *spec = NULL;
    bn_prepared_scene *prepared = bn_scene_cache_find(held->owner->cache, held->epoch, &spec);
    if (!prepared) return;
    double start_s = bn_now_s();
    size_t floats = bn_job_floats(&held->job);
    float *sums = bn_resize(NULL, floats, sizeof *sums);
    held->sums.data = (uint8_t *)sums;
    if (!bn_trace_job(prepared, pool, spec, &held->job, &async->cancel, sums)) return;
    held->sums.size = held->compact ? bn_sums_compact(sums, floats) : floats * sizeof *sums;
    held->traced_s = bn_now_s() - start_s;
}

static void finish_job(bn_async_call *async) {
    held_job *held = (held_job *)async;
    worker *self = held->owner;
    Bn__Result result = BN__RESULT__INIT;
    result.lease = held->lease;
    if (held->sums.size > 0 && !atomic_load(&async->cancel)) {
        BN_SET(&result, sums, ((ProtobufCBinaryData){held->sums.size, held->sums.data}));
        BN_SET(&result, traced_s, (float)held->traced_s);
        BN_SET(&result, held_s, (float)(bn_now_s() - held->arrived_s));
    }
    if (self->session && held->session == self->session_id) deliver_result(self, &result);
    self->jobs[held->slot] = NULL;
    free(held->sums.data);
    free(held);
}

static void accept_job(worker *self, const Bn__Job *message, uint64_t generation) {
    size_t slot = 0;
    while (slot < MAX_HELD_JOBS && self->jobs[slot]) slot++;
    bn_job job;
    bn_error err;
    bool valid = bn_job_from_message(message, &job, &err);
    if (!valid) bn_log("%s", err.text);
    if (!valid || slot == MAX_HELD_JOBS) {
        Bn__Result handed_back = BN__RESULT__INIT;
        handed_back.lease = message->lease;
        deliver_result(self, &handed_back);
        return;
    }
    held_job *held = self->jobs[slot] = bn_alloc(1, sizeof *held);
    *held = (held_job){.async = {trace, finish_job},
                       .owner = self,
                       .slot = slot,
                       .session = self->session_id,
                       .lease = message->lease,
                       .epoch = message->epoch,
                       .generation = generation,
                       .job = job,
                       .compact = message->compact,
                       .arrived_s = bn_now_s()};
    bn_runner_submit(self->runner, &held->async);
}

static void abandon_void_jobs(worker *self) {
    for (size_t i = 0; i < MAX_HELD_JOBS; i++)
        if (self->jobs[i] && self->jobs[i]->generation < bn_session_generation(self->session))
            atomic_store(&self->jobs[i]->async.cancel, true);
}

static void report(worker *self, double now_s) {
    ProtobufCBinaryData scenes[BN_MAX_WORKSPACES];
    for (size_t i = 0; i < self->state.scene_count; i++)
        scenes[i] = (ProtobufCBinaryData){BN_HASH_BYTES, self->state.scenes[i].bytes};
    Bn__Readiness readiness = BN__READINESS__INIT;
    readiness.n_scenes = self->state.scene_count;
    readiness.scenes = scenes;
    readiness.problem = self->state.problem.text[0] ? self->state.problem.text : NULL;
    BN_SET(&readiness, load_cpu_s, self->state.load_cpu_s);
    Bn__Delivery delivery = BN__DELIVERY__INIT;
    delivery.content_case = BN__DELIVERY__CONTENT_READINESS;
    delivery.readiness = &readiness;
    bn_session_deliver(self->session, &delivery);
    self->report_at_s = now_s + BN_HEARTBEAT_S;
}

static void load(bn_async_call *async, bn_pool *pool) {
    loading *task = (loading *)async;
    task->state =
        bn_scene_cache_follow(task->owner->cache, task->agenda, task->session, &async->cancel);
    task->followed = true;
}

static void finish_loading(bn_async_call *async) {
    loading *task = (loading *)async;
    if (task->followed) {
        task->owner->state = task->state;
        task->owner->report_at_s = 0;
    }
    bn_message_free(task->agenda);
    free(task);
}

static void start_loading(worker *self) {
    loading *task = bn_alloc(1, sizeof *task);
    *task = (loading){.async = {load, finish_loading},
                      .owner = self,
                      .session = self->session_id,
                      .agenda = bn_message_clone(self->agenda)};
    self->state.retry_at_s = INFINITY;
    bn_runner_submit(self->runner, &task->async);
}

static bool drops_a_scene(const Bn__Agenda *before, const Bn__Agenda *after) {
    for (size_t i = 0; before && i < before->n_specs; i++) {
        bool kept = false;
        for (size_t k = 0; k < after->n_specs; k++)
            kept |= bn_spec_same_scene(before->specs[i], after->specs[k]);
        if (!kept) return true;
    }
    return false;
}

static void accept_agenda(worker *self, const Bn__Agenda *agenda) {
    bn_error err;
    bool valid = agenda->n_specs <= BN_MAX_WORKSPACES || bn_fail(&err, "it has too many views");
    for (size_t i = 0; valid && i < agenda->n_specs; i++)
        valid = bn_spec_check(agenda->specs[i], &err);
    if (!valid) {
        bn_log("ignored an agenda: %s", err.text);
        return;
    }
    if (drops_a_scene(self->agenda, agenda)) { /* Stop fetching it, and being blamed for it. */
        bn_runner_cancel(self->runner);
        self->state.problem = (bn_error){0};
    }
    bn_message_free(self->agenda);
    self->agenda = bn_message_clone(agenda);
    start_loading(self);
}

static void follow_session(worker *self, double now_s) {
    Bn__Reply *news = bn_session_advance(self->session, now_s);
    if (bn_session_id(self->session) != self->session_id) {
        self->session_id = bn_session_id(self->session);
        self->report_at_s = 0;
        bn_runner_cancel(self->runner);
    }
    if (news && news->agenda)
        accept_agenda(self, news->agenda);
    else if (news && now_s >= self->state.retry_at_s)
        start_loading(self);
    for (size_t i = 0; news && i < news->n_jobs; i++)
        accept_job(self, news->jobs[i], news->generation);
    bn_message_free(news);
    abandon_void_jobs(self);
}

void bn_worker_run(const bn_worker_config *config, int stop_fd) {
    int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    worker self = {
        .session = bn_session_create(&config->direct, config->name, config->threads, wake_fd),
        .runner = bn_runner_create("trace", config->threads, BN_RUNNER_YIELDING, wake_fd),
        .cache = bn_scene_cache_create(&config->direct, config->threads, config->memory_bytes),
        .state.retry_at_s = INFINITY,
    };
    struct pollfd fds[2 + BN_SESSION_FDS] = {{stop_fd, POLLIN}, {wake_fd, POLLIN}};
    while (!fds[0].revents) {
        eventfd_read(wake_fd, &(eventfd_t){0});
        bn_runner_collect(self.runner);
        double now_s = bn_now_s();
        follow_session(&self, now_s);
        if (now_s >= self.report_at_s) report(&self, now_s);
        bn_session_watch(self.session, fds + 2);
        poll(fds, BN_COUNT(fds), 1 + (int)(1e3 * (self.report_at_s - now_s)));
    }
    bn_session_destroy(self.session);
    self.session = NULL;
    bn_runner_destroy(self.runner);
    bn_scene_cache_destroy(self.cache);
    bn_message_free(self.agenda);
    close(wake_fd);
}
