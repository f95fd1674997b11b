/* flags.h: command lines from a table, which also writes --help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Exactly one destination is set. It keeps its value when the flag is not given. */
typedef struct {
    const char *name;  /* Without dashes. */
    const char *value; /* As --help shows it. For a choice, the words: "shared|strict". */
    const char *help;
    char letter; /* A short form, or 0. */
    bool *on;
    const char **text;
    int *choice; /* The index of the word. */
    uint32_t *whole;
    double *real;
    double min, max; /* Of a number, inclusive. */
    bool *given;     /* Optional: set when the flag appears. */
} bn_flag;

typedef struct {
    const char *usage; /* "bounce info SCENE [OPTION...]" */
    const char *summary;
    const bn_flag *flags;
    size_t flag_count;
    const char **operand; /* Receives the one argument that is no flag; NULL allows none. */
} bn_command_line;

/* Exits with 0 after --help or --version, and with 2 after a mistake. Call it before starting
 * any thread. */
void bn_flags_parse(const bn_command_line *line, int argc, char **argv);
/* Reports wrong usage and exits with 2. */
_Noreturn void bn_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
