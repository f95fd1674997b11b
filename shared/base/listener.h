/* listener.h: listening TCP sockets. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"

/* As a host: every address of both families, or of IPv4 alone on a machine without IPv6. */
#define BN_EVERY_ADDRESS "*"

/* Returns the descriptor, or -1. Port 0 takes any free one. */
int bn_listener_open(const char *host, uint16_t port, bn_error *err);

typedef struct {
    char host[64]; /* Numeric. */
    uint16_t port;
    bool is_loopback;
} bn_endpoint;

bool bn_listener_endpoint(int fd, bn_endpoint *out, bn_error *err);
/* For a numeric address or "localhost". Asks no resolver. */
bool bn_host_is_loopback(const char *host);
