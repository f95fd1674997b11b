/* bounce: runs the services of a cluster as local processes. */
#include <string.h>

#include "services/cli/commands.h"
#include "shared/base/flags.h"

#define COMMANDS "serve, render, measure, info, backup or restore"

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    if (strcmp(verb, "serve") == 0) return bn_command_serve(argc - 1, argv + 1);
    if (strcmp(verb, "render") == 0) return bn_command_render(argc - 1, argv + 1);
    if (strcmp(verb, "measure") == 0) return bn_command_measure(argc - 1, argv + 1);
    if (strcmp(verb, "info") == 0) return bn_command_info(argc - 1, argv + 1);
    if (strcmp(verb, "backup") == 0) return bn_command_backup(argc - 1, argv + 1);
    if (strcmp(verb, "restore") == 0) return bn_command_restore(argc - 1, argv + 1);

    const char *unknown = NULL;
    const bn_command_line line = {
        .usage = "bounce COMMAND [FILE] [OPTION...]",
        .summary = "Previews a 3D scene with global illumination.\n\n"
                   "  bounce serve [SCENE]        Show it live in a browser\n"
                   "  bounce render SCENE -o OUT  Render it to a file\n"
                   "  bounce measure SCENE        Measure its light in lux\n"
                   "  bounce info SCENE           Say what it holds\n"
                   "  bounce backup FILE          Save all stored work, even while serving\n"
                   "  bounce restore FILE         Fill a new data folder from that\n\n"
                   "SCENE is a file, or the word demo. Each command has its own --help.",
        .operand = &unknown,
    };
    bn_flags_parse(&line, argc < 2 ? argc : 2, argv);
    if (unknown) bn_usage_error("'%s' is not a command: use " COMMANDS, unknown);
    bn_usage_error("give a command: " COMMANDS);
}
