/* html.h: writing the report's markup. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdio.h>

/* As printf, but that every argument is escaped, so that no name is ever read as markup. */
__attribute__((format(printf, 2, 3))) static inline void bn_html(GString *page, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

typedef struct {
    char text[32];
} bn_figure;

/* About three digits, with no exponent: 1204, 51.2, 0.35. */
static inline bn_figure bn_figure_of(double value) {
    bn_figure figure;
    int decimals = value >= 99.95 || value <= 0 ? 0 : value >= 9.995 ? 1 : value >= 0.1 ? 2 : 3;
    snprintf(figure.text, sizeof figure.text, "%.*f", decimals, value);
    return figure;
}
