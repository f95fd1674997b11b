/* address.h: where the direct process listens. One HOST:PORT names a row of five ports. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"

/* Raise it when processes of two releases could misunderstand each other. */
enum { BN_PROTOCOL = 2 };

typedef enum {
    BN_PORT_REQUESTS, /* Workers ask for jobs and scenes (REQ/REP). */
    BN_PORT_RESULTS,  /* Workers push sums (PUSH/PULL). */
    BN_PORT_SPARE,    /* Nothing listens here. */
    BN_PORT_COMMANDS, /* The gateway's commands (REQ/REP), on loopback only. */
    BN_PORT_UPDATES,  /* Frames and status for the gateway (PUB/SUB), on loopback only. */
    BN_PORT_COUNT,
} bn_port;

#define BN_DEFAULT_ADDRESS "127.0.0.1:5550"

typedef struct {
    char host[256];
    uint16_t first_port;
} bn_address;

bool bn_address_parse(const char *text, bn_address *out, bn_error *err);
/* Whether the port is to be open on every address: its host is *, 0.0.0.0 or [::]. */
bool bn_address_is_everywhere(const bn_address *address, bn_port port);
/* The port's URL for nng, which the caller frees. */
char *bn_address_url(const bn_address *address, bn_port port);
