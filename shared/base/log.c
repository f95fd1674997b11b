#include "shared/base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 0))) static void write_line(const char *format,
                                                             va_list arguments) {
    char message[1024];
    vsnprintf(message, sizeof message, format, arguments);
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f') *c = ' ';
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

void bn_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void bn_log_info(const char *format, ...) {
    const char *level = getenv("BOUNCE_LOG");
    if (level && strcmp(level, "quiet") == 0) return;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
