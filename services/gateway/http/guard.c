#include "services/gateway/http/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { MAX_LINGERING = 64, LINGER_S = 5, ROUND_MS = 1000, DISCARD_BYTES = 1 << 20 };

struct bn_client {
    bn_guard *guard;
    int fd;
    bool waits, lingers;
    double deadline_s;
    TAILQ_ENTRY(bn_client) queue;
};

struct bn_guard {
    uint32_t max_waiting;
    pthread_t thread;
    int wake_fd;

    pthread_mutex_t lock;
    bool stopping;
    TAILQ_HEAD(, bn_client) waiting; /* Longest-waiting first. */
    uint32_t waiting_count;
    struct {
        int fd;
        double until_s;
    } lingering[MAX_LINGERING];
    size_t lingering_count;
};

/* The static functions need the lock. */

static void end_wait(bn_client *client) {
    if (!client->waits) return;
    TAILQ_REMOVE(&client->guard->waiting, client, queue);
    client->guard->waiting_count--;
    client->waits = false;
}

static void cut_off(bn_client *client) {
    shutdown(client->fd, SHUT_RDWR); /* The server then sees its end, and closes it. */
    end_wait(client);
}

static void cut_off_overdue(bn_guard *guard) {
    double now_s = bn_now_s();
    for (bn_client *client = TAILQ_FIRST(&guard->waiting), *next; client; client = next) {
        next = TAILQ_NEXT(client, queue);
        if (now_s >= client->deadline_s) cut_off(client);
    }
}

static void drain_lingering(bn_guard *guard) {
    for (size_t i = guard->lingering_count; i-- > 0;) {
        int fd = guard->lingering[i].fd;
        ssize_t got = recv(fd, NULL, DISCARD_BYTES, MSG_DONTWAIT | MSG_TRUNC);
        bool open = got > 0 || (got < 0 && errno == EAGAIN);
        if (open && !guard->stopping && bn_now_s() < guard->lingering[i].until_s) continue;
        close(fd);
        guard->lingering[i] = guard->lingering[--guard->lingering_count];
    }
}

static void *patrol(void *context) {
    bn_guard *guard = context;
    for (bool stopping = false; !stopping;) {
        struct pollfd waits[1 + MAX_LINGERING] = {{.fd = guard->wake_fd, .events = POLLIN}};
        pthread_mutex_lock(&guard->lock);
        cut_off_overdue(guard);
        drain_lingering(guard);
        size_t count = guard->lingering_count;
        for (size_t i = 0; i < count; i++)
            waits[1 + i] = (struct pollfd){.fd = guard->lingering[i].fd, .events = POLLIN};
        stopping = guard->stopping;
        pthread_mutex_unlock(&guard->lock);
        if (!stopping) poll(waits, 1 + count, ROUND_MS);
        if (waits[0].revents) eventfd_read(guard->wake_fd, &(eventfd_t){0});
    }
    return NULL;
}

bn_guard *bn_guard_create(uint32_t max_waiting) {
    bn_guard *guard = bn_alloc(1, sizeof *guard);
    *guard = (bn_guard){.max_waiting = max_waiting,
                        .wake_fd = eventfd(0, EFD_CLOEXEC),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&guard->waiting);
    if (pthread_create(&guard->thread, NULL, patrol, guard) != 0) abort();
    return guard;
}

void bn_guard_destroy(bn_guard *guard) {
    if (!guard) return;
    pthread_mutex_lock(&guard->lock);
    guard->stopping = true;
    pthread_mutex_unlock(&guard->lock);
    eventfd_write(guard->wake_fd, 1);
    pthread_join(guard->thread, NULL);
    close(guard->wake_fd);
    free(guard);
}

bn_client *bn_guard_enter(bn_guard *guard, int fd, double limit_s) {
    bn_client *client = bn_alloc(1, sizeof *client);
    *client = (bn_client){.guard = guard, .fd = fd};
    bn_guard_wait(client, limit_s);
    return client;
}

void bn_guard_wait(bn_client *client, double limit_s) {
    bn_guard *guard = client->guard;
    pthread_mutex_lock(&guard->lock);
    end_wait(client);
    client->waits = true;
    client->deadline_s = bn_now_s() + limit_s;
    TAILQ_INSERT_TAIL(&guard->waiting, client, queue);
    if (++guard->waiting_count > guard->max_waiting) cut_off(TAILQ_FIRST(&guard->waiting));
    pthread_mutex_unlock(&guard->lock);
}

void bn_guard_trust(bn_client *client) {
    pthread_mutex_lock(&client->guard->lock);
    end_wait(client);
    pthread_mutex_unlock(&client->guard->lock);
}

void bn_guard_linger(bn_client *client) { client->lingers = true; }

void bn_guard_leave(bn_client *client) {
    bn_guard *guard = client->guard;
    pthread_mutex_lock(&guard->lock);
    end_wait(client);
    bool lingers = client->lingers && guard->lingering_count < MAX_LINGERING;
    int fd = lingers ? fcntl(client->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd >= 0) {
        guard->lingering[guard->lingering_count].fd = fd;
        guard->lingering[guard->lingering_count++].until_s = bn_now_s() + LINGER_S;
        eventfd_write(guard->wake_fd, 1);
    }
    pthread_mutex_unlock(&guard->lock);
    free(client);
}
