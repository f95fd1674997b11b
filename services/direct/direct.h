/* direct.h: the direct process's poll loop. One turn of it takes in commands and results, moves
 * each workspace on, and deals jobs; all that is slow happens on the context's runners. */
#pragma once

#include "services/direct/base/context.h"

/* Works until `stop_fd` is readable. Fails only if it cannot listen. Call it once. */
bool bn_direct_run(const bn_direct_config *config, int stop_fd, bn_error *err);
/* Whether the loop of a direct process on this machine answers. */
bool bn_direct_probe(const bn_address *address, bn_error *err);
