/* error.h: a failure, in words for the user. A function that can fail takes a `bn_error *` last,
 * and returns false or NULL after filling it. */
#pragma once

#include <stdbool.h>

enum { BN_EXIT_FAILURE = 1, BN_EXIT_USAGE = 2 };

typedef struct {
    char text[768];
} bn_error;

void bn_error_set(bn_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "CONTEXT: " before the cause already in *err. */
void bn_error_prefix(bn_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the error and is false, for `return bn_fail(err, ...)`. */
#define bn_fail(err, ...) (bn_error_set((err), __VA_ARGS__), false)
