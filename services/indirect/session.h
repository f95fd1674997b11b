/* session.h: a worker's three connections to the direct process. It dials, proves the secret, keeps
 * one request for news outstanding, and starts over after a refusal, a hang-up or silence.
 * Threads: every call is the poll loop's, and none blocks. */
#pragma once

#include <poll.h>

#include "proto/work.pb-c.h"
#include "shared/wire/address.h"

enum { BN_SESSION_FDS = 2 };

typedef struct bn_session bn_session;

/* Borrows `address` and `name`. `wake_fd` is an eventfd, signalled on a hang-up. */
bn_session *bn_session_create(const bn_address *address, const char *name, uint32_t threads,
                              int wake_fd);
void bn_session_destroy(bn_session *session);

/* What to poll before the next advance, which is also due every BN_HEARTBEAT_S. */
void bn_session_watch(const bn_session *session, struct pollfd fds[BN_SESSION_FDS]);
/* Returns news, if any has come, for bn_message_free. */
Bn__Reply *bn_session_advance(bn_session *session, double now_s);

/* 0 until joined, and new after each join. */
uint64_t bn_session_id(const bn_session *session);
/* Jobs of an earlier generation are void. */
uint64_t bn_session_generation(const bn_session *session);
/* Fills in the protocol and the session. Does nothing unless joined. */
void bn_session_deliver(bn_session *session, Bn__Delivery *delivery);
