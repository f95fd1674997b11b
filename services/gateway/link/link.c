#include "services/gateway/link/link.h"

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

#include "services/gateway/deadline.h"
#include "services/gateway/link/call.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum {
    MAX_VIEWS = 4,
    MAX_UPDATE_BYTES = 128 << 20,
    MAX_ANSWER_BYTES = 1 << 20,
    QUEUED_UPDATES = 8
};

static const double SILENCE_S = 10;     /* Direct sends a status every second. */
static const double COMMAND_S = 10;     /* For a view to be taken. */
static const double FIRST_LIGHT_S = 30; /* For a scene to load and get its first samples. */
static const double PICTURE_S = 900;    /* An 8K still through Open Image Denoise. */
static const double RETRY_S = 0.02;

typedef struct {
    Bn__View *view; /* NULL when the slot is free. */
    bool untold;
} slot;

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
    slot slots[MAX_VIEWS];
    Bn__Audience audience;
    bool audience_untold;
    char *stray;                        /* A workspace that direct should forget. */
    uint64_t rounds_begun, rounds_told; /* A round tells everything that was untold. */
    bool round_due;
    Bn__Status *status;
    double status_at_s;
    bn_error problem; /* Empty, or why direct refused the last command or cannot be understood. */
    uint32_t losses;
};

const Bn__WorkspaceStatus *bn_status_of_workspace(const Bn__Status *status, const char *workspace) {
    for (size_t i = 0; status && i < status->n_workspaces; i++)
        if (strcmp(status->workspaces[i]->workspace, workspace) == 0) return status->workspaces[i];
    return NULL;
}

/* The functions up to the next comment need the lock. */

static slot *find_slot(bn_link *link, const char *workspace) {
    for (slot *each = link->slots; each < link->slots + MAX_VIEWS; each++)
        if (each->view && strcmp(each->view->workspace, workspace) == 0) return each;
    return NULL;
}

static void call_teller(bn_link *link) {
    link->round_due = true;
    pthread_cond_broadcast(&link->changed);
}

static void set_stray(bn_link *link, const char *workspace) {
    free(link->stray);
    link->stray = bn_strdup(workspace);
    call_teller(link);
}

static void set_problem(bn_link *link, const char *text) {
    if (*text && strcmp(text, link->problem.text) != 0) bn_log("the direct process: %s", text);
    bn_error_set(&link->problem, "%s", text);
}

static void compare_with_status(bn_link *link) {
    const Bn__Status *status = link->status;
    for (slot *each = link->slots; each < link->slots + MAX_VIEWS; each++) {
        if (!each->view) continue;
        const Bn__WorkspaceStatus *shown = bn_status_of_workspace(status, each->view->workspace);
        each->untold |= !shown || shown->epoch != each->view->epoch ||
                        shown->display_revision != each->view->revisions->display;
        if (each->untold) call_teller(link);
    }
    for (size_t i = 0; i < status->n_workspaces; i++)
        if (!find_slot(link, status->workspaces[i]->workspace))
            set_stray(link, status->workspaces[i]->workspace);
    /* The audience also serves to find out whether a problem has passed. */
    link->audience_untold |= status->audience->viewers != link->audience.viewers ||
                             status->audience->slow != link->audience.slow || *link->problem.text;
    if (link->audience_untold) call_teller(link);
}

static bool is_answering(const bn_link *link) {
    return link->status && bn_now_s() - link->status_at_s < SILENCE_S && !*link->problem.text;
}

static void sign(bn_link *link, Bn__Command *command) {
    command->protocol = BN_PROTOCOL;
    command->key = (ProtobufCBinaryData){BN_KEY_BYTES, link->config.key.bytes};
}

/* Releases the lock while it waits. A command that is lost shows in the next status. */
static void tell(bn_link *link, Bn__Command *command) {
    sign(link, command);
    pthread_mutex_unlock(&link->lock);
    Bn__Answer *answer = bn_link_call(link->commands, command, COMMAND_S, &(bn_error){0});
    pthread_mutex_lock(&link->lock);
    if (answer) set_problem(link, answer->error ? answer->error : "");
    bn_message_free(answer);
}

static void tell_round(bn_link *link) {
    Bn__Command command = BN__COMMAND__INIT;
    if (link->stray) {
        command.action_case = BN__COMMAND__ACTION_DROP;
        command.drop = link->stray;
        link->stray = NULL;
        if (!find_slot(link, command.drop)) tell(link, &command);
        free(command.drop);
    }
    if (link->audience_untold) {
        Bn__Audience audience = link->audience;
        link->audience_untold = false;
        command.action_case = BN__COMMAND__ACTION_AUDIENCE;
        command.audience = &audience;
        tell(link, &command);
    }
    for (slot *each = link->slots; each < link->slots + MAX_VIEWS; each++) {
        if (!each->view || !each->untold) continue;
        each->untold = false;
        command.action_case = BN__COMMAND__ACTION_SHOW;
        command.show = bn_message_clone(each->view);
        tell(link, &command);
        bn_message_free(command.show);
    }
}

/* The link's threads. */

static void *keep_telling(void *context) {
    bn_link *link = context;
    pthread_mutex_lock(&link->lock);
    while (!link->stopping) {
        if (!link->round_due) {
            pthread_cond_wait(&link->changed, &link->lock);
            continue;
        }
        link->round_due = false;
        link->rounds_begun++;
        tell_round(link);
        link->rounds_told++;
        pthread_cond_broadcast(&link->changed);
    }
    pthread_mutex_unlock(&link->lock);
    return NULL;
}

static void hear(bn_link *link, nng_msg *packed) {
    bn_error err;
    Bn__Update *update = bn_socket_unpack(&bn__update__descriptor, packed, &err);
    bool is_status = update && update->news_case == BN__UPDATE__NEWS_STATUS;
    pthread_mutex_lock(&link->lock);
    if (!update) set_problem(link, err.text);
    if (is_status) {
        bn_message_free(link->status);
        link->status = bn_message_clone(update->status);
        link->status_at_s = bn_now_s();
        compare_with_status(link);
        pthread_cond_broadcast(&link->changed);
    }
    pthread_mutex_unlock(&link->lock);
    if (is_status) link->config.on_status(link->config.context);
    if (update && update->news_case == BN__UPDATE__NEWS_FRAME)
        link->config.on_frame(link->config.context, update->frame);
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
        for (size_t i = 0; i < MAX_VIEWS; i++) link->slots[i].untold = true;
        link->audience_untold = true;
        call_teller(link);
    } else if (!link->stopping) {
        bn_log("lost the connection to the direct process; dialling again");
        bn_message_free(link->status);
        link->status = NULL;
        link->losses++;
    }
    pthread_mutex_unlock(&link->lock);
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
                      .changed = PTHREAD_COND_INITIALIZER,
                      .audience = BN__AUDIENCE__INIT};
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
    pthread_cond_broadcast(&link->changed);
    pthread_mutex_unlock(&link->lock);
    eventfd_write(link->stop_fd, 1);
    if (link->started) pthread_join(link->hearer, NULL);
    nng_close(link->updates);
    nng_close(link->questions);
    nng_close(link->commands);
    if (link->started) pthread_join(link->teller, NULL);
}

void bn_link_destroy(bn_link *link) {
    if (!link) return;
    for (size_t i = 0; i < MAX_VIEWS; i++) bn_message_free(link->slots[i].view);
    bn_message_free(link->status);
    free(link->stray);
    close(link->stop_fd);
    free(link);
}

void bn_link_show(bn_link *link, const Bn__View *view) {
    pthread_mutex_lock(&link->lock);
    slot *found = find_slot(link, view->workspace);
    for (size_t i = 0; !found && i < MAX_VIEWS; i++)
        if (!link->slots[i].view) found = &link->slots[i];
    assert(found);
    bn_message_free(found->view);
    *found = (slot){bn_message_clone(view), .untold = true};
    call_teller(link);
    pthread_mutex_unlock(&link->lock);
}

void bn_link_drop(bn_link *link, const char *workspace) {
    pthread_mutex_lock(&link->lock);
    slot *found = find_slot(link, workspace);
    if (found) {
        set_stray(link, workspace);
        bn_message_free(found->view);
        found->view = NULL;
    }
    pthread_mutex_unlock(&link->lock);
}

void bn_link_set_audience(bn_link *link, uint32_t viewers, bool slow) {
    pthread_mutex_lock(&link->lock);
    link->audience.viewers = viewers;
    link->audience.has_slow = link->audience.slow = slow;
    link->audience_untold = true;
    call_teller(link);
    pthread_mutex_unlock(&link->lock);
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
    uint64_t round = link->rounds_begun + link->round_due;
    while (!link->stopping && link->rounds_told < round)
        pthread_cond_wait(&link->changed, &link->lock);
    bool going_on = !link->stopping;
    pthread_mutex_unlock(&link->lock);
    return going_on;
}

Bn__Answer *bn_link_ask(bn_link *link, Bn__Command *command, bn_fault *fault) {
    sign(link, command);
    bn_fault_set(fault, BN_UNAVAILABLE, "Bounce is stopping");
    double deadline_s = bn_now_s() + FIRST_LIGHT_S;
    for (int attempt = 0; await_telling(link, attempt ? RETRY_S : 0); attempt++) {
        Bn__Answer *answer = bn_link_call(link->questions, command, PICTURE_S, &fault->error);
        if (!answer || !answer->error) return answer;
        bool passing = answer->retry;
        bn_fault_set(fault, passing ? BN_UNAVAILABLE : BN_CONFLICT, "%s", answer->error);
        bn_message_free(answer);
        if (!passing || bn_now_s() > deadline_s) break;
    }
    return NULL;
}
