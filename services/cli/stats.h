/* stats.h: the file that `bounce render --stats` writes (docs/cli.md). */
#pragma once

#include <jansson.h>

#include "services/cli/supervisor.h"

typedef struct {
    double started_s;      /* bn_now_s when the command began. */
    double cpu_at_order_s; /* bn_supervisor_cpu_s when the still was ordered. */
} bn_marks;

/* `still` is the finished one, whose picture has been fetched. */
bool bn_stats_write(const char *path, const json_t *still, const bn_supervisor *supervisor,
                    bn_marks marks, bn_error *err);
