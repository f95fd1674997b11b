/* bounce-import: any scene file in, one compiled scene out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/guard.h"
#include "services/importer/import.h"
#include "shared/base/flags.h"
#include "shared/base/memory.h"

static void read_limit_variables(bn_import_options *options) {
    for (int i = 0; i < BN_LIMIT_COUNT; i++) {
        const bn_limit_rule *rule = &bn_limit_rules[i];
        const char *text = getenv(rule->variable);
        if (!text || !*text) continue;
        char *end = NULL;
        double value = strtod(text, &end);
        if (*end || !(value >= 1 && value <= rule->highest))
            bn_usage_error("%s must be a number from 1 to %u, not '%s'", rule->variable,
                           rule->highest, text);
        options->limits[i] = (uint32_t)value;
    }
}

static void parse_flags(bn_import_options *options, int argc, char **argv) {
    const bn_flag general[] = {
        {"store", "DIR", "Write the compiled scene here (default: write nothing)",
         .text = &options->store},
        {"temporary", NULL, "The store need not survive a power cut", .on = &options->temporary},
        {"name", "NAME", "The file's name, if FILE's own is a temporary one",
         .text = &options->name},
        {"environment", NULL, "FILE is a .hdr or .exr map", .on = &options->environment},
        {"profile", NULL, "FILE is a lamp's .ies or .ldt profile", .on = &options->profile},
        {"texture", "color|roughness|normal",
         "FILE is that map of a finish: an image, or such as finishes/oak",
         .choice = (int *)&options->texture},
        {"isolated", NULL, "Read no file beside FILE", .on = &options->isolated},
        {"parts", "DIR", "Look here for the parts that a .bounce file names",
         .text = &options->parts},
        {"bundle", "OUT.zip", "If other files were read, pack them with FILE",
         .text = &options->bundle},
        {"files", "DIR", "Look here for files that the scene lacks", .text = &options->added_files},
        {"model", "PATH", "Which scene of a zip that holds several", .text = &options->model},
        {"variant", "NAME", "Which of a glTF's material variants", .text = &options->variant},
        {"unit", "m|cm|mm|in|ft", "The model's unit (default: the file's, or a guess)",
         .choice = (int *)&options->unit},
        {"up", "y|z|x|-y|-z|-x", "The model's up axis (default: the file's, or y)",
         .choice = (int *)&options->up},
        {"two-sided", NULL, "Show every surface from both sides", .on = &options->two_sided},
        {"thin-glass", NULL, "Make all glass, and plain transparency, thin glass",
         .on = &options->thin_glass},
        {"memory-mb", "MB", "A renderer's memory limit (default: this machine's)",
         .whole = &options->memory_mb, .min = 1, .max = UINT32_MAX},
    };
    bn_flag flags[BN_COUNT(general) + BN_LIMIT_COUNT];
    memcpy(flags, general, sizeof general);
    for (int i = 0; i < BN_LIMIT_COUNT; i++) {
        const bn_limit_rule *rule = &bn_limit_rules[i];
        flags[BN_COUNT(general) + i] =
            (bn_flag){rule->flag,          "N", rule->help, .whole = &options->limits[i], .min = 1,
                      .max = rule->highest};
    }
    const bn_command_line line = {
        .usage = "bounce-import FILE|demo [OPTION...]",
        .summary = "Compiles a scene for Bounce's renderers, and describes it in JSON.\n"
                   "Each --max-some-limit can also be set as BOUNCE_MAX_SOME_LIMIT.",
        .flags = flags,
        .flag_count = BN_COUNT(flags),
        .operand = &options->path,
    };
    bn_flags_parse(&line, argc, argv);
    if (!options->path) bn_usage_error("name a scene file, or 'demo'");
    if (!options->name) options->name = options->path;
}

int main(int argc, char **argv) {
    bn_import_options options = bn_import_defaults();
    read_limit_variables(&options);
    parse_flags(&options, argc, argv);

    json_t *answer = bn_guard_run(bn_import, &options);
    bool failed = json_object_get(answer, "error") != NULL;
    json_dumpf(answer, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(answer);
    return failed ? BN_EXIT_FAILURE : 0;
}
