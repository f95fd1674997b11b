#include "services/importer/photometry/lines.h"

#include <math.h>
#include <string.h>

#include "services/importer/input/text.h"

enum { MAX_TEXT_BYTES = 200, MAX_WORD_BYTES = 48 };
/* With Ctrl-Z, which ends the files of DOS programs. */
#define BLANKS " \t\v\f\r\n\x1a"

static void step(bn_lines *lines) {
    char passed = *lines->at++;
    lines->line += passed == '\n' || (passed == '\r' && *lines->at != '\n');
}

char *bn_lines_text(bn_lines *lines) {
    if (!*lines->at) return NULL;
    lines->last_read = lines->line;
    const char *start = lines->at;
    while (*lines->at && lines->line == lines->last_read) step(lines);
    g_autofree char *raw = g_strndup(start, (gsize)(lines->at - start));
    return bn_text_printable(raw, MAX_TEXT_BYTES);
}

/* Empty at the end. A word that is too long for a number is cut, and marked so. */
static void next_word(bn_lines *lines, char word[MAX_WORD_BYTES]) {
    const char *separators = lines->decimal_commas ? BLANKS : BLANKS ",";
    while (*lines->at && strchr(separators, *lines->at)) step(lines);
    size_t length = strcspn(lines->at, separators), kept = MIN(length, MAX_WORD_BYTES - 1);
    if (length > 0) lines->last_read = lines->line;
    memcpy(word, lines->at, kept);
    word[kept] = 0;
    if (kept < length) word[kept - 1] = '~';
    lines->at += length;
}

static bool parse(const char *word, double *out) {
    char pointed[MAX_WORD_BYTES], *end = NULL;
    if (g_strlcpy(pointed, word, sizeof pointed) >= sizeof pointed) return false;
    *out = g_ascii_strtod(g_strdelimit(pointed, ",", '.'), &end);
    return *word && !*end && isfinite(*out);
}

static bool accept(const bn_lines *lines, const char *word, bn_quantity quantity, double *out,
                   bn_error *err) {
    if (!parse(word, out)) {
        g_autofree char *shown = bn_text_printable(word, MAX_WORD_BYTES);
        return bn_lines_fail(lines, err, "%s must be a number, not \"%s\"", quantity.name, shown);
    }
    if (*out >= quantity.min && *out <= quantity.max && (!quantity.whole || *out == floor(*out)))
        return true;
    return bn_lines_fail(lines, err, "%s is %s, and must be a %snumber from %.10g to %.10g",
                         quantity.name, word, quantity.whole ? "whole " : "", quantity.min,
                         quantity.max);
}

bool bn_lines_number(bn_lines *lines, bn_quantity quantity, double *out, bn_error *err) {
    char word[MAX_WORD_BYTES];
    next_word(lines, word);
    if (!*word) return bn_lines_fail(lines, err, "the file ends before %s", quantity.name);
    return accept(lines, word, quantity, out, err);
}

bool bn_lines_numbers(bn_lines *lines, bn_quantity quantity, size_t count, GArray **out,
                      bn_error *err) {
    *out = g_array_new(false, false, sizeof(double));
    double number = 0, before = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        char word[MAX_WORD_BYTES];
        next_word(lines, word);
        if (!*word)
            return bn_lines_fail(lines, err,
                                 "the file is truncated: it ends where %s should be, after %zu of "
                                 "%zu",
                                 quantity.name, i, count);
        if (!accept(lines, word, quantity, &number, err)) return false;
        if (quantity.rising && number < before)
            return bn_lines_fail(lines, err, "%s of %g follows one of %g, but they must rise",
                                 quantity.name, number, before);
        g_array_append_val(*out, number);
        before = number;
    }
    return true;
}

bool bn_lines_lone_number(bn_lines *lines, bn_quantity quantity, double *out, bn_error *err) {
    g_autofree char *text = bn_lines_text(lines);
    if (!text)
        return bn_lines_fail(lines, err, "the file is truncated: it ends before %s", quantity.name);
    return accept(lines, *text || quantity.min > 0 ? text : "0", quantity, out, err);
}

size_t bn_lines_numbers_left(bn_lines lines) {
    for (size_t count = 0;; count++) {
        char word[MAX_WORD_BYTES];
        next_word(&lines, word);
        if (!parse(word, &(double){0})) return count;
    }
}

bool bn_lines_finish(bn_lines *lines, bn_error *err) {
    size_t left = bn_lines_numbers_left(*lines);
    next_word(lines, (char[MAX_WORD_BYTES]){0});
    return left == 0 ||
           bn_lines_fail(lines, err, "%zu more numbers follow than the header announces%s", left,
                         lines->decimal_commas ? "" : " (decimals need a point, not a comma)");
}
