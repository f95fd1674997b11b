/* die_at_step.c: preloaded, it kills the gateway just before its Nth change to the disk, where N is
 * in BOUNCE_TEST_STEP. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *step(const char *function) {
    static atomic_long steps;
    const char *fatal = getenv("BOUNCE_TEST_STEP");
    if (fatal && strcmp(program_invocation_short_name, "bounce-gateway") == 0 &&
        ++steps == strtol(fatal, NULL, 10))
        kill(getpid(), SIGKILL);
    return dlsym(RTLD_NEXT, function);
}

#define NEXT(function) ((__typeof__(&(function)))step(#function))

int rename(const char *from, const char *to) { return NEXT(rename)(from, to); }

int rmdir(const char *path) { return NEXT(rmdir)(path); }
int syncfs(int fd) { return NEXT(syncfs)(fd); }
