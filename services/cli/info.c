/* info.c: `bounce info`, which runs the importer and shows its report. */
#include <jansson.h>
#include <stdio.h>

#include "services/cli/commands.h"
#include "services/cli/import.h"
#include "shared/base/flags.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

static const char *const COUNTS[] = {"triangles", "meshes",   "instances",
                                     "materials", "textures", "lamps"};

/* Control characters in a name from the file must not reach the terminal. */
static void print_row(const char *label, const json_t *text) {
    printf("%-10s ", label);
    for (const char *c = json_string_value(text); c && *c; c++)
        putchar((unsigned char)*c < ' ' || *c == '\x7f' ? ' ' : *c);
    putchar('\n');
}

static void print_rows(const char *label, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) print_row(label, json_array_get(texts, i));
}

static void print_report(const json_t *report) {
    double x = 0, y = 0, z = 0;
    json_unpack(json_object_get(report, "size_m"), "[FFF]", &x, &y, &z);
    print_row("format", json_object_get(report, "format"));
    printf("%-10s %.4g x %.4g x %.4g m (width, height, depth)\n", "size", x, y, z);
    for (size_t i = 0; i < BN_COUNT(COUNTS); i++)
        printf("%-10s %.0f\n", COUNTS[i], json_number_value(json_object_get(report, COUNTS[i])));
    printf("%-10s about %.0f MB in each renderer\n", "memory",
           json_number_value(json_object_get(report, "memory_bytes")) / 1e6);
    print_rows("model", json_object_get(report, "models"));
    print_rows("variant", json_object_get(report, "variants"));
    print_rows("camera", json_object_get(report, "cameras"));
    print_rows("note", json_object_get(report, "notes"));
}

int bn_command_info(int argc, char **argv) {
    const char *scene = NULL;
    bool as_json = false;
    const bn_flag flags[] = {{"json", NULL, "Print JSON", .on = &as_json}};
    const bn_command_line line = {
        .usage = "bounce info SCENE [--json]",
        .summary = "Says what SCENE holds, and what of it Bounce ignores or adds.",
        .flags = flags,
        .flag_count = BN_COUNT(flags),
        .operand = &scene,
    };
    bn_flags_parse(&line, argc, argv);
    if (!scene) bn_usage_error("name the scene: a file, or demo");

    bn_error err;
    json_auto_t *report = bn_import_report(scene, NULL, &err);
    if (!report) {
        bn_log("%s", err.text);
        return BN_EXIT_FAILURE;
    }
    json_object_del(report, "hash"); /* These two are of the compiled scene, which is not kept. */
    json_object_del(report, "size");
    if (as_json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
        putchar('\n');
    } else {
        print_report(report);
    }
    return 0;
}
