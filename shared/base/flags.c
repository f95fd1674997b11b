#include "shared/base/flags.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/base/version.h"

enum { HELP_COLUMN = 30 };

void bn_usage_error(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bn_log("%s (see --help)", message);
    exit(BN_EXIT_USAGE);
}

static void print_flag(const bn_flag *flag) {
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
    width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

static void print_help(const bn_command_line *line) {
    printf("Usage: %s\n\n%s\n\nOptions:\n", line->usage, line->summary);
    for (size_t i = 0; i < line->flag_count; i++) print_flag(&line->flags[i]);
    print_flag(&(bn_flag){.name = "help", .letter = 'h', .help = "Show this text"});
    print_flag(&(bn_flag){.name = "version", .help = "Show the version"});
}

static int parse_choice(const bn_flag *flag, const char *text) {
    const char *word = flag->value;
    for (int index = 0; *word; index++) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0) return index;
        word += length + (word[length] == '|');
    }
    bn_usage_error("--%s takes %s, not '%s'", flag->name, flag->value, text);
}

static double parse_number(const bn_flag *flag, const char *text) {
    char *end = NULL;
    double number = strtod(text, &end);
    bool in_range = number >= flag->min && number <= flag->max;
    if (end == text || *end || !in_range || (flag->whole && number != floor(number)))
        bn_usage_error("--%s takes a %snumber from %.10g to %.10g, not '%s'", flag->name,
                       flag->whole ? "whole " : "", flag->min, flag->max, text);
    return number;
}

static void store(const bn_flag *flag, const char *text) {
    if (flag->text) *flag->text = text;
    if (flag->choice) *flag->choice = parse_choice(flag, text);
    if (flag->whole) *flag->whole = (uint32_t)parse_number(flag, text);
    if (flag->real) *flag->real = parse_number(flag, text);
}

/* getopt_long would accept any unique prefix, which a later flag could then make ambiguous. */
static const bn_flag *find_flag(const bn_command_line *line, const char *argument) {
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < line->flag_count; i++) {
        const bn_flag *flag = &line->flags[i];
        if (length == 2 && argument[1] == flag->letter) return flag;
        if (argument[1] == '-' && length == strlen(flag->name) + 2 &&
            strncmp(argument + 2, flag->name, length - 2) == 0)
            return flag;
    }
    bn_usage_error("unknown option '%.*s'", (int)length, argument);
}

/* Returns how many arguments the flag at argv[0] used. */
static int parse_flag(const bn_command_line *line, char **argv) {
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_help(line);
        exit(0);
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("%s %s\n", program_invocation_short_name, BN_VERSION);
        exit(0);
    }
    const bn_flag *flag = find_flag(line, argv[0]);
    const char *equals = strchr(argv[0], '=');
    if (flag->given) *flag->given = true;
    if (flag->on) {
        if (equals) bn_usage_error("--%s takes no value", flag->name);
        *flag->on = true;
        return 1;
    }
    const char *text = equals ? equals + 1 : argv[1];
    if (!text || !*text) bn_usage_error("--%s needs a value: %s", flag->name, flag->value);
    store(flag, text);
    return equals ? 1 : 2;
}

void bn_flags_parse(const bn_command_line *line, int argc, char **argv) {
    bool flags_ended = false, operand_seen = false;
    for (int i = 1; i < argc;) {
        if (!flags_ended && strcmp(argv[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else if (!flags_ended && argv[i][0] == '-' && argv[i][1]) {
            i += parse_flag(line, argv + i);
        } else if (line->operand && !operand_seen) {
            *line->operand = argv[i++];
            operand_seen = true;
        } else {
            bn_usage_error("unexpected argument '%s'", argv[i]);
        }
    }
}
