#include "services/cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

bool bn_output_check(const char *path, bn_error *err) {
    if (!path) return true;
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return bn_fail(err, "write %s: it is %s", path,
                       S_ISDIR(found.st_mode) ? "a folder" : "no plain file");
    char *copy = bn_strdup(path);
    bool ok = access(dirname(copy), W_OK | X_OK) == 0;
    if (!ok) bn_error_set(err, "write %s: %s", path, strerror(errno));
    free(copy);
    return ok;
}
