#include "shared/wire/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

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

char *bn_address_url(const bn_address *address, bn_port port) {
    const char *host = port >= BN_PORT_COMMANDS ? "127.0.0.1" : address->host;
    return bn_format("tcp://%s:%d", host, address->first_port + (int)port);
}
