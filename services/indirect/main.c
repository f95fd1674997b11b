/* bounce-indirect: a worker. It takes jobs from the direct process, and pushes back their sums. */
#include <stdio.h>
#include <unistd.h>

#include "services/indirect/worker.h"
#include "shared/base/flags.h"
#include "shared/base/limits.h"
#include "shared/base/log.h"
#include "shared/base/machine.h"
#include "shared/base/memory.h"
#include "shared/base/process.h"

int main(int argc, char **argv) {
    char host[64] = "", default_name[96];
    gethostname(host, sizeof host - 1);
    snprintf(default_name, sizeof default_name, "%s-%d", host, getpid());
    bn_worker_config config = {.name = default_name, .threads = bn_machine_threads()};
    const char *direct = BN_DEFAULT_ADDRESS;
    uint32_t memory_mb = 0;
    const bn_flag flags[] = {
        {"direct", "HOST:PORT", "where the direct process listens (" BN_DEFAULT_ADDRESS ")",
         .text = &direct},
        {"threads", "T", "threads to trace on (the cores that it may use)",
         .whole = &config.threads, .min = 1, .max = BN_MAX_THREADS},
        {"name", "NAME", "how it appears in the status (host name and process id)",
         .text = &config.name},
        {"memory-mb", "MB", "hold only the scenes that fit into this (the memory that it may use)",
         .whole = &memory_mb, .min = 1, .max = UINT32_MAX},
    };
    bn_flags_parse(&(bn_command_line){"bounce-indirect [OPTION...]",
                                      "Traces jobs for a direct process whose secret is in the "
                                      "variable BOUNCE_SECRET.",
                                      flags, BN_COUNT(flags)},
                   argc, argv);
    bn_error err;
    if (!bn_address_parse(direct, &config.direct, &err)) bn_usage_error("--direct: %s", err.text);
    char name[256];
    snprintf(name, sizeof name, "%s", config.name);
    config.name = name;
    config.memory_bytes = memory_mb ? memory_mb * 1000000ull : bn_machine_memory_bytes();

    if (bn_worker_run(&config, bn_process_become_service(), &err)) return 0;
    bn_log("%s", err.text);
    return BN_EXIT_FAILURE;
}
