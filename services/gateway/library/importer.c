#include "services/gateway/library/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/base/process.h"

enum { READ_STEP = 1 << 14, MAX_REPORT_BYTES = 16 << 20 };

bool bn_is_interrupted(bn_interruption interruption, bn_error *err) {
    bool cancelled = bn_cancelled(interruption.cancel);
    if (!cancelled && poll(&(struct pollfd){interruption.stop_fd, POLLIN}, 1, 0) <= 0) return false;
    bn_error_raise(err, BN_ERR_UNAVAILABLE, "the import was %s",
                   cancelled ? "cancelled" : "interrupted, since Bounce is stopping");
    return true;
}

static bool read_output(int fd, bn_interruption interruption, bn_bytes *output, bn_error *err) {
    size_t capacity = 0;
    while (output->size < MAX_REPORT_BYTES) {
        if (bn_is_interrupted(interruption, err)) return false;
        if (poll(&(struct pollfd){fd, POLLIN}, 1, BN_INTERRUPTION_MS) <= 0) continue;
        output->data = bn_reserve(output->data, &capacity, output->size + READ_STEP, 1);
        ssize_t got = read(fd, output->data + output->size, READ_STEP);
        if (got <= 0) return got == 0 || bn_fail_system(err, "read the importer's report");
        output->size += (size_t)got;
    }
    return bn_refuse(err, BN_ERR_NOT_IMPORTED, "the importer's report is too long");
}

static json_t *read_report(bn_bytes output, int status, bn_error *err) {
    json_auto_t *report = bn_json_parse_object(output.data, output.size, err);
    if (report && WIFEXITED(status) && WEXITSTATUS(status) == 0) return json_incref(report);
    const char *cause = bn_json_string_at(report, "error");
    int number = (int)bn_json_number_at(report, "errno");
    bool disk_failed = number && bn_error_kind_of_errno(number) != BN_ERR_MISSING;
    if (cause)
        bn_error_raise(err, disk_failed ? bn_error_kind_of_errno(number) : BN_ERR_NOT_IMPORTED,
                       "%s", cause);
    else if (WIFSIGNALED(status))
        bn_error_raise(err, BN_ERR_NOT_IMPORTED,
                       "the importer was ended by a signal (%s): it may need more memory",
                       strsignal(WTERMSIG(status)));
    else
        bn_error_raise(err, BN_ERR_NOT_IMPORTED,
                       "the importer ended with status %d and no report: see the log",
                       WEXITSTATUS(status));
    return NULL;
}

static json_t *await_report(pid_t child, int output_fd, bn_interruption interruption,
                            bn_error *err) {
    bn_bytes output = {0};
    bool finished = read_output(output_fd, interruption, &output, err);
    if (!finished) kill(child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    json_t *report = finished ? read_report(output, status, err) : NULL;
    free(output.data);
    return report;
}

json_t *bn_importer_run(const char *const *argv, bn_interruption interruption, bn_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        bn_error_set_system(err, "start the importer");
        return NULL;
    }
    pid_t child = bn_process_start(argv, &(bn_inherited_fd){ends[1], STDOUT_FILENO}, 1, err);
    if (child < 0) err->kind = BN_ERR_UNAVAILABLE;
    close(ends[1]);
    json_t *report = child > 0 ? await_report(child, ends[0], interruption, err) : NULL;
    close(ends[0]);
    return report;
}
