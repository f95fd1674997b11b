#include "services/gateway/library/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/base/memory.h"
#include "shared/base/process.h"

enum { READ_STEP = 1 << 14, MAX_REPORT_BYTES = 16 << 20 };

static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

/* False if it gave up before the end. */
static bool read_output(int fd, int stop_fd, bn_bytes *output) {
    size_t capacity = 0;
    while (output->size < MAX_REPORT_BYTES) {
        output->data = bn_reserve(output->data, &capacity, output->size + READ_STEP, 1);
        struct pollfd waits[] = {{.fd = fd, .events = POLLIN}, {.fd = stop_fd, .events = POLLIN}};
        if (TEMP_FAILURE_RETRY(poll(waits, 2, -1)) < 0 || waits[1].revents) return false;
        ssize_t got = read(fd, output->data + output->size, READ_STEP);
        if (got <= 0) return got == 0;
        output->size += (size_t)got;
    }
    return false;
}

static pid_t start(const json_t *arguments, int output_fd, bn_error *err) {
    size_t count = json_array_size(arguments);
    const char **argv = bn_alloc(count + 2, sizeof *argv);
    argv[0] = "bounce-import";
    for (size_t i = 0; i < count; i++)
        argv[i + 1] = json_string_value(json_array_get(arguments, i));
    pid_t child = bn_process_start(argv, &(bn_inherited_fd){output_fd, STDOUT_FILENO}, 1, err);
    free(argv);
    return child;
}

static bool blames_the_disk(const char *cause) {
    return strstr(cause, strerror(ENOSPC)) || strstr(cause, strerror(EROFS)) ||
           strstr(cause, strerror(EDQUOT));
}

static json_t *read_report(bn_bytes output, int status, bn_error *err) {
    json_t *report = bn_json_parse_object(output.data, output.size, err);
    if (report && WIFEXITED(status) && WEXITSTATUS(status) == 0) return report;
    const char *cause = bn_json_string_at(report, "error");
    if (cause)
        bn_error_raise(err, blames_the_disk(cause) ? BN_ERR_NOT_STORED : BN_ERR_NOT_IMPORTED, "%s",
                       cause);
    else if (WIFSIGNALED(status))
        bn_error_raise(err, BN_ERR_NOT_IMPORTED,
                       "the importer was ended by a signal (%s): it may need more memory",
                       strsignal(WTERMSIG(status)));
    else
        bn_error_raise(err, BN_ERR_NOT_IMPORTED,
                       "the importer ended with status %d and no report: see the log",
                       WEXITSTATUS(status));
    json_decref(report);
    return NULL;
}

static json_t *await_report(pid_t child, int output_fd, int stop_fd, bn_error *err) {
    bn_bytes output = {0};
    bool finished = read_output(output_fd, stop_fd, &output);
    if (!finished) kill(child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    json_t *report = finished ? read_report(output, status, err) : NULL;
    if (!finished) bn_error_raise(err, BN_ERR_UNAVAILABLE, "the import was interrupted");
    free(output.data);
    return report;
}

json_t *bn_importer_run(const json_t *arguments, int stop_fd, bn_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        bn_error_raise(err, BN_ERR_UNAVAILABLE, "start the importer: %s", strerror(errno));
        return NULL;
    }
    pthread_mutex_lock(&one_at_a_time);
    pid_t child = start(arguments, ends[1], err);
    if (child < 0) err->kind = BN_ERR_UNAVAILABLE;
    close(ends[1]);
    json_t *report = child > 0 ? await_report(child, ends[0], stop_fd, err) : NULL;
    pthread_mutex_unlock(&one_at_a_time);
    close(ends[0]);
    return report;
}
