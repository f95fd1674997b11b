/* child.h: one service that should keep running. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* A zeroed one is due to start. */
typedef struct {
    pid_t pid; /* 0 while it does not run. */
    uint64_t started_ms, due_ms;
    uint32_t early_deaths; /* In a row. Each doubles the wait before the next start. */
} bn_child;

/* Notes that it ended, and when to start it again. */
void bn_child_ended(bn_child *child, uint64_t now_ms);
/* Says how a process ended, from its wait status: "exited with status 1". The caller frees it. */
char *bn_child_fate(int status);
double bn_child_cpu_s(const bn_child *child);
/* Asks it to stop, even if it is suspended. */
void bn_child_dismiss(const bn_child *child);
/* Waits for a dismissed child, and kills it at the deadline. */
void bn_child_await(bn_child *child, uint64_t deadline_ms);
