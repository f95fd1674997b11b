#include "services/indirect/session.h"

#include <nng/nng.h>
#include <nng/protocol/pipeline0/push.h>
#include <nng/protocol/pubsub0/sub.h>
#include <nng/protocol/reqrep0/req.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/socket.h"
#include "shared/wire/work.h"

enum { QUEUED_DELIVERIES = 16 };

struct bn_session {
    const bn_address *address;
    const char *name;
    uint32_t threads;
    int wake_fd;

    enum { WAITING, GREETING, JOINING, JOINED } phase;
    nng_socket requests, deliveries, recalls;
    atomic_bool hung_up;
    bool asked; /* The phase's request is on its way. */
    double heard_s, dial_at_s;
    bn_key proof;
    uint64_t id, generation;
    bn_error complaint; /* The last one logged. */
};

bn_session *bn_session_create(const bn_address *address, const char *name, uint32_t threads,
                              int wake_fd) {
    bn_session *session = bn_alloc(1, sizeof *session);
    *session =
        (bn_session){.address = address, .name = name, .threads = threads, .wake_fd = wake_fd};
    return session;
}

static void close_sockets(bn_session *session) {
    bn_socket_close(session->requests);
    bn_socket_close(session->deliveries);
    bn_socket_close(session->recalls);
}

void bn_session_destroy(bn_session *session) {
    close_sockets(session);
    free(session);
}

/* A worker that was in may start over at once; one that is turned away waits, and says why once.
 * Its sockets stay open meanwhile, since nng leaks a connection closed in mid-handshake. */
static void start_over(bn_session *session, const char *cause, double now_s) {
    if (strcmp(cause, session->complaint.text) != 0) {
        bn_log_info("dialling %s:%d again", session->address->host, session->address->first_port);
        bn_log("the direct process: %s", cause);
    }
    bn_error_set(&session->complaint, "%s", cause);
    session->dial_at_s = session->phase == JOINED ? now_s : now_s + BN_HEARTBEAT_S;
    session->phase = WAITING;
    session->id = session->generation = 0;
}

static void note_hang_up(nng_pipe pipe, nng_pipe_ev kind, void *argument) {
    bn_session *session = argument;
    atomic_store(&session->hung_up, true);
    eventfd_write(session->wake_fd, 1);
}

static void dial(bn_session *session, double now_s) {
    const bn_address *address = session->address;
    bn_socket_config requests = {nng_req0_open, address, BN_PORT_REQUESTS, BN_MAX_REPLY_BYTES};
    bn_socket_config deliveries = {nng_push0_open, address, BN_PORT_RESULTS, BN_MAX_REQUEST_BYTES};
    bn_socket_config recalls = {nng_sub0_open, address, BN_PORT_EPOCHS, BN_MAX_REQUEST_BYTES};
    bn_error err;
    close_sockets(session);
    if (!bn_socket_dial(&requests, &session->requests, &err) ||
        !bn_socket_dial(&deliveries, &session->deliveries, &err) ||
        !bn_socket_dial(&recalls, &session->recalls, &err)) {
        start_over(session, err.text, now_s);
        return;
    }
    atomic_store(&session->hung_up, false);
    nng_pipe_notify(session->requests, NNG_PIPE_EV_REM_POST, note_hang_up, session);
    nng_socket_set_int(session->deliveries, NNG_OPT_SENDBUF, QUEUED_DELIVERIES);
    session->phase = GREETING;
    session->asked = false;
    session->heard_s = now_s;
}

static void ask(bn_session *session) {
    Bn__Join join = BN__JOIN__INIT;
    join.proof = (ProtobufCBinaryData){BN_KEY_BYTES, session->proof.bytes};
    join.name = (char *)session->name;
    join.threads = session->threads;
    Bn__Request request = BN__REQUEST__INIT;
    request.protocol = BN_PROTOCOL;
    request.has_session = session->phase == JOINED;
    request.session = session->id;
    request.ask_case = session->phase == GREETING  ? BN__REQUEST__ASK_HELLO
                       : session->phase == JOINING ? BN__REQUEST__ASK_JOIN
                                                   : BN__REQUEST__ASK_NEXT;
    if (session->phase == JOINING) request.join = &join;
    session->asked = bn_socket_send(session->requests, &request);
}

static void note_generation(bn_session *session, uint64_t generation) {
    if (generation > session->generation) session->generation = generation;
}

static void hear_recalls(bn_session *session) {
    bn_error ignored;
    for (void *message;
         bn_socket_receive(session->recalls, &bn__recall__descriptor, &message, &ignored);) {
        const Bn__Recall *recall = message;
        if (recall) note_generation(session, recall->generation);
        bn_message_free(message);
    }
}

static void shake_executors(bn_session *session, const Bn__Reply *reply, double now_s) {
    if (session->phase == GREETING && reply->has_challenge) {
        session->proof = bn_work_proof(reply->challenge.data, reply->challenge.len);
        session->phase = JOINING;
    } else if (session->phase == JOINING && reply->session != 0) {
        session->id = reply->session;
        session->phase = JOINED;
        session->complaint = (bn_error){0};
        bn_log_info("joined %s:%d as %s", session->address->host, session->address->first_port,
                    session->name);
    } else {
        start_over(session, "its reply does not fit the request", now_s);
    }
}

static Bn__Reply *hear_reply(bn_session *session, double now_s) {
    void *message = NULL;
    bn_error err;
    if (!session->asked ||
        !bn_socket_receive(session->requests, &bn__reply__descriptor, &message, &err))
        return NULL;
    Bn__Reply *reply = message;
    session->asked = false;
    session->heard_s = now_s;
    if (!reply || reply->refusal) {
        start_over(session, reply ? reply->refusal : err.text, now_s);
    } else if (session->phase != JOINED) {
        shake_executors(session, reply, now_s);
    } else {
        note_generation(session, reply->generation);
        return reply;
    }
    bn_message_free(reply);
    return NULL;
}

Bn__Reply *bn_session_advance(bn_session *session, double now_s) {
    Bn__Reply *news = NULL;
    if (session->phase != WAITING) {
        hear_recalls(session);
        news = hear_reply(session, now_s);
    }
    if (session->phase != WAITING && !news) {
        if (atomic_load(&session->hung_up)) {
            start_over(session, "it closed the connection", now_s);
        } else if (now_s > session->heard_s + BN_SILENCE_S) {
            start_over(session, "it does not answer", now_s);
            /* If this process was held up, the answer is arriving now: closing could hang nng. */
            session->dial_at_s = now_s + BN_HEARTBEAT_S;
        }
    }
    if (session->phase == WAITING && now_s >= session->dial_at_s) dial(session, now_s);
    if (session->phase != WAITING && !session->asked) ask(session);
    return news;
}

void bn_session_watch(const bn_session *session, struct pollfd fds[BN_SESSION_FDS]) {
    fds[0] = fds[1] = (struct pollfd){.fd = -1, .events = POLLIN};
    if (session->phase == WAITING) return;
    fds[0].fd =
        session->asked ? bn_socket_fd(session->requests) : bn_socket_send_fd(session->requests);
    fds[1].fd = bn_socket_fd(session->recalls);
}

uint64_t bn_session_id(const bn_session *session) { return session->id; }
uint64_t bn_session_generation(const bn_session *session) { return session->generation; }

void bn_session_deliver(bn_session *session, Bn__Delivery *delivery) {
    if (session->phase != JOINED) return;
    delivery->protocol = BN_PROTOCOL;
    delivery->session = session->id;
    bn_socket_send(session->deliveries, delivery);
}
