#include "shared/base/runner.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "shared/base/error.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { PATIENCE_NS = 500000000, SECOND_NS = 1000000000 };

struct bn_runner {
    const char *name;
    uint32_t threads;
    bn_runner_manner manner;
    int wake_fd;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t submitted;
    bool stopping;
    /* One list: those that have run, and from `current` on, those that have not. */
    bn_async_call *first, *current, **end;
};

static void *serve(void *argument) {
    bn_runner *runner = argument;
    /* The pool's threads inherit both. */
    pthread_setname_np(pthread_self(), runner->name);
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + (int)runner->manner);
    bn_pool *pool = bn_pool_create(runner->threads);
    pthread_mutex_lock(&runner->lock);
    while (runner->current || !runner->stopping) {
        bn_async_call *async = runner->current;
        if (!async) {
            pthread_cond_wait(&runner->submitted, &runner->lock);
            continue;
        }
        pthread_mutex_unlock(&runner->lock);
        if (!atomic_load(&async->cancel)) async->run(async, pool);
        pthread_mutex_lock(&runner->lock);
        runner->current = async->next;
        eventfd_write(runner->wake_fd, 1);
    }
    pthread_mutex_unlock(&runner->lock);
    bn_pool_destroy(pool);
    return NULL;
}

bn_runner *bn_runner_create(const char *name, uint32_t threads, bn_runner_manner manner,
                            int wake_fd) {
    bn_runner *runner = bn_alloc(1, sizeof *runner);
    *runner = (bn_runner){.name = name, .threads = threads, .manner = manner, .wake_fd = wake_fd};
    runner->end = &runner->first;
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->submitted, NULL);
    int cause = pthread_create(&runner->thread, NULL, serve, runner);
    if (cause) {
        bn_log("start a thread: %s; raise the limit on processes", strerror(cause));
        _exit(BN_EXIT_FAILURE);
    }
    return runner;
}

void bn_runner_submit(bn_runner *runner, bn_async_call *async) {
    async->next = NULL;
    pthread_mutex_lock(&runner->lock);
    *runner->end = async;
    runner->end = &async->next;
    if (!runner->current) runner->current = async;
    pthread_cond_signal(&runner->submitted);
    pthread_mutex_unlock(&runner->lock);
}

static bn_async_call *take_done(bn_runner *runner) {
    pthread_mutex_lock(&runner->lock);
    bn_async_call *async = runner->first == runner->current ? NULL : runner->first;
    if (async) runner->first = async->next;
    if (!runner->first) runner->end = &runner->first;
    pthread_mutex_unlock(&runner->lock);
    return async;
}

void bn_runner_collect(bn_runner *runner) {
    for (bn_async_call *async; (async = take_done(runner));) async->finish(async);
}

void bn_runner_cancel(bn_runner *runner) {
    pthread_mutex_lock(&runner->lock);
    for (bn_async_call *async = runner->current; async; async = async->next)
        atomic_store(&async->cancel, true);
    pthread_mutex_unlock(&runner->lock);
}

void bn_runner_destroy(bn_runner *runner) {
    bn_runner_cancel(runner);
    pthread_mutex_lock(&runner->lock);
    runner->stopping = true;
    pthread_cond_signal(&runner->submitted);
    pthread_mutex_unlock(&runner->lock);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % SECOND_NS;
    if (pthread_timedjoin_np(runner->thread, NULL, &deadline) != 0) _exit(0);

    bn_runner_collect(runner);
    pthread_cond_destroy(&runner->submitted);
    pthread_mutex_destroy(&runner->lock);
    free(runner);
}
