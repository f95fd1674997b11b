#include "services/indirect/worker.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "services/indirect/held_scenes.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/runner.h"
#include "shared/render/trace.h"
#include "shared/wire/spec.h"
#include "shared/wire/work.h"

/* Room for leases that the direct process has given up on. */
enum { MAX_HELD_JOBS = 2 * BN_LEASES_PER_WORKER };

typedef struct worker worker;

typedef struct {
    bn_async_call async;
    worker *owner;
    size_t slot;
    uint64_t session;
    Bn__Job *message;
    bn_job job;
    bn_ready_scene *scene;
    Bn__RenderSpec spec; /* Points into those two. */
    double arrived_s, traced_s;
    bn_bytes sums; /* Empty unless it was traced to the end. */
} held_job;

struct worker {
    bn_worker_session *session;
    uint64_t session_id;
    bn_runner *tracer;
    bn_held_scenes *scenes;
    held_job *jobs[MAX_HELD_JOBS];
    double report_at_s;
};

static void deliver_result(worker *self, Bn__Result *result) {
    Bn__Delivery delivery = BN__DELIVERY__INIT;
    delivery.content_case = BN__DELIVERY__CONTENT_RESULT;
    delivery.result = result;
    bn_worker_session_deliver(self->session, &delivery);
}

static void trace(bn_async_call *async, bn_pool *pool) {
    held_job *held = (held_job *)async;
    double start_s = bn_now_s();
    size_t floats = bn_job_floats(&held->job);
    float *sums = bn_resize(NULL, floats, sizeof *sums);
    held->sums.data = (uint8_t *)sums;
    if (bn_trace_job(held->scene->prepared, pool, &held->spec, &held->job, &async->cancel, sums))
        held->sums.size =
            held->message->compact ? bn_sums_compact(sums, floats) : floats * sizeof *sums;
    held->traced_s = bn_now_s() - start_s;
}

static void free_job(held_job *held) {
    if (held->scene) bn_ready_scene_release(held->scene);
    bn_message_free(held->message);
    free(held->sums.data);
    free(held);
}

static void finish_job(bn_async_call *async) {
    held_job *held = (held_job *)async;
    worker *self = held->owner;
    Bn__Result result = BN__RESULT__INIT;
    result.lease = held->message->lease;
    BN_SET(&result, traced_s, (float)held->traced_s);
    if (held->sums.size > 0 && !atomic_load(&async->cancel)) {
        BN_SET(&result, sums, ((ProtobufCBinaryData){held->sums.size, held->sums.data}));
        BN_SET(&result, held_s, (float)(bn_now_s() - held->arrived_s));
    }
    if (held->session == self->session_id) deliver_result(self, &result);
    self->jobs[held->slot] = NULL;
    free_job(held);
}

/* False, with no error, if its scene has just gone. */
static bool prepare_job(const worker *self, held_job *held) {
    held->scene = bn_held_scenes_use(self->scenes, held->message->scene);
    if (!held->scene) return false;
    held->spec = *held->scene->spec;
    held->spec.camera = held->message->camera;
    held->spec.sampling = held->message->sampling;
    bn_error err;
    bool valid = bn_job_from_message(held->message, &held->job, &err) &&
                 bn_spec_check_view(&held->spec, &err) &&
                 (bn_job_groups(&held->job) == bn_spec_groups(&held->spec) ||
                  bn_fail(&err, "a job has other light groups than its scene"));
    if (!valid) bn_log("%s", err.text);
    const ProtobufCBinaryData *learned = &held->message->learned;
    if (valid && learned->len)
        bn_trace_adopt(held->scene->prepared, &held->spec, learned->data, learned->len);
    return valid;
}

static void accept_job(worker *self, const Bn__Job *message) {
    size_t slot = 0;
    while (slot < MAX_HELD_JOBS && self->jobs[slot]) slot++;
    held_job *held = bn_alloc(1, sizeof *held);
    *held = (held_job){.async = {trace, finish_job},
                       .owner = self,
                       .slot = slot,
                       .session = self->session_id,
                       .message = bn_message_clone(message),
                       .arrived_s = bn_now_s()};
    if (slot < MAX_HELD_JOBS && prepare_job(self, held)) {
        self->jobs[slot] = held;
        bn_runner_submit(self->tracer, &held->async);
        return;
    }
    Bn__Result handed_back = BN__RESULT__INIT;
    handed_back.lease = message->lease;
    deliver_result(self, &handed_back);
    free_job(held);
}

static void abandon_job(worker *self, uint64_t lease) {
    for (size_t i = 0; i < MAX_HELD_JOBS; i++)
        if (self->jobs[i] && self->jobs[i]->message->lease == lease)
            atomic_store(&self->jobs[i]->async.cancel, true);
}

static void report(worker *self, double now_s) {
    Bn__Delivery delivery = BN__DELIVERY__INIT;
    delivery.content_case = BN__DELIVERY__CONTENT_READINESS;
    delivery.readiness = bn_held_scenes_readiness(self->scenes);
    bn_worker_session_deliver(self->session, &delivery);
    bn_message_free(delivery.readiness);
    self->report_at_s = now_s + BN_HEARTBEAT_S;
}

static void follow_session(worker *self, double now_s) {
    Bn__Reply *news = bn_worker_session_advance(self->session, now_s);
    if (bn_worker_session_id(self->session) != self->session_id) {
        self->session_id = bn_worker_session_id(self->session);
        bn_runner_cancel(self->tracer);
        bn_held_scenes_set_session(self->scenes, self->session_id);
    }
    if (!news) return;
    if (news->scenes) bn_held_scenes_follow(self->scenes, news->scenes);
    for (size_t i = 0; i < news->n_recalled; i++) abandon_job(self, news->recalled[i]);
    for (size_t i = 0; i < news->n_jobs; i++) accept_job(self, news->jobs[i]);
    bn_message_free(news);
}

bool bn_worker_run(const bn_worker_config *config, int stop_fd, bn_error *err) {
    int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    worker self = {.session = bn_worker_session_open(config, wake_fd, err)};
    if (!self.session) return false;
    self.tracer = bn_runner_create("trace", config->threads, BN_RUNNER_YIELDING, wake_fd);
    self.scenes = bn_held_scenes_create(config, bn_worker_session_fetching(self.session), wake_fd);
    struct pollfd fds[] = {{stop_fd, POLLIN}, {wake_fd, POLLIN}, {-1}};
    while (!fds[0].revents) {
        eventfd_read(wake_fd, &(eventfd_t){0});
        bn_runner_collect(self.tracer);
        double now_s = bn_now_s();
        follow_session(&self, now_s);
        if (bn_held_scenes_advance(self.scenes, now_s) || now_s >= self.report_at_s)
            report(&self, now_s);
        fds[2] = bn_worker_session_watch(self.session);
        poll(fds, BN_COUNT(fds), 1 + (int)(1e3 * (self.report_at_s - now_s)));
    }
    self.session_id = 0;
    bn_runner_destroy(self.tracer);
    bn_held_scenes_destroy(self.scenes);
    return true;
}
