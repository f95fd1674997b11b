/* launch.h: the services' command lines. Each call returns as bn_process_start does. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "shared/base/error.h"

typedef enum { BN_ROLES_SHARED, BN_ROLES_STRICT } bn_roles;

/* The supervisor keeps the strings. */
typedef struct {
    const char *data;
    const char *scene; /* NULL for the one shown last. */
    int http_fd;
    uint32_t workers;
    uint32_t threads;                   /* 0 leaves it to each process. */
    uint32_t memory_mb;                 /* The same. */
    uint32_t link_mbit;                 /* 0 for that of loopback. */
    int roles;                          /* A bn_roles. */
    double sleep_after_s;               /* 0 leaves it to the gateway. */
    uint32_t max_workspaces, revisions; /* The same. */
    uint32_t metrics_port;              /* 0 for none. */
    uint32_t stills_mb, max_visitors;   /* 0 leaves each to the gateway. */
    const char *bind, *token_file;      /* Either may be NULL. */
    bool verbose;
    /* No live view. The still cannot outlive the gateway or the direct process, so the death of
     * either fails the supervisor. */
    bool stills_only;
} bn_supervisor_config;

typedef struct {
    bn_supervisor_config config;
    char address[32];  /* Of the direct process. */
    int supervisor_fd; /* The gateway's end. */
} bn_launch;

pid_t bn_launch_gateway(const bn_launch *launch, bn_error *err);
pid_t bn_launch_direct(const bn_launch *launch, bn_error *err);
pid_t bn_launch_worker(const bn_launch *launch, const char *name, bn_error *err);
