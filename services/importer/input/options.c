#include "services/importer/input/options.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "shared/base/machine.h"
#include "shared/base/memory.h"
#include "shared/scene/texture.h"

enum { MAX_THREADS = 8 };

const bn_limit_rule bn_limit_rules[BN_LIMIT_COUNT] = {
    [BN_LIMIT_FILE_MB] = {"max-file-mb", "BOUNCE_MAX_FILE_MB", "The size of any one file",
                          "the file is larger than", "MB", 4096, 1 << 20},
    [BN_LIMIT_UNPACKED_MB] = {"max-unpacked-mb", "BOUNCE_MAX_UNPACKED_MB",
                              "What a zip or compressed geometry unpacks to",
                              "it unpacks to more than", "MB", 8192, 1 << 20},
    [BN_LIMIT_TRIANGLES] = {"max-triangles", "BOUNCE_MAX_TRIANGLES",
                            "Triangles, counting an instanced mesh once", "the scene has more than",
                            "triangles", 100000000, 1000000000},
    [BN_LIMIT_INSTANCES] = {"max-instances", "BOUNCE_MAX_INSTANCES", "Placed meshes and lamps",
                            "the scene has more than", "instances", 2000000, 16000000},
    [BN_LIMIT_TEXTURE_SIDE] = {"max-texture-side", "BOUNCE_MAX_TEXTURE_SIDE",
                               "An image's width or height in pixels", "the image is larger than",
                               "pixels a side", 16384, BN_MAX_TEXTURE_SIDE},
    [BN_LIMIT_NESTING] = {"max-nesting", "BOUNCE_MAX_NESTING", "Levels of nodes within nodes",
                          "the nesting of nodes is deeper than", "levels", 1000, 5000},
    [BN_LIMIT_IMPORT_SECONDS] = {"max-import-seconds", "BOUNCE_MAX_IMPORT_SECONDS",
                                 "The time that the import may take", "the import took longer than",
                                 "seconds", 300, 86400},
    [BN_LIMIT_IMPORT_MEMORY_MB] = {"max-import-memory-mb", "BOUNCE_MAX_IMPORT_MEMORY_MB",
                                   "The memory that the import may use",
                                   "the import needs more memory than", "MB", 0, 1 << 24},
};

static const struct {
    const char *name;
    double metres;
} UNITS[] = {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}, {"ft", 0.3048}};

bn_import_options bn_import_defaults(void) {
    uint32_t threads = bn_machine_threads();
    bn_import_options options = {
        .texture = BN_NO_TEXTURE,
        .unit = BN_UNIT_AUTO,
        .up = BN_UP_AUTO,
        .memory_mb = (uint32_t)(bn_machine_memory_bytes() / BN_MEGABYTE),
        .threads = threads < MAX_THREADS ? threads : MAX_THREADS,
    };
    for (int i = 0; i < BN_LIMIT_COUNT; i++) options.limits[i] = bn_limit_rules[i].standard;
    /* The gateway shares the importer's container: it keeps what it has, and some room to grow. */
    uint64_t spare_mb = (bn_machine_memory_bytes() - bn_machine_memory_used_bytes()) / BN_MEGABYTE;
    options.limits[BN_LIMIT_IMPORT_MEMORY_MB] =
        (uint32_t)fmax(1, fmin(0.75 * options.memory_mb, 0.85 * (double)spare_mb));
    return options;
}

bool bn_limit_check(const bn_import_options *options, bn_limit limit, double amount,
                    bn_error *err) {
    const bn_limit_rule *rule = &bn_limit_rules[limit];
    if (amount <= options->limits[limit]) return true;
    return bn_refuse(err, BN_ERR_TOO_LARGE, "%s the limit of %u %s; if that is meant, raise %s",
                     rule->subject, options->limits[limit], rule->unit, rule->variable);
}

double bn_unit_metres(bn_unit unit) { return UNITS[unit].metres; }

const char *bn_unit_name(double metres) {
    for (size_t i = 0; i < BN_COUNT(UNITS); i++)
        if (fabs(metres / UNITS[i].metres - 1) < 1e-4) return UNITS[i].name;
    return UNITS[BN_UNIT_M].name;
}

void bn_exit_if_out_of_memory(void) {
    if (errno == ENOMEM) _exit(BN_EXIT_FAILURE);
}
