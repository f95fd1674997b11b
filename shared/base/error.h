/* error.h: a failure: words for the user, and a kind for the code, which never reads the words.
 * A function that can fail takes a `bn_error *` last, and returns false or NULL after filling it.
 */
#pragma once

#include <stdbool.h>

enum { BN_EXIT_FAILURE = 1, BN_EXIT_USAGE = 2 };

typedef enum {
    BN_ERR_INVALID, /* The input is wrong. It is the kind of an error that states none. */
    BN_ERR_UNKNOWN_CALLER,
    BN_ERR_FORBIDDEN,
    BN_ERR_MISSING,
    BN_ERR_WRONG_METHOD,
    BN_ERR_CONFLICT, /* Not in the present state. */
    BN_ERR_GONE,
    BN_ERR_STALE, /* The caller meant a state that has passed. */
    BN_ERR_TOO_LARGE,
    BN_ERR_NOT_IMPORTED,
    BN_ERR_TOO_MANY,
    BN_ERR_UNAVAILABLE, /* It may pass: try again. */
    BN_ERR_NOT_STORED,  /* The disk is full or read-only. */
} bn_error_kind;

typedef struct {
    char text[768];
    bn_error_kind kind;
} bn_error;

/* The arguments of these may point into *err. */
void bn_error_set(bn_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
void bn_error_raise(bn_error *err, bn_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Writes "ACTION: CAUSE", taking the cause and the kind from errno. */
void bn_error_set_system(bn_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Puts "CONTEXT: " before the cause already in *err, and keeps its kind. */
void bn_error_prefix(bn_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

bn_error_kind bn_error_kind_of_errno(int cause);

/* Each sets the error and is false, for `return bn_fail(err, ...)`. */
#define bn_fail(err, ...) (bn_error_set((err), __VA_ARGS__), false)
#define bn_refuse(err, kind, ...) (bn_error_raise((err), (kind), __VA_ARGS__), false)
#define bn_fail_system(err, ...) (bn_error_set_system((err), __VA_ARGS__), false)
