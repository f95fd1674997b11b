/* launch.h: the services' command lines. Each call returns as bn_process_start does. */
#pragma once

#include <sys/types.h>

#include "services/cli/crew.h"

typedef struct {
    bn_crew_config config;
    char address[32];  /* Of the direct process. */
    int supervisor_fd; /* The gateway's end. */
} bn_launch;

pid_t bn_launch_gateway(const bn_launch *launch, bn_error *err);
pid_t bn_launch_direct(const bn_launch *launch, bn_error *err);
pid_t bn_launch_worker(const bn_launch *launch, const char *name, bn_error *err);
