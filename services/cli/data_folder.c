#include "services/cli/data_folder.h"

#include <stdlib.h>

#include "shared/base/flags.h"
#include "shared/base/memory.h"

char *bn_default_data_folder(void) {
    const char *data_home = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data_home && *data_home) return bn_format("%s/bounce", data_home);
    if (!home) bn_usage_error("HOME is not set: name a data folder with --data");
    return bn_format("%s/.local/share/bounce", home);
}
