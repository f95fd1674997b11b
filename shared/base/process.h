/* process.h: starting the project's other programs, and being told to stop. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "shared/base/error.h"

/* The child gets the caller's descriptor `from` as its `to`. */
typedef struct {
    int from, to;
} bn_inherited_fd;

enum { BN_MAX_INHERITED_FDS = 8 };

/* Starts argv[0] from the folder of the running program. The child has a process group of its own,
 * so Ctrl-C reaches only the caller, and is killed when the calling *thread* ends.
 * Returns its id, or -1 with the cause in *err. */
pid_t bn_process_start(const char *const *argv, const bn_inherited_fd *fds, size_t fd_count,
                       bn_error *err);

/* Blocks SIGINT, SIGTERM and SIGHUP, ignores SIGPIPE, raises the limit on descriptors, and returns
 * a descriptor that becomes readable when asked to stop. Call it before starting any thread. */
int bn_process_become_service(void);
