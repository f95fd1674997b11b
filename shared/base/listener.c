#include "shared/base/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns -1 with errno set. */
static int listen_on(const struct addrinfo *address) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->ai_family ==
        AF_INET6) /* So that :: takes IPv4 too, whatever the system's habit. */
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool has_ipv6(void) {
    int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0) close(fd);
    return fd >= 0;
}

int bn_listener_open(const char *host, uint16_t port, bn_error *err) {
    if (strcmp(host, BN_EVERY_ADDRESS) == 0) host = has_ipv6() ? "::" : "0.0.0.0";
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found = NULL;
    int cause = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause) {
        bn_error_set(err, "listen on %s: %s", host, gai_strerror(cause));
        return -1;
    }
    int fd = listen_on(found);
    if (fd < 0 && errno == EADDRINUSE)
        bn_error_set(err, "port %u on %s is already in use: choose another with --port", port,
                     host);
    else if (fd < 0)
        bn_error_set(err, "listen on %s, port %u: %s", host, port, strerror(errno));
    freeaddrinfo(found);
    return fd;
}

bool bn_listener_endpoint(int fd, bn_endpoint *out, bn_error *err) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char service[8];
    if (getsockname(fd, (struct sockaddr *)&address, &size) != 0 ||
        getnameinfo((struct sockaddr *)&address, size, out->host, sizeof out->host, service,
                    sizeof service, NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return bn_fail(err, "descriptor %d is not a TCP socket", fd);
    out->port = (uint16_t)strtoul(service, NULL, 10);
    out->is_loopback = bn_host_is_loopback(out->host);
    return true;
}

bool bn_host_is_loopback(const char *host) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(host, "localhost") == 0;
}
