/* child.h: one service that should keep running. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* A zeroed one is due to start. */
typedef struct {
    pid_t pid; /* 0 while it does not run. */
    uint64_t started_ms, due_ms;
    uint64_t kill_ms;      /* When a dismissed one has had long enough to stop; otherwise 0. */
    uint32_t early_deaths; /* In a row. Each doubles the wait before the next start. */
} bn_child;

/* Notes that it ended, and when to start it again. */
void bn_child_ended(bn_child *child, uint64_t now_ms);
/* Says how a process ended, from its wait status: "exited with status 1". The caller frees it. */
char *bn_child_fate(int status);
double bn_child_cpu_s(const bn_child *child);
/* Asks it to stop, even if it is suspended. It has a few seconds. */
void bn_child_dismiss(bn_child *child);
/* Kills it if those have passed. Returns `timeout_ms`, or less if they pass sooner. */
int bn_child_kill_if_overdue(const bn_child *child, int timeout_ms);
/* Waits for a dismissed child to end, or to be killed. */
void bn_child_await(bn_child *child);
