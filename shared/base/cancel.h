/* cancel.h: the flag by which another thread asks long work to end early. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* `cancel` is NULL for work that nobody cancels. */
static inline bool bn_cancelled(const atomic_bool *cancel) { return cancel && atomic_load(cancel); }
