#include "services/indirect/push_relay.h"

#include <endian.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <nng/nng.h>
#include <nng/protocol/pipeline0/pull.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "shared/base/memory.h"

enum { DIAL_TIMEOUT_S = 2, FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 500 };

/* Each end opens with its protocol's number. Every message then follows its length. */
static const uint8_t AS_PUSH[] = {0, 'S', 'P', 0, 0, 0x50, 0, 0},
                     AS_PULL[] = {0, 'S', 'P', 0, 0, 0x51, 0, 0};

struct bn_push_relay {
    bn_socket_config config;
    nng_socket pulled;
    pthread_mutex_t lock; /* Keeps `fd` open for whoever hangs up. */
    int fd;               /* Or -1. */
};

static void set_timeouts(int fd, time_t seconds) {
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static bool send_all(int fd, const void *data, size_t size, int flags) {
    for (ssize_t sent = 0; size > 0; data = (const char *)data + sent, size -= (size_t)sent)
        if ((sent = TEMP_FAILURE_RETRY(send(fd, data, size, flags | MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

static int greet(const struct addrinfo *address) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return -1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    set_timeouts(fd, DIAL_TIMEOUT_S);
    uint8_t answer[sizeof AS_PULL];
    if (connect(fd, address->ai_addr, address->ai_addrlen) == 0 &&
        send_all(fd, AS_PUSH, sizeof AS_PUSH, 0) &&
        recv(fd, answer, sizeof answer, MSG_WAITALL) == sizeof answer &&
        memcmp(answer, AS_PULL, sizeof answer) == 0) {
        set_timeouts(fd, 0);
        return fd;
    }
    close(fd);
    return -1;
}

static int dial(const bn_socket_config *config) {
    g_autofree char *host = g_strstrip(g_strdelimit(g_strdup(config->address->host), "[]", ' '));
    g_autofree char *port = g_strdup_printf("%d", config->address->first_port + (int)config->port);
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    int fd = -1;
    for (const struct addrinfo *each = found; each && fd < 0; each = each->ai_next)
        fd = greet(each);
    freeaddrinfo(found);
    return fd;
}

/* PULL sends nothing, so a readable connection has ended. */
static void forward_until_lost(const bn_push_relay *relay, int fd) {
    struct pollfd waits[] = {{fd, POLLIN}, {bn_socket_fd(relay->pulled), POLLIN}};
    for (bool sound = true;
         sound && TEMP_FAILURE_RETRY(poll(waits, BN_COUNT(waits), -1)) > 0 && !waits[0].revents;) {
        nng_msg *message = NULL;
        if (nng_recvmsg(relay->pulled, &message, NNG_FLAG_NONBLOCK) != 0) continue;
        uint64_t length = htobe64(nng_msg_len(message));
        sound = send_all(fd, &length, sizeof length, nng_msg_len(message) ? MSG_MORE : 0) &&
                send_all(fd, nng_msg_body(message), nng_msg_len(message), 0);
        nng_msg_free(message);
    }
}

static void set_connection(bn_push_relay *relay, int fd) {
    pthread_mutex_lock(&relay->lock);
    if (relay->fd >= 0) close(relay->fd);
    relay->fd = fd;
    pthread_mutex_unlock(&relay->lock);
    relay->config.on_connection((nng_pipe){0},
                                fd >= 0 ? NNG_PIPE_EV_ADD_POST : NNG_PIPE_EV_REM_POST,
                                relay->config.context);
}

static void *keep_forwarding(void *context) {
    bn_push_relay *relay = context;
    for (int pause_ms = FIRST_PAUSE_MS;; poll(NULL, 0, pause_ms)) {
        int fd = dial(&relay->config);
        pause_ms = fd < 0 ? MIN(2 * pause_ms, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
        if (fd < 0) continue;
        set_connection(relay, fd);
        forward_until_lost(relay, fd);
        set_connection(relay, -1);
    }
    return NULL;
}

bn_push_relay *bn_push_relay_open(const bn_socket_config *config, nng_socket *out, bn_error *err) {
    bn_push_relay *relay = bn_alloc(1, sizeof *relay);
    *relay = (bn_push_relay){.config = *config, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
    g_autofree char *url = g_strdup_printf("inproc://%p", (void *)relay);
    int cause = nng_pull0_open(&relay->pulled);
    if (!cause) bn_socket_fd(relay->pulled); /* Before there is any traffic. */
    if (!cause) cause = nng_listen(relay->pulled, url, NULL, 0);
    if (!cause) cause = config->open(out);
    if (!cause) cause = nng_socket_set_int(*out, NNG_OPT_SENDBUF, config->queued_sends);
    if (!cause) cause = nng_dial(*out, url, NULL, 0);
    pthread_t thread;
    if (!cause && pthread_create(&thread, NULL, keep_forwarding, relay) != 0) cause = NNG_ENOMEM;
    if (cause) {
        bn_error_set(err, "open the socket for results: %s", nng_strerror(cause));
        free(relay);
        return NULL;
    }
    pthread_detach(thread);
    return relay;
}

void bn_push_relay_hang_up(bn_push_relay *relay) {
    pthread_mutex_lock(&relay->lock);
    if (relay->fd >= 0) shutdown(relay->fd, SHUT_RDWR);
    pthread_mutex_unlock(&relay->lock);
}
