#include "services/indirect/session.h"

#include <math.h>
#include <nng/nng.h>
#include <nng/protocol/pipeline0/push.h>
#include <nng/protocol/reqrep0/req.h>
#include <string.h>

#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"
#include "shared/wire/work.h"

/* A longer gap between two advances means that this process was held up, not that the other was
 * silent. */
static const double LONGEST_TURN_S = 1.5 * BN_HEARTBEAT_S;

struct bn_worker_session {
    const bn_worker_config *config;
    bn_connection requests, deliveries, fetching;
    uint32_t losses; /* That have been dealt with. */

    enum { GREETING, JOINING, JOINED } phase;
    bool asked;   /* The phase's request is on its way. */
    bool refused; /* It waits until `ask_at_s`. */
    double ask_at_s, advanced_s, silent_s;
    bn_key proof;
    uint64_t id;
    bn_error complaint; /* The last one logged. */
};

bn_worker_session *bn_worker_session_open(const bn_worker_config *config, int wake_fd,
                                          bn_error *err) {
    bn_worker_session *session = bn_alloc(1, sizeof *session);
    session->config = config;
    bn_socket_config requests = {nng_req0_open, &config->direct, BN_PORT_REQUESTS,
                                 BN_MAX_REPLY_BYTES};
    bn_socket_config deliveries = {nng_push0_open, &config->direct, BN_PORT_RESULTS,
                                   BN_MAX_REQUEST_BYTES};
    bool ok = bn_connection_open(&session->deliveries, deliveries, wake_fd, err) &&
              bn_connection_open(&session->fetching, requests, wake_fd, err) &&
              bn_connection_open(&session->requests, requests, wake_fd, err);
    return ok ? session : NULL;
}

static void start_over(bn_worker_session *session, const char *cause) {
    if (strcmp(cause, session->complaint.text) != 0) bn_log("the direct process: %s", cause);
    bn_error_set(&session->complaint, "%s", cause);
    session->phase = GREETING;
    session->asked = false;
    session->id = 0;
    session->silent_s = 0;
}

static void ask(bn_worker_session *session) {
    Bn__Join join = BN__JOIN__INIT;
    join.proof = (ProtobufCBinaryData){BN_KEY_BYTES, session->proof.bytes};
    join.name = (char *)session->config->name;
    join.threads = session->config->threads;
    BN_SET(&join, memory_bytes, session->config->memory_bytes);
    Bn__Request request = BN__REQUEST__INIT;
    request.protocol = BN_PROTOCOL;
    request.has_session = session->phase == JOINED;
    request.session = session->id;
    request.ask_case = session->phase == GREETING  ? BN__REQUEST__ASK_HELLO
                       : session->phase == JOINING ? BN__REQUEST__ASK_JOIN
                                                   : BN__REQUEST__ASK_NEXT;
    if (session->phase == JOINING) request.join = &join;
    session->asked = bn_socket_send(session->requests.socket, &request);
}

static bool shake_hands(bn_worker_session *session, const Bn__Reply *reply) {
    const bn_worker_config *config = session->config;
    if (session->phase == GREETING && reply->has_challenge) {
        session->proof = bn_work_proof(reply->challenge.data, reply->challenge.len);
        session->phase = JOINING;
        return true;
    }
    if (session->phase != JOINING || reply->session == 0) return false;
    session->id = reply->session;
    session->phase = JOINED;
    session->complaint = (bn_error){0};
    bn_log_info("joined %s:%d as %s", config->direct.host, config->direct.first_port, config->name);
    return true;
}

/* A worker that was in may start over at once. One that is turned away waits. */
static void take_refusal(bn_worker_session *session, const char *cause, double now_s) {
    session->refused = session->phase != JOINED;
    session->ask_at_s = now_s + BN_HEARTBEAT_S;
    start_over(session, cause);
}

static Bn__Reply *hear_reply(bn_worker_session *session, double now_s) {
    void *message = NULL;
    bn_error err;
    if (!session->asked ||
        !bn_socket_receive(session->requests.socket, &bn__reply__descriptor, &message, &err))
        return NULL;
    Bn__Reply *reply = message;
    session->asked = false;
    session->silent_s = 0;
    if (reply && reply->session_ended) /* Its heartbeats have not been arriving. */
        bn_connection_hang_up(&session->deliveries);
    if (!reply || reply->refusal)
        take_refusal(session, reply ? reply->refusal : err.text, now_s);
    else if (session->phase == JOINED)
        return reply;
    else if (!shake_hands(session, reply))
        take_refusal(session, "its reply does not fit the request", now_s);
    bn_message_free(reply);
    return NULL;
}

/* Results may have gone down with a connection, and a new session has their jobs dealt again. */
static void check_connections(bn_worker_session *session) {
    uint32_t losses =
        atomic_load(&session->requests.losses) + atomic_load(&session->deliveries.losses);
    if (losses != session->losses) {
        session->losses = losses;
        start_over(session, "it closed the connection");
    } else if (session->silent_s > BN_SILENCE_S) {
        start_over(session, "it does not answer");
        bn_connection_hang_up(&session->requests);
        bn_connection_hang_up(&session->deliveries);
        bn_connection_hang_up(&session->fetching);
    }
}

Bn__Reply *bn_worker_session_advance(bn_worker_session *session, double now_s) {
    session->silent_s += fmin(now_s - session->advanced_s, LONGEST_TURN_S);
    session->advanced_s = now_s;
    check_connections(session);
    bn_connection_advance(&session->requests, now_s);
    bn_connection_advance(&session->deliveries, now_s);
    bn_connection_advance(&session->fetching, now_s);
    Bn__Reply *news = hear_reply(session, now_s);
    session->refused &= now_s < session->ask_at_s;
    if (!session->asked && !session->refused) ask(session);
    return news;
}

struct pollfd bn_worker_session_watch(const bn_worker_session *session) {
    nng_socket socket = session->requests.socket;
    int fd = session->refused ? -1
             : session->asked ? bn_socket_fd(socket)
                              : bn_socket_send_fd(socket);
    return (struct pollfd){.fd = fd, .events = POLLIN};
}

uint64_t bn_worker_session_id(const bn_worker_session *session) { return session->id; }
bn_connection *bn_worker_session_fetching(bn_worker_session *session) { return &session->fetching; }

void bn_worker_session_deliver(bn_worker_session *session, Bn__Delivery *delivery) {
    if (session->phase != JOINED) return;
    delivery->protocol = BN_PROTOCOL;
    delivery->session = session->id;
    bn_socket_send(session->deliveries.socket, delivery);
}
