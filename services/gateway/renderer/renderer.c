#include "services/gateway/renderer/renderer.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <nng/nng.h>
#include <nng/protocol/pubsub0/sub.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/gateway/base/deadline.h"
#include "services/gateway/renderer/call.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { MAX_UPDATE_BYTES = 128 << 20, MAX_ANSWER_BYTES = 1 << 20, QUEUED_UPDATES = 256 };

static const double SILENCE_S = 10;     /* Direct sends a status every second. */
static const double COMMAND_S = 10;     /* For a spec to be taken. */
static const double FIRST_LIGHT_S = 30; /* For a scene to load and get its first samples. */
static const double PICTURE_S = 900;    /* An 8K still through Open Image Denoise. */
static const double RETRY_S = 0.02;

struct bn_renderer {
    bn_renderer_config config;
    /* Questions have their own connection, so that no spec queues behind a large picture. */
    nng_socket commands, questions, updates;
    pthread_t teller, hearer;
    bool started;
    int stop_fd;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool stopping;
    bn_reconciler *reconciler;
    uint64_t rounds_begun, rounds_told; /* A round tells everything that was untold. */
    Bn__Status *status;
    double status_at_s;
    bn_error problem; /* Empty, or why direct refused the last command or cannot be understood. */
    uint32_t losses;
};

/* The functions up to the next comment need the lock. */

static void unlock_and_announce(bn_renderer *renderer) {
    pthread_cond_broadcast(&renderer->changed);
    pthread_mutex_unlock(&renderer->lock);
}

static void set_problem(bn_renderer *renderer, const char *text) {
    if (*text && strcmp(text, renderer->problem.text) != 0) bn_log("the direct process: %s", text);
    bn_error_set(&renderer->problem, "%s", text);
}

static bool is_answering(const bn_renderer *renderer) {
    return renderer->status && bn_now_s() - renderer->status_at_s < SILENCE_S &&
           !*renderer->problem.text;
}

/* Releases the lock while it waits. A command that is lost shows in the next status, and so does
 * a spec that is refused. */
static void tell_round(bn_renderer *renderer) {
    g_autoptr(GPtrArray) commands = bn_reconciler_take(renderer->reconciler);
    renderer->rounds_begun++;
    pthread_mutex_unlock(&renderer->lock);
    bn_error refusal = {0};
    bool answered = false;
    for (guint i = 0; i < commands->len; i++) {
        Bn__Answer *answer =
            bn_renderer_call(renderer->commands, &renderer->config.key, commands->pdata[i],
                             COMMAND_S, &renderer->stopping, &(bn_error){0});
        if (!answer) break;
        if (answer->error && answer->fatal) bn_error_set(&refusal, "%s", answer->error);
        answered = true;
        bn_message_free(answer);
    }
    pthread_mutex_lock(&renderer->lock);
    if (answered) set_problem(renderer, refusal.text);
    renderer->rounds_told++;
    pthread_cond_broadcast(&renderer->changed);
}

/* The renderer's threads. */

static void *keep_telling(void *context) {
    bn_renderer *renderer = context;
    pthread_mutex_lock(&renderer->lock);
    while (!renderer->stopping) {
        if (bn_reconciler_is_due(renderer->reconciler))
            tell_round(renderer);
        else
            pthread_cond_wait(&renderer->changed, &renderer->lock);
    }
    pthread_mutex_unlock(&renderer->lock);
    return NULL;
}

static void hear(bn_renderer *renderer, nng_msg *packed) {
    bn_error err;
    Bn__Update *update = bn_socket_unpack(&bn__update__descriptor, packed, &err);
    bool is_status = update && update->news_case == BN__UPDATE__NEWS_STATUS;
    bool is_frame = update && update->news_case == BN__UPDATE__NEWS_FRAME;
    pthread_mutex_lock(&renderer->lock);
    if (!update) set_problem(renderer, err.text);
    if (is_frame) bn_reconciler_note_frame(renderer->reconciler, update->frame);
    if (is_status) {
        bn_message_free(renderer->status);
        renderer->status = bn_message_clone(update->status);
        renderer->status_at_s = bn_now_s();
        bn_reconciler_compare(renderer->reconciler, renderer->status);
        if (*renderer->problem.text)
            bn_reconciler_start_over(renderer->reconciler); /* It may have passed. */
        pthread_cond_broadcast(&renderer->changed);
    }
    pthread_mutex_unlock(&renderer->lock);
    if (is_status) renderer->config.on_status(renderer->config.context, update->status);
    if (is_frame) renderer->config.on_frame(renderer->config.context, update->frame);
    bn_message_free(update);
}

static void *keep_hearing(void *context) {
    bn_renderer *renderer = context;
    struct pollfd waits[] = {{.fd = bn_socket_fd(renderer->updates), .events = POLLIN},
                             {.fd = renderer->stop_fd, .events = POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(waits, 2, -1)) > 0 && !waits[1].revents) {
        nng_msg *packed = NULL;
        if (nng_recvmsg(renderer->updates, &packed, NNG_FLAG_NONBLOCK) != 0) continue;
        hear(renderer, packed);
        nng_msg_free(packed);
    }
    return NULL;
}

/* A new connection may lead to a new process, which knows nothing. */
static void on_connection(nng_pipe pipe, nng_pipe_ev event, void *context) {
    bn_renderer *renderer = context;
    pthread_mutex_lock(&renderer->lock);
    if (event == NNG_PIPE_EV_ADD_POST) {
        bn_reconciler_start_over(renderer->reconciler);
    } else if (!renderer->stopping) {
        bn_log("lost the connection to the direct process; dialling again");
        bn_message_free(renderer->status);
        renderer->status = NULL;
        renderer->losses++;
    }
    unlock_and_announce(renderer);
}

static bool dial(bn_renderer *renderer, int (*open)(nng_socket *), bn_port port, size_t max_bytes,
                 nng_socket *out, bn_error *err) {
    bn_socket_config config = {open,
                               &renderer->config.address,
                               port,
                               max_bytes,
                               out == &renderer->commands ? on_connection : NULL,
                               renderer};
    return bn_socket_dial(&config, out, err);
}

bn_renderer *bn_renderer_create(const bn_renderer_config *config, bn_error *err) {
    static bn_renderer only;
    bn_renderer *renderer = &only;
    assert(!renderer->reconciler);
    *renderer = (bn_renderer){.config = *config,
                              .stop_fd = eventfd(0, EFD_CLOEXEC),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .reconciler = bn_reconciler_create()};
    if (!dial(renderer, nng_sub0_open, BN_PORT_UPDATES, MAX_UPDATE_BYTES, &renderer->updates,
              err) ||
        !dial(renderer, nng_req0_open, BN_PORT_COMMANDS, MAX_ANSWER_BYTES, &renderer->commands,
              err) ||
        !dial(renderer, nng_req0_open, BN_PORT_COMMANDS, INT_MAX, &renderer->questions, err))
        return NULL;
    nng_socket_set_int(renderer->updates, NNG_OPT_RECVBUF, QUEUED_UPDATES);
    return renderer;
}

void bn_renderer_start(bn_renderer *renderer) {
    if (pthread_create(&renderer->teller, NULL, keep_telling, renderer) != 0 ||
        pthread_create(&renderer->hearer, NULL, keep_hearing, renderer) != 0)
        abort();
    renderer->started = true;
}

void bn_renderer_stop(bn_renderer *renderer) {
    pthread_mutex_lock(&renderer->lock);
    renderer->stopping = true;
    unlock_and_announce(renderer);
    eventfd_write(renderer->stop_fd, 1);
    if (!renderer->started) return;
    pthread_join(renderer->hearer, NULL);
    pthread_join(renderer->teller, NULL);
}

void bn_renderer_show(bn_renderer *renderer, const Bn__RenderSpec *spec) {
    pthread_mutex_lock(&renderer->lock);
    bn_reconciler_show(renderer->reconciler, spec);
    unlock_and_announce(renderer);
}

void bn_renderer_reserve(bn_renderer *renderer, const char *workspace) {
    pthread_mutex_lock(&renderer->lock);
    bn_reconciler_reserve(renderer->reconciler, workspace);
    pthread_mutex_unlock(&renderer->lock);
}

void bn_renderer_drop(bn_renderer *renderer, const char *workspace) {
    pthread_mutex_lock(&renderer->lock);
    bn_reconciler_drop(renderer->reconciler, workspace);
    unlock_and_announce(renderer);
}

void bn_renderer_set_audience(bn_renderer *renderer, const Bn__Audience *audience) {
    pthread_mutex_lock(&renderer->lock);
    bn_reconciler_set_audience(renderer->reconciler, audience);
    unlock_and_announce(renderer);
}

void bn_renderer_wake(bn_renderer *renderer, const char *workspace) {
    pthread_mutex_lock(&renderer->lock);
    if (bn_reconciler_wake(renderer->reconciler, workspace))
        pthread_cond_broadcast(&renderer->changed);
    pthread_mutex_unlock(&renderer->lock);
}

Bn__Status *bn_renderer_status(bn_renderer *renderer, double wait_s, bn_error *err) {
    double deadline_s = bn_now_s() + wait_s;
    pthread_mutex_lock(&renderer->lock);
    while (!is_answering(renderer) && !renderer->stopping && bn_now_s() < deadline_s)
        bn_wait_at_most(&renderer->changed, &renderer->lock, deadline_s - bn_now_s());
    Bn__Status *status = is_answering(renderer) ? bn_message_clone(renderer->status) : NULL;
    if (!status && *renderer->problem.text)
        bn_error_raise(err, BN_ERR_UNAVAILABLE, "the direct process: %s", renderer->problem.text);
    else if (!status)
        bn_error_raise(err, BN_ERR_UNAVAILABLE, "the direct process does not answer yet");
    pthread_mutex_unlock(&renderer->lock);
    return status;
}

uint32_t bn_renderer_losses(bn_renderer *renderer) {
    pthread_mutex_lock(&renderer->lock);
    uint32_t losses = renderer->losses;
    pthread_mutex_unlock(&renderer->lock);
    return losses;
}

/* Waits for `pause_s`, and then for the views shown so far to be told. False when stopping. */
static bool await_telling(bn_renderer *renderer, double pause_s) {
    double until_s = bn_now_s() + pause_s;
    pthread_mutex_lock(&renderer->lock);
    while (!renderer->stopping && bn_now_s() < until_s)
        bn_wait_at_most(&renderer->changed, &renderer->lock, until_s - bn_now_s());
    uint64_t round = renderer->rounds_begun + bn_reconciler_is_due(renderer->reconciler);
    while (!renderer->stopping && renderer->rounds_told < round)
        pthread_cond_wait(&renderer->changed, &renderer->lock);
    bool going_on = !renderer->stopping;
    pthread_mutex_unlock(&renderer->lock);
    return going_on;
}

Bn__Answer *bn_renderer_ask(bn_renderer *renderer, const Bn__Command *command, bn_error *err) {
    bn_error_raise(err, BN_ERR_UNAVAILABLE, "Bounce is stopping");
    double deadline_s = bn_now_s() + FIRST_LIGHT_S;
    for (int attempt = 0; await_telling(renderer, attempt ? RETRY_S : 0); attempt++) {
        Bn__Answer *answer = bn_renderer_call(renderer->questions, &renderer->config.key, command,
                                              PICTURE_S, &renderer->stopping, err);
        if (!answer || !answer->error) return answer;
        bool passing = answer->retry;
        bn_error_raise(err, passing ? BN_ERR_UNAVAILABLE : BN_ERR_CONFLICT, "%s", answer->error);
        bn_message_free(answer);
        if (!passing || bn_now_s() > deadline_s) break;
    }
    return NULL;
}

bool bn_renderer_image(bn_renderer *renderer, Bn__ImageRequest *request, bn_bytes *out,
                       bn_error *err) {
    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_IMAGE;
    command.image = request;
    Bn__Answer *answer = bn_renderer_ask(renderer, &command, err);
    if (!answer) return false;
    if (out) *out = (bn_bytes){g_steal_pointer(&answer->image.data), answer->image.len};
    bn_message_free(answer);
    return true;
}

char *bn_renderer_image_file(bn_renderer *renderer, const char *scratch, Bn__ImageRequest request,
                             bn_error *err) {
    g_autofree char *name = request.file = g_uuid_string_random();
    return bn_renderer_image(renderer, &request, NULL, err) ? g_build_filename(scratch, name, NULL)
                                                            : NULL;
}
