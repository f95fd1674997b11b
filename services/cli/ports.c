#include "services/cli/ports.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "shared/base/listener.h"
#include "shared/scene/blob.h"
#include "shared/wire/address.h"
#include "shared/wire/secret.h"

/* Below the ports that the kernel hands to outgoing connections, and those of NodePorts. */
enum { FIRST_INNER_PORT = 20000, INNER_ROWS = 2000, TRIES = 200 };

static bool row_is_free(uint16_t first) {
    for (int i = 0; i < BN_PORT_COUNT; i++) {
        int fd = bn_listener_open("127.0.0.1", first + i, &(bn_error){0});
        if (fd < 0) return false;
        close(fd);
    }
    return true;
}

bool bn_ports_pick_inner(uint16_t *first, bn_error *err) {
    for (int try = 0; try < TRIES; try++) {
        uint32_t random = 0;
        bn_random_bytes(&random, sizeof random);
        *first = FIRST_INNER_PORT + random % INNER_ROWS * BN_PORT_COUNT;
        if (row_is_free(*first) && bn_claim("ports", *first)) return true;
    }
    return bn_fail(err, "found no %d free ports in a row on 127.0.0.1", BN_PORT_COUNT);
}

bool bn_claim(const char *what, uint32_t number) {
    struct sockaddr_un name = {.sun_family = AF_UNIX}; /* After a NUL, a name is no file. */
    char digest[BN_HASH_TEXT]; /* `what` may be a path, longer than a name can be. */
    bn_hash hash = bn_hash_of(what, strlen(what));
    bn_hash_to_text(&hash, digest);
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "bounce/%s/%u", digest, number);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool claimed = fd >= 0 && bind(fd, (struct sockaddr *)&name, sizeof name) == 0;
    if (fd >= 0 && !claimed) close(fd);
    return claimed;
}
