#include "services/cli/child.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { EARLY_MS = 1000, FIRST_WAIT_MS = 50, MOST_DOUBLINGS = 6, AWAIT_STEP_NS = 2000000 };
enum { GRACE_MS = 3000 };

void bn_child_ended(bn_child *child, uint64_t now_ms) {
    child->pid = 0;
    child->kill_ms = 0;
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

void bn_child_dismiss(bn_child *child) {
    if (!child->pid || child->kill_ms) return;
    child->kill_ms = bn_now_ms() + GRACE_MS;
    kill(child->pid, SIGTERM);
    kill(child->pid, SIGCONT);
}

int bn_child_kill_if_overdue(const bn_child *child, int timeout_ms) {
    if (!child->pid || !child->kill_ms) return timeout_ms;
    int64_t left_ms = (int64_t)(child->kill_ms - bn_now_ms());
    if (left_ms <= 0) kill(child->pid, SIGKILL);
    return left_ms > 0 && left_ms < timeout_ms ? (int)left_ms : timeout_ms;
}

void bn_child_await(bn_child *child) {
    while (child->pid && waitpid(child->pid, NULL, WNOHANG) == 0) {
        bn_child_kill_if_overdue(child, 0);
        nanosleep(&(struct timespec){.tv_nsec = AWAIT_STEP_NS}, NULL);
    }
    child->pid = 0;
}
