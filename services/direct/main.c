/* bounce-direct: traces guides and direct light, deals out the rest, and makes the picture. */
#include <glib.h>

#include "services/direct/direct.h"
#include "shared/base/flags.h"
#include "shared/base/limits.h"
#include "shared/base/log.h"
#include "shared/base/machine.h"
#include "shared/base/memory.h"
#include "shared/base/process.h"

static const double LINK_SHARE = 0.7; /* The rest is for scenes, and keeps queues short. */

/* Of its memory, the process keeps one part in so many for its code, sockets and results. */
enum { OWN_PART = 16, MOST_OWN_BYTES = 64000000 };

int main(int argc, char **argv) {
    bn_direct_config config = {.threads = bn_machine_threads(), .max_workers = BN_MAX_WORKERS};
    const char *listen = BN_DEFAULT_ADDRESS;
    uint32_t link_mbit = 1000, memory_mb = 0;
    int roles = 0;
    bool probe = false;
    const bn_flag flags[] = {
        {"listen", "HOST:PORT",
         "the first of its five ports; the host * is every address (" BN_DEFAULT_ADDRESS ")",
         .text = &listen},
        {"store", "DIR", "the compiled scenes: the folder 'cache' in the gateway's data",
         .text = &config.store},
        {"scratch", "DIR", "for bands and checkpoints of stills ('scratch' beside the store)",
         .text = &config.scratch},
        {"roles", "shared|strict", "whether it may trade kinds of light with workers (shared)",
         .choice = &roles},
        {"threads", "T", "threads to trace and gather on (the cores that it may use)",
         .whole = &config.threads, .min = 1, .max = BN_MAX_THREADS},
        {"max-workers", "K", "refuse more workers than this (512)", .whole = &config.max_workers,
         .min = 1, .max = BN_MAX_WORKERS},
        {"link-mbit", "MBIT", "the speed of its network, which results are kept within (1000)",
         .whole = &link_mbit, .min = 1, .max = 1000000},
        {"memory-mb", "MB", "fit all scenes and pictures into this (the memory that it may use)",
         .whole = &memory_mb, .min = 1, .max = UINT32_MAX},
        {"probe", NULL, "only ask whether the one at --listen is alive", .on = &probe},
    };
    bn_flags_parse(&(bn_command_line){"bounce-direct --store DIR [OPTION...]",
                                      "Renders the views of a gateway, with the help of workers. "
                                      "All share the secret in BOUNCE_SECRET.",
                                      flags, BN_COUNT(flags)},
                   argc, argv);
    bn_error err;
    if (!bn_address_parse(listen, &config.listen, &err)) bn_usage_error("--listen: %s", err.text);
    if (!probe && !config.store) bn_usage_error("name the folder of compiled scenes with --store");
    config.strict = roles == 1;
    config.link_bytes_per_s = LINK_SHARE * link_mbit * 1e6 / 8;
    uint64_t memory_bytes = memory_mb ? memory_mb * 1000000ull : bn_machine_memory_bytes();
    config.budget_bytes = memory_bytes - MIN(memory_bytes / OWN_PART, (uint64_t)MOST_OWN_BYTES);
    g_autofree char *store = g_canonicalize_filename(config.store ?: ".", NULL);
    g_autofree char *beside_store = g_canonicalize_filename("../scratch", store);
    if (!config.scratch) config.scratch = beside_store;

    if (probe ? bn_direct_probe(&config.listen, &err)
              : bn_direct_run(&config, bn_process_become_service(), &err))
        return 0;
    bn_log("%s", err.text);
    return BN_EXIT_FAILURE;
}
