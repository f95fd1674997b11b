#include "services/importer/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "services/importer/input/text.h"
#include "shared/base/clock.h"
#include "shared/base/file.h"
#include "shared/base/memory.h"

enum { WATCH_INTERVAL_MS = 5, THREAD_STACK_MB = 1 };

static json_t *failure(const bn_import_options *options, bn_error *err) {
    bn_error_prefix(err, "%s", options->name);
    char *text = bn_text_printable(err->text, sizeof err->text);
    json_t *answer = json_pack("{ss}", "error", text);
    if (err->kind == BN_ERR_NOT_STORED)
        json_object_set_new(answer, "kind", json_string("not_stored"));
    free(text);
    return answer;
}

/* If the container runs out of memory after all, the kernel should end this process. */
static void volunteer_for_the_oom_killer(void) {
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd < 0) return;
    bn_write_all(fd, "1000", 4);
    close(fd);
}

/* Libraries that are refused memory end in all manner of ways, and errno tells why. */
__attribute__((unused)) static void blame_memory_if_refused(int number) {
    bn_exit_if_out_of_memory();
    raise(number);
}

/* On cgroup v2 the kernel ends a container's processes together, so the import must be refused
 * memory before it gets there: watching alone could be a moment late. */
static void hold_under_memory_limit(const bn_import_options *options) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* They reserve terabytes. */
    rlim_t bytes = (rlim_t)options->limits[BN_LIMIT_IMPORT_MEMORY_MB] * BN_MEGABYTE;
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    const int crashes[] = {SIGABRT, SIGSEGV, SIGTRAP};
    const struct sigaction once = {.sa_handler = blame_memory_if_refused, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < BN_COUNT(crashes); i++) sigaction(crashes[i], &once, NULL);
#endif
    pthread_attr_t small; /* Stacks count against the limit, used or not. */
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)THREAD_STACK_MB * BN_MEGABYTE);
    pthread_setattr_default_np(&small);
    pthread_attr_destroy(&small);
}

static _Noreturn void be_the_child(bn_guarded *work, const bn_import_options *options, pid_t parent,
                                   int answer_fd) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(BN_EXIT_FAILURE);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* Nothing that a library prints may reach the answer. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGXFSZ, SIG_IGN);
    volunteer_for_the_oom_killer();
    hold_under_memory_limit(options);

    bn_error err;
    json_t *answer = work(options, &err);
    if (!answer) bn_exit_if_out_of_memory();
    if (!answer) answer = failure(options, &err);
    FILE *file = fdopen(answer_fd, "w"); /* Jansson buffers nothing itself. */
    int unsent = !file || json_dumpf(answer, file, JSON_COMPACT) || fclose(file);
    json_decref(answer);
    exit(unsent ? BN_EXIT_FAILURE : 0);
}

/* Without mapped files, which the kernel can drop. This holds sanitized builds to the limit. */
static double private_memory_mb(pid_t pid) {
    char *path = bn_format("/proc/%d/statm", (int)pid);
    bn_bytes text = {0};
    bn_error ignored;
    long pages = 0;
    if (bn_file_read(path, BN_MEGABYTE, &text, &ignored)) {
        char *cursor = strchrnul((char *)text.data, ' ');
        pages = strtol(cursor, &cursor, 10);
        pages -= strtol(cursor, NULL, 10);
    }
    free(text.data);
    free(path);
    return (double)pages * (double)sysconf(_SC_PAGESIZE) / BN_MEGABYTE;
}

/* Returns when the child, which holds the other end of `lifeline`, has ended or passed a limit. */
static bool watch(pid_t child, int lifeline, const bn_import_options *options, bn_error *err) {
    double start_s = bn_now_s();
    while (poll(&(struct pollfd){.fd = lifeline}, 1, WATCH_INTERVAL_MS) <= 0)
        if (!bn_limit_check(options, BN_LIMIT_IMPORT_SECONDS, bn_now_s() - start_s, err) ||
            !bn_limit_check(options, BN_LIMIT_IMPORT_MEMORY_MB, private_memory_mb(child), err))
            return false;
    return true;
}

static json_t *collect(int status, int answer_fd, const bn_import_options *options, bn_error *err) {
    lseek(answer_fd, 0, SEEK_SET);
    FILE *file = status == 0 ? fdopen(dup(answer_fd), "r") : NULL;
    json_t *answer = file ? json_loadf(file, 0, NULL) : NULL;
    if (file) fclose(file);
    if (answer) return answer;
    if (WIFEXITED(status) && WEXITSTATUS(status) == BN_EXIT_FAILURE) /* As bn_alloc ends it. */
        bn_limit_check(options, BN_LIMIT_IMPORT_MEMORY_MB, INFINITY, err);
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        bn_error_set(
            err, "the importer crashed on this file (%s); export it again, or in another format",
            strsignal(WTERMSIG(status)));
    else
        bn_error_set(err, "the import ended early, probably for lack of memory; give it more, or "
                          "simplify the scene");
    return NULL;
}

json_t *bn_guard_run(bn_guarded *work, const bn_import_options *options) {
    bn_error err;
    int lifeline[2];
    int answer_fd = memfd_create("answer", MFD_CLOEXEC);
    pid_t parent = getpid();
    signal(SIGCHLD, SIG_DFL); /* If it were inherited as ignored, no status would be kept. */
    pid_t child = answer_fd >= 0 && pipe(lifeline) == 0 ? fork() : -1;
    if (child < 0) {
        bn_error_set(&err, "start the import: %s", strerror(errno));
        return failure(options, &err);
    }
    if (child == 0) be_the_child(work, options, parent, answer_fd);

    close(lifeline[1]);
    bool ended = watch(child, lifeline[0], options, &err);
    if (!ended) kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    json_t *answer = ended ? collect(status, answer_fd, options, &err) : NULL;
    close(lifeline[0]);
    close(answer_fd);
    return answer ? answer : failure(options, &err);
}
