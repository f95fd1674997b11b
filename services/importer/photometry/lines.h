/* lines.h: reading a photometric file's lines and numbers, with errors that name the line. */
#pragma once

#include <glib.h>

#include "shared/base/error.h"

typedef struct {
    const char *at;      /* In a text that ends in a NUL. Any line end will do. */
    unsigned line;       /* That `at` is in, from 1. */
    unsigned last_read;  /* The line of what was read last, which errors name. */
    bool decimal_commas; /* Otherwise a comma separates numbers. */
} bn_lines;

/* What a number stands for, and its inclusive range. */
typedef struct {
    const char *name;
    double min, max;
    bool whole;
    bool rising; /* In a list, none is less than the one before. */
} bn_quantity;

/* The rest of the line as trimmed UTF-8, for g_free; NULL at the end. */
char *bn_lines_text(bn_lines *lines);
/* The next number, on whichever line. */
bool bn_lines_number(bn_lines *lines, bn_quantity quantity, double *out, bn_error *err);
/* Sets *out to an array of doubles, which the caller frees even on failure. */
bool bn_lines_numbers(bn_lines *lines, bn_quantity quantity, size_t count, GArray **out,
                      bn_error *err);
/* A line that holds one number and nothing else. An empty one is 0, if the range allows that. */
bool bn_lines_lone_number(bn_lines *lines, bn_quantity quantity, double *out, bn_error *err);
/* How many numbers follow, up to the end or the first other word. */
size_t bn_lines_numbers_left(bn_lines lines);
/* Fails if a number follows, since the header's counts were then misread. */
bool bn_lines_finish(bn_lines *lines, bn_error *err);

#define bn_lines_fail(lines, err, format, ...)                                                     \
    bn_fail(err, "line %u: " format, (lines)->last_read, ##__VA_ARGS__)
