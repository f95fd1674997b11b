#include "shared/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void bn_error_set(bn_error *err, const char *format, ...) {
    bn_error result; /* The arguments may point into *err. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    *err = result;
}

void bn_error_prefix(bn_error *err, const char *format, ...) {
    bn_error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.text, sizeof context.text, format, arguments);
    va_end(arguments);
    bn_error_set(err, "%s: %s", context.text, err->text);
}
