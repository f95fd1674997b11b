/* fault.h: a failure, and the HTTP status that says whose it is. */
#pragma once

#include "shared/base/error.h"

typedef enum {
    BN_INVALID = 400,
    BN_UNKNOWN_CALLER = 401,
    BN_FORBIDDEN = 403,
    BN_MISSING = 404,
    BN_WRONG_METHOD = 405,
    BN_CONFLICT = 409,
    BN_TOO_LARGE = 413,
    BN_NOT_IMPORTED = 422,
    BN_UNAVAILABLE = 503,
    BN_NOT_STORED = 507,
} bn_blame;

typedef struct {
    bn_blame blame;
    bn_error error;
} bn_fault;

/* Sets the blame, and returns the error to fill: `bn_file_read(..., bn_blamed(fault, ...))`. */
static inline bn_error *bn_blamed(bn_fault *fault, bn_blame blame) {
    fault->blame = blame;
    return &fault->error;
}

#define bn_fault_set(fault, blame, ...) bn_error_set(bn_blamed((fault), (blame)), __VA_ARGS__)
/* Sets the fault and is false, for `return bn_refuse(fault, ...)`. */
#define bn_refuse(fault, blame, ...) (bn_fault_set((fault), (blame), __VA_ARGS__), false)
