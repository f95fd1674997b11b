/* options.h: how to read a file, and the limits past which it is refused. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"

enum { BN_MEGABYTE = 1 << 20 };

typedef enum {
    BN_LIMIT_FILE_MB,
    BN_LIMIT_UNPACKED_MB,
    BN_LIMIT_TRIANGLES,
    BN_LIMIT_INSTANCES,
    BN_LIMIT_TEXTURE_SIDE,
    BN_LIMIT_NESTING,
    BN_LIMIT_IMPORT_SECONDS,
    BN_LIMIT_IMPORT_MEMORY_MB,
    BN_LIMIT_COUNT,
} bn_limit;

typedef struct {
    const char *flag, *variable, *help;
    const char *subject, *unit; /* For the refusal: "SUBJECT the limit of N UNIT". */
    uint32_t standard, highest;
} bn_limit_rule;

extern const bn_limit_rule bn_limit_rules[BN_LIMIT_COUNT];

/* Both are in the order of their flag's words, with "as the file says" before them. */
typedef enum {
    BN_UNIT_AUTO = -1,
    BN_UNIT_M,
    BN_UNIT_CM,
    BN_UNIT_MM,
    BN_UNIT_IN,
    BN_UNIT_FT
} bn_unit;
typedef enum {
    BN_UP_AUTO = -1,
    BN_UP_Y,
    BN_UP_Z,
    BN_UP_X,
    BN_UP_MINUS_Y,
    BN_UP_MINUS_Z,
    BN_UP_MINUS_X
} bn_up_axis;

typedef enum {
    BN_NO_TEXTURE = -1,
    BN_TEXTURE_COLOR,
    BN_TEXTURE_ROUGHNESS,
    BN_TEXTURE_NORMAL
} bn_texture_role;

typedef struct {
    const char *path;
    const char *name;        /* Of the file, for its extension and for messages. */
    const char *store;       /* NULL writes nothing. */
    const char *parts;       /* A folder of the parts that a scene document may name, or NULL. */
    const char *bundle;      /* NULL writes none. */
    const char *added_files; /* A folder of files that the scene lacks, or NULL. */
    const char *model;       /* Which of a zip's scenes. NULL takes the likeliest. */
    const char *variant;     /* Of the materials. NULL takes the file's default. */
    bool environment, profile, isolated, temporary, two_sided, thin_glass;
    bn_texture_role texture; /* Unless there is none, the file is that map of a finish. */
    bn_unit unit;
    bn_up_axis up;
    uint32_t memory_mb; /* A renderer's. */
    uint32_t threads;
    uint32_t limits[BN_LIMIT_COUNT];
} bn_import_options;

/* The standard limits, and this machine's memory and cores. */
bn_import_options bn_import_defaults(void);

/* Fails if `amount` is past the limit, naming it and how to raise it. */
bool bn_limit_check(const bn_import_options *options, bn_limit limit, double amount, bn_error *err);

double bn_unit_metres(bn_unit unit);
const char *bn_unit_name(double metres); /* "m" for a length that has no name. */

/* Call it after a library has failed. If that was for lack of memory it ends the process, as
 * bn_alloc does, so that a sound file is not called damaged. Safe in a signal handler. */
void bn_exit_if_out_of_memory(void);
