#include "services/gateway/link/link.h"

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

#include "services/gateway/deadline.h"
#include "services/gateway/link/call.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { MAX_UPDATE_BYTES = 128 << 20, MAX_ANSWER_BYTES = 1 << 20, QUEUED_UPDATES = 8 };

static const double SILENCE_S = 10;     /* Direct sends a status every second. */
static const double COMMAND_S = 10;     /* For a view to be taken. */
static const double FIRST_LIGHT_S = 30; /* For a scene to load and get its first samples. */
static const double PICTURE_S = 900;    /* An 8K still through Open Image Denoise. */
static const double RETRY_S = 0.02;

struct bn_link {
    bn_link_config config;
    /* Questions have their own connection, so that no view queues behind a large picture. */
    nng_socket commands, questions, updates;
    pthread_t teller, hearer;
    bool started;
    int stop_fd;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    bn_agenda agenda;
    uint64_t rounds_begun, rounds_told; /* A round tells everything that was untold. */
    Bn__Status *status;
    double status_at_s;
    bn_error problem; /* Empty, or why direct refused the last command or cannot be understood. */
    uint32_t losses;
};

/* The functions up to the next comment need the lock. */

static void unlock_and_announce(bn_link *link) {
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);
}

static void set_problem(bn_link *link, const char *text) {
    if (*text && strcmp(text, link->problem.text) != 0) bn_log("the direct process: %s", text);
    bn_error_set(&link->problem, "%s", text);
}

static bool is_answering(const bn_link *link) {
    return link->status && bn_now_s() - link->status_at_s < SILENCE_S && !*link->problem.text;
}

/* Releases the lock while it waits. A command that is lost shows in the next status. */
static void tell_round(bn_link *link) {
    Bn__Command *commands[BN_MAX_DUE_COMMANDS];
    size_t count = bn_agenda_take(&link->agenda, commands);
    link->rounds_begun++;
    pthread_mutex_unlock(&link->lock);
    bn_error refusal = {0};
    bool answered = false;
    for (size_t i = 0; i < count; i++) {
        Bn__Answer *answer =
            bn_link_call(link->commands, &link->config.key, commands[i], COMMAND_S, &(bn_error){0});
        if (answer && answer->error) bn_error_set(&refusal, "%s", answer->error);
        answered |= answer != NULL;
        bn_message_free(answer);
        bn_message_free(commands[i]);
    }
    pthread_mutex_lock(&link->lock);
    if (answered) set_problem(link, refusal.text);
    link->rounds_told++;
    pthread_cond_broadcast(&link->changed);
}

/* The link's threads. */

static void *keep_telling(void *context) {
    bn_link *link = context;
    pthread_mutex_lock(&link->lock);
    while (!link->stopping) {
        if (bn_agenda_is_due(&link->agenda))
            tell_round(link);
        else
            pthread_cond_wait(&link->changed, &link->lock);
    }
    pthread_mutex_unlock(&link->lock);
    return NULL;
}

static void hear(bn_link *link, nng_msg *packed) {
    bn_error err;
    Bn__Update *update = bn_socket_unpack(&bn__update__descriptor, packed, &err);
    bool is_status = update && update->news_case == BN__UPDATE__NEWS_STATUS;
    bool is_frame = update && update->news_case == BN__UPDATE__NEWS_FRAME;
    pthread_mutex_lock(&link->lock);
    if (!update) set_problem(link, err.text);
    if (is_frame) link->agenda.heard_frame = update->frame->id;
    if (is_status) {
        bn_message_free(link->status);
        link->status = bn_message_clone(update->status);
        link->status_at_s = bn_now_s();
        bn_agenda_compare(&link->agenda, link->status);
        if (*link->problem.text) bn_agenda_start_over(&link->agenda); /* It may have passed. */
        pthread_cond_broadcast(&link->changed);
    }
    pthread_mutex_unlock(&link->lock);
    if (is_status) link->config.on_status(link->config.context);
    if (is_frame) link->config.on_frame(link->config.context, update->frame);
    bn_message_free(update);
}

static void *keep_hearing(void *context) {
    bn_link *link = context;
    struct pollfd waits[] = {{.fd = bn_socket_fd(link->updates), .events = POLLIN},
                             {.fd = link->stop_fd, .events = POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(waits, 2, -1)) > 0 && !waits[1].revents) {
        nng_msg *packed = NULL;
        if (nng_recvmsg(link->updates, &packed, NNG_FLAG_NONBLOCK) != 0) continue;
        hear(link, packed);
        nng_msg_free(packed);
    }
    return NULL;
}

/* A new connection may lead to a new process, which knows nothing. */
static void on_connection(nng_pipe pipe, nng_pipe_ev event, void *context) {
    bn_link *link = context;
    pthread_mutex_lock(&link->lock);
    if (event == NNG_PIPE_EV_ADD_POST) {
        bn_agenda_start_over(&link->agenda);
    } else if (!link->stopping) {
        bn_log("lost the connection to the direct process; dialling again");
        bn_message_free(link->status);
        link->status = NULL;
        link->losses++;
    }
    unlock_and_announce(link);
}

static bool dial(bn_link *link, int (*open)(nng_socket *), bn_port port, size_t max_bytes,
                 nng_socket *out, bn_error *err) {
    return bn_socket_dial(&(bn_socket_config){open, &link->config.address, port, max_bytes}, out,
                          err);
}

bn_link *bn_link_create(const bn_link_config *config, bn_error *err) {
    bn_link *link = bn_alloc(1, sizeof *link);
    *link = (bn_link){.config = *config,
                      .stop_fd = eventfd(0, EFD_CLOEXEC),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER};
    if (!dial(link, nng_sub0_open, BN_PORT_UPDATES, MAX_UPDATE_BYTES, &link->updates, err) ||
        !dial(link, nng_req0_open, BN_PORT_COMMANDS, MAX_ANSWER_BYTES, &link->commands, err) ||
        !dial(link, nng_req0_open, BN_PORT_COMMANDS, INT_MAX, &link->questions, err)) {
        bn_link_stop(link);
        bn_link_destroy(link);
        return NULL;
    }
    nng_socket_set_int(link->updates, NNG_OPT_RECVBUF, QUEUED_UPDATES);
    nng_pipe_notify(link->commands, NNG_PIPE_EV_ADD_POST, on_connection, link);
    nng_pipe_notify(link->commands, NNG_PIPE_EV_REM_POST, on_connection, link);
    return link;
}

void bn_link_start(bn_link *link) {
    if (pthread_create(&link->teller, NULL, keep_telling, link) != 0 ||
        pthread_create(&link->hearer, NULL, keep_hearing, link) != 0)
        abort();
    link->started = true;
}

void bn_link_stop(bn_link *link) {
    pthread_mutex_lock(&link->lock);
    link->stopping = true;
    unlock_and_announce(link);
    eventfd_write(link->stop_fd, 1);
    if (link->started) pthread_join(link->hearer, NULL);
    bn_socket_close(link->updates);
    bn_socket_close(link->questions);
    bn_socket_close(link->commands);
    if (link->started) pthread_join(link->teller, NULL);
}

void bn_link_destroy(bn_link *link) {
    if (!link) return;
    bn_agenda_clear(&link->agenda);
    bn_message_free(link->status);
    close(link->stop_fd);
    free(link);
}

void bn_link_show(bn_link *link, const Bn__RenderSpec *view) {
    pthread_mutex_lock(&link->lock);
    bn_agenda_show(&link->agenda, view);
    unlock_and_announce(link);
}

void bn_link_drop(bn_link *link, const char *workspace) {
    pthread_mutex_lock(&link->lock);
    bn_agenda_drop(&link->agenda, workspace);
    unlock_and_announce(link);
}

void bn_link_set_audience(bn_link *link, uint32_t viewers, bool slow) {
    pthread_mutex_lock(&link->lock);
    bn_agenda_set_audience(&link->agenda, viewers, slow);
    unlock_and_announce(link);
}

Bn__Status *bn_link_status(bn_link *link, double wait_s, bn_error *err) {
    double deadline_s = bn_now_s() + wait_s;
    pthread_mutex_lock(&link->lock);
    while (!is_answering(link) && !link->stopping && bn_now_s() < deadline_s)
        bn_wait_at_most(&link->changed, &link->lock, deadline_s - bn_now_s());
    Bn__Status *status = is_answering(link) ? bn_message_clone(link->status) : NULL;
    if (!status && *link->problem.text)
        bn_error_set(err, "the direct process: %s", link->problem.text);
    else if (!status)
        bn_error_set(err, "the direct process does not answer yet");
    pthread_mutex_unlock(&link->lock);
    return status;
}

uint32_t bn_link_losses(bn_link *link) {
    pthread_mutex_lock(&link->lock);
    uint32_t losses = link->losses;
    pthread_mutex_unlock(&link->lock);
    return losses;
}

/* Waits for `pause_s`, and then for the views shown so far to be told. False when stopping. */
static bool await_telling(bn_link *link, double pause_s) {
    double until_s = bn_now_s() + pause_s;
    pthread_mutex_lock(&link->lock);
    while (!link->stopping && bn_now_s() < until_s)
        bn_wait_at_most(&link->changed, &link->lock, until_s - bn_now_s());
    uint64_t round = link->rounds_begun + bn_agenda_is_due(&link->agenda);
    while (!link->stopping && link->rounds_told < round)
        pthread_cond_wait(&link->changed, &link->lock);
    bool going_on = !link->stopping;
    pthread_mutex_unlock(&link->lock);
    return going_on;
}

Bn__Answer *bn_link_ask(bn_link *link, const Bn__Command *command, bn_fault *fault) {
    bn_fault_set(fault, BN_UNAVAILABLE, "Bounce is stopping");
    double deadline_s = bn_now_s() + FIRST_LIGHT_S;
    for (int attempt = 0; await_telling(link, attempt ? RETRY_S : 0); attempt++) {
        Bn__Answer *answer =
            bn_link_call(link->questions, &link->config.key, command, PICTURE_S, &fault->error);
        if (!answer || !answer->error) return answer;
        bool passing = answer->retry;
        bn_fault_set(fault, passing ? BN_UNAVAILABLE : BN_CONFLICT, "%s", answer->error);
        bn_message_free(answer);
        if (!passing || bn_now_s() > deadline_s) break;
    }
    return NULL;
}
