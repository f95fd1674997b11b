/* nng hangs in closing only now and then, so a stand-in for nng_close hangs when it is told to. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/base/process.h"
#include "shared/wire/socket.h"
#include "tests/unit/check.h"

enum { SOUND = 1, STUCK, PATIENCE_MS = 20000 };

static sem_t hanging;

int nng_close(nng_socket socket) {
    if (socket.id == SOUND) return 0;
    sem_post(&hanging);
    for (;;) pause();
}

static void *close_stuck(void *unused) {
    bn_socket_close((nng_socket){STUCK});
    return NULL;
}

typedef struct {
    int status;
    char said[256];
} ending;

static ending run_service(void (*work)(void)) {
    int errors[2];
    assert_int_equal(pipe(errors), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(errors[1], STDERR_FILENO);
        sem_init(&hanging, 0, 0);
        bn_process_become_service();
        work();
        for (;;) pause();
    }
    close(errors[1]);
    bool ended = poll(&(struct pollfd){errors[0], POLLHUP}, 1, PATIENCE_MS) == 1;
    if (!ended) kill(child, SIGKILL);
    ending end = {0};
    waitpid(child, &end.status, 0);
    assert_true(read(errors[0], end.said, sizeof end.said - 1) >= 0);
    close(errors[0]);
    assert_true(WIFEXITED(end.status));
    end.status = WEXITSTATUS(end.status);
    return end;
}

static void hang(void) { close_stuck(NULL); }

static void test_a_service_that_hangs_fails_and_says_why(void **state) {
    ending end = run_service(hang);
    assert_int_equal(end.status, 1);
    assert_contains(end.said, "nng hangs");
}

static void hang_while_stopping(void) {
    kill(getpid(), SIGTERM);
    hang();
}

static void test_a_service_that_was_asked_to_stop_ends_quietly(void **state) {
    ending end = run_service(hang_while_stopping);
    assert_int_equal(end.status, 0);
    assert_string_equal(end.said, "");
}

static void hang_beside_a_sound_close(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, close_stuck, NULL);
    sem_wait(&hanging);
    bn_socket_close((nng_socket){SOUND});
}

static void test_one_threads_close_leaves_anothers_limit_standing(void **state) {
    assert_int_equal(run_service(hang_beside_a_sound_close).status, 1);
}

int main(void) {
    const struct CMUnitTest closing[] = {
        cmocka_unit_test(test_a_service_that_hangs_fails_and_says_why),
        cmocka_unit_test(test_a_service_that_was_asked_to_stop_ends_quietly),
        cmocka_unit_test(test_one_threads_close_leaves_anothers_limit_standing),
    };
    return cmocka_run_group_tests(closing, NULL, NULL);
}
