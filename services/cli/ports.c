#include "services/cli/ports.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "shared/scene/blob.h"
#include "shared/wire/address.h"
#include "shared/wire/secret.h"

/* Below the ports that the kernel hands to outgoing connections, and those of NodePorts. */
enum { FIRST_INNER_PORT = 20000, INNER_ROWS = 2000, TRIES = 200 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ip_address;

/* Returns the bound socket, or -1 with errno set. */
static int bind_to(const struct sockaddr *address, socklen_t size) {
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, address, size) == 0) return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bn_listener describe(int fd) {
    ip_address bound = {0};
    getsockname(fd, &bound.any, &(socklen_t){sizeof bound});
    if (bound.any.sa_family == AF_INET6)
        return (bn_listener){fd, ntohs(bound.v6.sin6_port),
                             IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr)};
    bool loopback = ntohl(bound.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return (bn_listener){fd, ntohs(bound.v4.sin_port), loopback};
}

bool bn_ports_listen(const char *host, uint16_t port, bn_listener *out, bn_error *err) {
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found = NULL;
    int unresolved =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (unresolved) return bn_fail(err, "--bind %s: %s", host, gai_strerror(unresolved));
    int fd = bind_to(found->ai_addr, found->ai_addrlen);
    bool listening = fd >= 0 && listen(fd, SOMAXCONN) == 0;
    int cause = errno;
    freeaddrinfo(found);
    if (listening) {
        *out = describe(fd);
        return true;
    }
    if (fd >= 0) close(fd);
    if (cause == EADDRINUSE)
        return bn_fail(err, "port %u on %s is already in use: choose another with --port", port,
                       host);
    return bn_fail(err, "listen on %s, port %u: %s", host, port, strerror(cause));
}

static bool row_is_free(uint16_t first) {
    for (int i = 0; i < BN_PORT_COUNT; i++) {
        ip_address address = {.v4 = {AF_INET, htons(first + i), {htonl(INADDR_LOOPBACK)}}};
        int fd = bind_to(&address.any, sizeof address.v4);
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
    return bind_to((struct sockaddr *)&name, sizeof name) >= 0;
}
