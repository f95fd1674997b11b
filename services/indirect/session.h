/* session.h: a worker's standing with the direct process. It proves the secret, keeps one request
 * for news outstanding, and starts over after a refusal, a lost connection or silence.
 * Ownership: like its sockets, it lasts as long as the process.
 * Threads:   every call is the poll loop's, and none blocks. */
#pragma once

#include <poll.h>

#include "proto/work.pb-c.h"
#include "services/indirect/connection.h"

typedef struct {
    bn_address direct;
    const char *name;
    uint32_t threads;
    uint64_t memory_bytes;
} bn_worker_config;

typedef struct bn_worker_session bn_worker_session;

/* Borrows `config`. `wake_fd` is an eventfd, signalled when a connection opens or closes. */
bn_worker_session *bn_worker_session_open(const bn_worker_config *config, int wake_fd,
                                          bn_error *err);

/* What to poll before the next advance, which is also due every BN_HEARTBEAT_S. */
struct pollfd bn_worker_session_watch(const bn_worker_session *session);
/* Returns news, if any has come, for bn_message_free. */
Bn__Reply *bn_worker_session_advance(bn_worker_session *session, double now_s);

/* 0 until joined, and new after each join. */
uint64_t bn_worker_session_id(const bn_worker_session *session);
/* Fills in the protocol and the session. Does nothing unless joined. */
void bn_worker_session_deliver(bn_worker_session *session, Bn__Delivery *delivery);
/* A REQ connection for fetching blobs, beside the one whose request waits for news. */
bn_connection *bn_worker_session_fetching(bn_worker_session *session);
