/* machine.h: how much of this machine the process may use. A container sees all of the host's
 * cores and memory, so its cgroup (v1 or v2) has the last word. */
#pragma once

#include <stdint.h>

typedef struct {
    double cpus;           /* INFINITY without a quota. */
    uint64_t memory_bytes; /* UINT64_MAX without a limit. */
    uint64_t used_bytes;   /* Of that limit, without the cached files that the kernel can drop. */
} bn_cgroup_limits;

/* The tightest limits on the way from the process's cgroup up to the root. `membership` is a file
 * like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
bn_cgroup_limits bn_cgroup_read(const char *membership, const char *mount);

/* The lower of the CPU affinity and the quota, rounded up. At least 1. */
uint32_t bn_machine_threads(void);
/* The lower of the physical memory and the cgroup's limit. */
uint64_t bn_machine_memory_bytes(void);
/* What its processes hold of that, in a cgroup whose limit it is; else 0. */
uint64_t bn_machine_memory_used_bytes(void);
