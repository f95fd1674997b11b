/* output.h: the file that a command is to write. */
#pragma once

#include "shared/base/error.h"

/* Whether it can be written, found out before the work rather than after it. Accepts NULL. */
bool bn_output_check(const char *path, bn_error *err);
