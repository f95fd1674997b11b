#include "shared/base/machine.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/file.h"
#include "shared/base/memory.h"

/* The number that is word `index` of a file. A missing file, "max" and -1 all mean no limit. */
static double read_limit(const char *folder, const char *name, int index) {
    char *path = bn_format("%s/%s", folder, name);
    bn_bytes text = {0};
    bn_error ignored;
    double value = 0;
    if (bn_file_read(path, 256, &text, &ignored)) {
        char *cursor = (char *)text.data;
        for (int word = 0; word <= index; word++) value = strtod(cursor, &cursor);
    }
    free(text.data);
    free(path);
    return value > 0 ? value : INFINITY;
}

static uint64_t read_used_bytes(const char *folder) {
    char *path = bn_format("%s/memory.stat", folder);
    bn_bytes text = {0};
    uint64_t bytes = 0;
    bn_file_read(path, 1 << 16, &text, &(bn_error){0});
    for (char *rest = (char *)text.data, *line; (line = strsep(&rest, "\n"));) {
        const char *key = strsep(&line, " ");
        bool counts = !strcmp(key, "anon") || !strcmp(key, "shmem") || !strcmp(key, "total_rss");
        if (counts && line) bytes += strtoull(line, NULL, 10);
    }
    free(text.data);
    free(path);
    return bytes;
}

static void tighten(bn_cgroup_limits *limits, const char *folder) {
    /* No quota over no period is NaN, which fmin passes over. */
    double v1 =
        read_limit(folder, "cpu.cfs_quota_us", 0) / read_limit(folder, "cpu.cfs_period_us", 0);
    double v2 = read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1);
    limits->cpus = fmin(limits->cpus, fmin(v1, v2));
    double bytes =
        fmin(read_limit(folder, "memory.limit_in_bytes", 0), read_limit(folder, "memory.max", 0));
    if (bytes >= (double)limits->memory_bytes) return;
    limits->memory_bytes = (uint64_t)bytes;
    limits->used_bytes = read_used_bytes(folder);
}

bn_cgroup_limits bn_cgroup_read(const char *membership, const char *mount) {
    bn_cgroup_limits limits = {.cpus = INFINITY, .memory_bytes = UINT64_MAX};
    bn_bytes text;
    bn_error ignored;
    if (!bn_file_read(membership, 1 << 16, &text, &ignored)) return limits;
    char *rest = (char *)text.data;
    for (char *line; (line = strsep(&rest, "\n"));) { /* ID:CONTROLLERS:PATH; v2 names none. */
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line) continue;
        for (char *end = line + strlen(line); end; end = strrchr(line, '/')) {
            *end = 0;
            char *folder = bn_format("%s/%s%s", mount, controllers, line);
            tighten(&limits, folder);
            free(folder);
        }
    }
    free(text.data);
    return limits;
}

static bn_cgroup_limits own_limits(void) {
    return bn_cgroup_read("/proc/self/cgroup", "/sys/fs/cgroup");
}

uint32_t bn_machine_threads(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)fmax(1, ceil(fmin(cpus, own_limits().cpus)));
}

uint64_t bn_machine_memory_bytes(void) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = own_limits().memory_bytes;
    return limit < physical ? limit : physical;
}

uint64_t bn_machine_memory_used_bytes(void) {
    bn_cgroup_limits limits = own_limits();
    if (limits.memory_bytes != bn_machine_memory_bytes()) return 0;
    return limits.used_bytes < limits.memory_bytes ? limits.used_bytes : limits.memory_bytes;
}
