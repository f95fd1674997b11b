/* guard.h: keeps slow and idle clients from using up the server. libmicrohttpd times out only
 * silence, which a client defeats with a byte now and then.
 * Threads: any call, from any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct bn_guard bn_guard;
typedef struct bn_client bn_client;

/* A client is *waiting* whenever it is not being served. It is cut off when its time is up, and so
 * is the longest-waiting one when there are more than `max_waiting`. */
bn_guard *bn_guard_create(uint32_t max_waiting);
void bn_guard_destroy(bn_guard *guard); /* After every client has left. Accepts NULL. */

/* A new client has `limit_s` to send a request. */
bn_client *bn_guard_enter(bn_guard *guard, int fd, double limit_s);
/* Gives the client `limit_s` from now. */
void bn_guard_wait(bn_client *client, double limit_s);
/* Ends its wait, for as long as a request that was granted access is being served. */
void bn_guard_trust(bn_client *client);
/* Says that the client was refused while it may still be sending. Closing at once would reset the
 * connection and lose the refusal, so the guard will read on for a while after it leaves. */
void bn_guard_linger(bn_client *client);
/* Call it before the descriptor is closed. */
void bn_guard_leave(bn_client *client);
