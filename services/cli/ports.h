/* ports.h: what several copies of `bounce` on one machine must not share. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"

/* Finds a free row of loopback ports for the direct process, and claims it. */
bool bn_ports_pick_inner(uint16_t *first, bn_error *err);
/* True unless another process holds that claim. It lasts until this process ends, however. */
bool bn_claim(const char *what, uint32_t number);
