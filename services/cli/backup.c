/* backup.c: `bounce backup` and `bounce restore`. The gateway alone knows its data folder, so it is
 * the gateway's program that does the work. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "services/cli/commands.h"
#include "services/cli/data_folder.h"
#include "shared/base/flags.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/process.h"

static int run_gateway(const char *flag, const char *usage, const char *summary, int argc,
                       char **argv) {
    const char *file = NULL, *data = NULL;
    const bn_flag flags[] = {
        {"data", "DIR", "The data folder (~/.local/share/bounce)", .text = &data}};
    bn_flags_parse(&(bn_command_line){usage, summary, flags, BN_COUNT(flags), &file}, argc, argv);
    if (!file) bn_usage_error("name the backup's file, or - for a pipe");
    char *usual = data ? NULL : bn_default_data_folder();
    const char *words[] = {"bounce-gateway", "--data", data ? data : usual, flag, file, NULL};
    bn_error err;
    pid_t child = bn_process_start(words, NULL, 0, &err);
    free(usual);
    int status = 0;
    if (child < 0)
        bn_log("%s", err.text);
    else if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        bn_log("the work was cut short: run the command again");
    return child > 0 && status == 0 ? 0 : BN_EXIT_FAILURE;
}

int bn_command_backup(int argc, char **argv) {
    return run_gateway("--backup", "bounce backup FILE [--data DIR]",
                       "Writes all stored work to FILE, a tar. Bounce may be running meanwhile.",
                       argc, argv);
}

int bn_command_restore(int argc, char **argv) {
    return run_gateway("--restore", "bounce restore FILE [--data DIR]",
                       "Fills a new data folder from a backup.", argc, argv);
}
