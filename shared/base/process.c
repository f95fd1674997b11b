#include "shared/base/process.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "shared/base/memory.h"

enum { FIRST_SPARE_FD = 64, EXIT_CANNOT_RUN = 127 };

/* Runs between fork and exec, so it makes system calls only. */
static _Noreturn void become(const char *path, const char *const *argv, const bn_inherited_fd *fds,
                             size_t fd_count, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_CANNOT_RUN);
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN); /* A background group may still log to the terminal. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Two steps, since one descriptor's `to` may be another's `from`. */
    int spare[BN_MAX_INHERITED_FDS];
    for (size_t i = 0; i < fd_count; i++)
        spare[i] = fcntl(fds[i].from, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
    for (size_t i = 0; i < fd_count; i++) dup2(spare[i], fds[i].to);
    execv(path, (char *const *)argv);
    _exit(EXIT_CANNOT_RUN);
}

pid_t bn_process_start(const char *const *argv, const bn_inherited_fd *fds, size_t fd_count,
                       bn_error *err) {
    assert(fd_count <= BN_MAX_INHERITED_FDS);
    char self[4096] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        bn_error_set(err, "start %s: read /proc/self/exe: %s", argv[0], strerror(errno));
        return -1;
    }
    char *path = bn_format("%s/%s", dirname(self), argv[0]);
    pid_t parent = getpid();
    pid_t child = access(path, X_OK) == 0 ? fork() : -1;
    if (child == 0) become(path, argv, fds, fd_count, parent);
    if (child < 0) bn_error_set(err, "start %s: %s", path, strerror(errno));
    free(path);
    return child;
}

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

int bn_process_become_service(void) {
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    /* Where another allocator stands in for glibc's, the first trim sets glibc's up, which two
     * threads must not do at once. */
    malloc_trim(0);
    signal(SIGPIPE, SIG_IGN);
    sigset_t stops;
    sigemptyset(&stops);
    for (size_t i = 0; i < BN_COUNT(STOP_SIGNALS); i++) sigaddset(&stops, STOP_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    return signalfd(-1, &stops, SFD_CLOEXEC | SFD_NONBLOCK);
}
