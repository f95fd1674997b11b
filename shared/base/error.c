#include "shared/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The error that the arguments after `last` spell. */
#define FORMATTED(last)                                                                            \
    ({                                                                                             \
        bn_error formatted = {0};                                                                  \
        va_list arguments;                                                                         \
        va_start(arguments, last);                                                                 \
        vsnprintf(formatted.text, sizeof formatted.text, last, arguments);                         \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

void bn_error_set(bn_error *err, const char *format, ...) { *err = FORMATTED(format); }

void bn_error_raise(bn_error *err, bn_error_kind kind, const char *format, ...) {
    *err = FORMATTED(format);
    err->kind = kind;
}

bn_error_kind bn_error_kind_of_errno(int cause) {
    if (cause == ENOENT) return BN_ERR_MISSING;
    bool no_room = cause == ENOSPC || cause == EROFS || cause == EDQUOT;
    return no_room ? BN_ERR_NOT_STORED : BN_ERR_UNAVAILABLE;
}

void bn_error_set_system(bn_error *err, const char *format, ...) {
    int cause = errno;
    bn_error action = FORMATTED(format);
    bn_error_raise(err, bn_error_kind_of_errno(cause), "%s: %s", action.text, strerror(cause));
}

void bn_error_prefix(bn_error *err, const char *format, ...) {
    bn_error context = FORMATTED(format);
    bn_error_raise(err, err->kind, "%s: %s", context.text, err->text);
}
