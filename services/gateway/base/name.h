/* name.h: the names that users give to things, and the ids that Bounce gives them. */
#pragma once

#include "shared/base/error.h"

enum { BN_NAME_BYTES = 200, BN_ID_DIGITS = 16 };

/* The name and the id of the built-in scene. */
#define BN_DEMO "demo"

typedef struct {
    char text[BN_NAME_BYTES + 1];
} bn_name;

typedef struct {
    char text[BN_ID_DIGITS + 1];
} bn_id;

/* Each cuts off what does not fit. NULL gives an empty one. */
bn_name bn_name_of(const char *text);
bn_id bn_id_of(const char *text);
bn_id bn_id_random(void);

/* One line of UTF-8. */
bool bn_name_check(const char *name, bn_error *err);
/* Also safe as one component of a path. */
bool bn_file_name_check(const char *name, bn_error *err);
/* The nearest name to the file's own that passes that check. The caller frees it. */
char *bn_file_name_of(const char *path);
/* "room (2).glb", for "room.glb" and 2. */
bn_name bn_name_numbered(const char *name, unsigned number);
/* Text that strcmp orders as people order names: whatever their case, and numbers by their value.
 * The caller frees it. */
char *bn_name_sort_key(const char *name);
