/* worker.h: the worker's poll loop. It hands jobs to one runner in the order in which they came,
 * and delivers what that made of them. */
#pragma once

#include "services/indirect/session.h"

/* Works until `stop_fd` is readable; the end of the process then hands back every job. Fails only
 * if it cannot dial. Call it once. */
bool bn_worker_run(const bn_worker_config *config, int stop_fd, bn_error *err);
