#include "shared/wire/address.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

#define LOOPBACK "127.0.0.1"

bool bn_address_parse(const char *text, bn_address *out, bn_error *err) {
    const long last_port = UINT16_MAX + 1 - BN_PORT_COUNT;
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > last_port || *end || colon == text ||
        (size_t)(colon - text) >= sizeof out->host)
        return bn_fail(err, "'%s' is not HOST:PORT with a port from 1 to %ld", text, last_port);
    snprintf(out->host, sizeof out->host, "%.*s", (int)(colon - text), text);
    out->first_port = (uint16_t)port;
    return true;
}

bool bn_address_is_everywhere(const bn_address *address, bn_port port) {
    const char *host = address->host;
    return port < BN_PORT_COMMANDS &&
           (strcmp(host, "*") == 0 || strcmp(host, "0.0.0.0") == 0 || strcmp(host, "[::]") == 0);
}

/* nng resolves even numbers with AI_ADDRCONFIG, which on a machine with IPv6 alone takes IPv4's
 * loopback only in its mapped form. */
static const char *loopback(void) {
    struct addrinfo *found = NULL;
    if (getaddrinfo(LOOPBACK, NULL, &(struct addrinfo){.ai_flags = AI_ADDRCONFIG | AI_NUMERICHOST},
                    &found) != 0)
        return "[::ffff:" LOOPBACK "]";
    freeaddrinfo(found);
    return LOOPBACK;
}

char *bn_address_url(const bn_address *address, bn_port port) {
    bool local = port >= BN_PORT_COMMANDS || strcmp(address->host, LOOPBACK) == 0;
    return bn_format("tcp://%s:%d", local ? loopback() : address->host,
                     address->first_port + (int)port);
}
