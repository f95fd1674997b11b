#include "services/gateway/base/threads.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/locked.h"
#include "shared/base/memory.h"

typedef struct {
    bn_threads *threads;
    void (*run)(void *context);
    void *context;
} task;

static void *run_task(void *argument) {
    task self = *(task *)argument;
    free(argument);
    self.run(self.context);
    BN_LOCKED(&self.threads->lock);
    self.threads->running--;
    pthread_cond_broadcast(&self.threads->ended);
    return NULL;
}

bool bn_threads_start(bn_threads *threads, void (*run)(void *context), void *context,
                      bn_error *err) {
    task *self = bn_alloc(1, sizeof *self);
    *self = (task){threads, run, context};
    BN_LOCKED(&threads->lock);
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run_task, self);
    if (cause) {
        free(self);
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "start a thread: %s", strerror(cause));
    }
    pthread_detach(thread);
    threads->running++;
    return true;
}

void bn_threads_wait(bn_threads *threads) {
    BN_LOCKED(&threads->lock);
    while (threads->running) pthread_cond_wait(&threads->ended, &threads->lock);
}
