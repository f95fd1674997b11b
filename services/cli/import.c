#include "services/cli/import.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shared/base/process.h"

json_t *bn_import_report(const char *scene, const char *bundle, bn_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        bn_error_set(err, "open a pipe to the importer: %s", strerror(errno));
        return NULL;
    }
    const char *plain[] = {"bounce-import", "--", scene, NULL};
    const char *bundling[] = {"bounce-import", "--bundle", bundle, "--", scene, NULL};
    pid_t pid = bn_process_start(bundle ? bundling : plain,
                                 &(bn_inherited_fd){ends[1], STDOUT_FILENO}, 1, err);
    close(ends[1]);
    json_auto_t *report = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    if (pid < 0) return NULL;
    waitpid(pid, NULL, 0);
    const char *cause = json_string_value(json_object_get(report, "error"));
    if (report && !cause) return json_incref(report);
    bn_error_set(err, "%s", cause ? cause : "the importer ended without a report");
    return NULL;
}
