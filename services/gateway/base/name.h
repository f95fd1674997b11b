/* name.h: what users may call a scene, an environment map, a view or a set-up. */
#pragma once

#include "shared/base/error.h"

enum { BN_NAME_BYTES = 200 };

#define BN_DEMO "demo"

/* One line of UTF-8. */
bool bn_name_check(const char *name, bn_error *err);
/* Also safe as one component of a path. */
bool bn_file_name_check(const char *name, bn_error *err);
/* The nearest name to the file's own that passes that check. The caller frees it. */
char *bn_file_name_of(const char *path);
