#include "services/cli/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/supervisor.pb-c.h"
#include "services/cli/child.h"
#include "services/cli/launch.h"
#include "services/cli/ports.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/process.h"
#include "shared/wire/secret.h"

enum { HOPELESS_DEATHS = 6, SECRET_BYTES = 16 };
enum { GATEWAY, DIRECT, FIRST_WORKER, MEMBERS = FIRST_WORKER + BN_MAX_WORKERS };

struct bn_supervisor {
    bn_launch launch;
    bn_supervisor_state state;
    int stop_fd, child_fd, requests_fd;
    bn_child members[MEMBERS];
};

typedef struct {
    char text[24];
} member_name;

static member_name name_of(int member) {
    member_name name;
    if (member >= FIRST_WORKER)
        snprintf(name.text, sizeof name.text, "worker-%d", member - FIRST_WORKER + 1);
    else
        snprintf(name.text, sizeof name.text, "%s", member == GATEWAY ? "gateway" : "direct");
    return name;
}

static int wanted_members(const bn_supervisor *supervisor) {
    return FIRST_WORKER + (int)supervisor->launch.config.workers;
}

static pid_t launch_member(const bn_supervisor *supervisor, int member, bn_error *err) {
    if (member == GATEWAY) return bn_launch_gateway(&supervisor->launch, err);
    if (member == DIRECT) return bn_launch_direct(&supervisor->launch, err);
    return bn_launch_worker(&supervisor->launch, name_of(member).text, err);
}

/* Returns `timeout_ms`, or less if a member is due sooner. */
static int start_those_due(bn_supervisor *supervisor, int timeout_ms) {
    uint64_t now_ms = bn_now_ms();
    for (int member = 0; member < wanted_members(supervisor); member++) {
        bn_child *child = &supervisor->members[member];
        if (child->pid) continue;
        if (child->due_ms > now_ms) {
            int wait_ms = (int)(child->due_ms - now_ms);
            if (wait_ms < timeout_ms) timeout_ms = wait_ms;
            continue;
        }
        bn_error err;
        pid_t pid = launch_member(supervisor, member, &err);
        child->started_ms = now_ms;
        if (pid > 0) {
            child->pid = pid;
            continue;
        }
        bn_log("%s", err.text);
        bn_child_ended(child, now_ms);
        if (supervisor->state == BN_SUPERVISOR_STARTING) supervisor->state = BN_SUPERVISOR_FAILED;
        return 0;
    }
    return timeout_ms;
}

static void note_death(bn_supervisor *supervisor, int member, int status) {
    bn_child *child = &supervisor->members[member];
    if (member >= wanted_members(supervisor)) {
        *child = (bn_child){0};
        return;
    }
    bn_child_ended(child, bn_now_ms());
    bool cannot_start = member == GATEWAY && supervisor->state == BN_SUPERVISOR_STARTING;
    bool still_lost = supervisor->launch.config.stills_only &&
                      (member < FIRST_WORKER || child->early_deaths >= HOPELESS_DEATHS);
    if (cannot_start || still_lost) supervisor->state = BN_SUPERVISOR_FAILED;
    if (cannot_start && WIFEXITED(status) && WEXITSTATUS(status) == BN_EXIT_FAILURE)
        return; /* It has said why. */
    char *fate = bn_child_fate(status);
    bn_log("the %s process %s%s", name_of(member).text, fate,
           supervisor->state == BN_SUPERVISOR_FAILED ? "" : "; starting it again");
    free(fate);
}

static void reap(bn_supervisor *supervisor) {
    struct signalfd_siginfo ignored;
    while (read(supervisor->child_fd, &ignored, sizeof ignored) > 0) continue;
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (int member = 0; member < MEMBERS; member++)
            if (supervisor->members[member].pid == pid) note_death(supervisor, member, status);
}

static void obey_gateway(bn_supervisor *supervisor) {
    uint8_t packet[64];
    ssize_t size = recv(supervisor->requests_fd, packet, sizeof packet, MSG_DONTWAIT);
    if (size <= 0) return;
    Bn__SupervisorRequest *request =
        bn_message_unpack(&bn__supervisor_request__descriptor, packet, (size_t)size);
    if (!request) return;
    if (request->request_case == BN__SUPERVISOR_REQUEST__REQUEST_READY) {
        if (supervisor->state == BN_SUPERVISOR_STARTING) supervisor->state = BN_SUPERVISOR_READY;
        supervisor->launch.config.scene =
            NULL; /* The next gateway shows what this one showed last. */
    }
    if (request->request_case == BN__SUPERVISOR_REQUEST__REQUEST_WORKERS &&
        request->workers <= BN_MAX_WORKERS) {
        supervisor->launch.config.workers = request->workers;
        for (int member = wanted_members(supervisor); member < MEMBERS; member++)
            bn_child_dismiss(&supervisor->members[member]);
    }
    bn_message_free(request);
}

const char *bn_supervisor_invent_secret(const char *variable) {
    uint8_t random[SECRET_BYTES];
    char word[2 * SECRET_BYTES + 1];
    bn_random_bytes(random, sizeof random);
    setenv(variable, sodium_bin2hex(word, sizeof word, random, sizeof random), 1);
    return getenv(variable);
}

static int watch_children(void) {
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would hide their deaths. */
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    sigprocmask(SIG_BLOCK, &deaths, NULL);
    return signalfd(-1, &deaths, SFD_CLOEXEC | SFD_NONBLOCK);
}

bn_supervisor *bn_supervisor_start(const bn_supervisor_config *config, bn_error *err) {
    uint16_t first_port = 0;
    if (!bn_ports_pick_inner(&first_port, err)) return NULL;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        bn_error_set(err, "open a socket to the gateway: %s", strerror(errno));
        return NULL;
    }
    if (!*bn_secret()) bn_supervisor_invent_secret(BN_SECRET_VARIABLE);
    if (!config->verbose) setenv("BOUNCE_LOG", "quiet", 0);

    bn_supervisor *supervisor = bn_alloc(1, sizeof *supervisor);
    supervisor->launch = (bn_launch){.config = *config, .supervisor_fd = ends[1]};
    snprintf(supervisor->launch.address, sizeof supervisor->launch.address, "127.0.0.1:%u",
             first_port);
    supervisor->requests_fd = ends[0];
    supervisor->stop_fd = bn_process_become_service();
    supervisor->child_fd = watch_children();
    return supervisor;
}

bn_supervisor_state bn_supervisor_tend(bn_supervisor *supervisor, int timeout_ms) {
    struct pollfd events[] = {{supervisor->requests_fd, POLLIN},
                              {supervisor->child_fd, POLLIN},
                              {supervisor->stop_fd, POLLIN}};
    for (int member = FIRST_WORKER; member < MEMBERS; member++)
        timeout_ms = bn_child_kill_if_overdue(&supervisor->members[member], timeout_ms);
    poll(events, BN_COUNT(events), start_those_due(supervisor, timeout_ms));
    if (events[0].revents) obey_gateway(supervisor);
    if (events[2].revents)
        supervisor->state = BN_SUPERVISOR_INTERRUPTED;
    else if (events[1].revents)
        reap(supervisor);
    return supervisor->state;
}

bn_supervisor_state bn_supervisor_await_ready(bn_supervisor *supervisor) {
    while (bn_supervisor_tend(supervisor, INT32_MAX) == BN_SUPERVISOR_STARTING) continue;
    return supervisor->state;
}

double bn_supervisor_cpu_s(const bn_supervisor *supervisor) {
    struct rusage dead;
    getrusage(RUSAGE_CHILDREN, &dead);
    double total = bn_cpu_s() + (double)(dead.ru_utime.tv_sec + dead.ru_stime.tv_sec) +
                   1e-6 * (double)(dead.ru_utime.tv_usec + dead.ru_stime.tv_usec);
    for (int member = 0; member < MEMBERS; member++)
        total += bn_child_cpu_s(&supervisor->members[member]);
    return total;
}

double bn_supervisor_member_cpu_s(const bn_supervisor *supervisor, const char *name) {
    for (int member = 0; member < wanted_members(supervisor); member++)
        if (strcmp(name_of(member).text, name) == 0)
            return bn_child_cpu_s(&supervisor->members[member]);
    return 0;
}

void bn_supervisor_stop(bn_supervisor *supervisor) {
    if (!supervisor) return;
    /* The direct process goes last, so that the others have no lost connection to report. */
    for (int member = 0; member < MEMBERS; member++)
        if (member != DIRECT) bn_child_dismiss(&supervisor->members[member]);
    for (int member = 0; member < MEMBERS; member++)
        if (member != DIRECT) bn_child_await(&supervisor->members[member]);
    bn_child_dismiss(&supervisor->members[DIRECT]);
    bn_child_await(&supervisor->members[DIRECT]);
    close(supervisor->launch.supervisor_fd);
    close(supervisor->requests_fd);
    close(supervisor->child_fd);
    close(supervisor->stop_fd);
    free(supervisor);
}
