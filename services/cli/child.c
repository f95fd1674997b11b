#include "services/cli/child.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { EARLY_MS = 1000, FIRST_WAIT_MS = 50, MOST_DOUBLINGS = 6, AWAIT_STEP_NS = 2000000 };

void bn_child_ended(bn_child *child, uint64_t now_ms) {
    child->pid = 0;
    child->early_deaths = now_ms - child->started_ms < EARLY_MS ? child->early_deaths + 1 : 0;
    uint32_t doublings =
        child->early_deaths < MOST_DOUBLINGS ? child->early_deaths : MOST_DOUBLINGS;
    child->due_ms = now_ms + (FIRST_WAIT_MS << doublings);
}

char *bn_child_fate(int status) {
    if (WIFEXITED(status)) return bn_format("exited with status %d", WEXITSTATUS(status));
    return bn_format("ended on signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

double bn_child_cpu_s(const bn_child *child) {
    clockid_t clock = 0;
    return child->pid && clock_getcpuclockid(child->pid, &clock) == 0 ? bn_clock_s(clock) : 0;
}

void bn_child_dismiss(const bn_child *child) {
    if (!child->pid) return;
    kill(child->pid, SIGTERM);
    kill(child->pid, SIGCONT);
}

void bn_child_await(bn_child *child, uint64_t deadline_ms) {
    while (child->pid && waitpid(child->pid, NULL, WNOHANG) == 0) {
        if (bn_now_ms() >= deadline_ms) kill(child->pid, SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = AWAIT_STEP_NS}, NULL);
    }
    child->pid = 0;
}
