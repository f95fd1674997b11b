/* logouts.h: the logins that were ended before their cookies expire.
 * Threads: any call, from any thread. */
#pragma once

#include "services/gateway/store/folder.h"

typedef struct bn_logouts bn_logouts;

bn_logouts *bn_logouts_open(const bn_folder *folder, bn_error *err);
void bn_logouts_destroy(bn_logouts *logouts); /* Accepts NULL. */

/* Never waits. */
bool bn_logouts_have(bn_logouts *logouts, const char *login);
/* It holds at once. False if it could not be stored, and so would not outlast a restart. */
bool bn_logouts_add(bn_logouts *logouts, const char *login, double expires_s, bn_error *err);
