#include "services/cli/stats.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/clock.h"
#include "shared/base/file.h"
#include "shared/base/memory.h"

static const char *const FROM_STILL[] = {"width", "height", "spp", "load_s", "render_s"};

static double total_of(const json_t *processes, const char *key) {
    double total = 0;
    for (size_t i = 0; i < json_array_size(processes); i++)
        total += json_number_value(json_object_get(json_array_get(processes, i), key));
    return total;
}

static json_t *describe_processes(const json_t *still, const bn_supervisor *supervisor) {
    json_t *processes = json_deep_copy(json_object_get(still, "processes")), *process = NULL;
    size_t index = 0;
    json_array_foreach (processes, index, process) {
        const char *name = json_string_value(json_object_get(process, "name"));
        double cpu_s = name ? bn_supervisor_member_cpu_s(supervisor, name) : 0;
        json_object_set_new(process, "cpu_s", json_real(cpu_s));
        json_object_del(process, "paths_per_second"); /* Of the last moment only. */
    }
    return processes;
}

bool bn_stats_write(const char *path, const json_t *still, const bn_supervisor *supervisor,
                    bn_marks marks, bn_error *err) {
    json_auto_t *stats = json_object();
    json_t *processes = describe_processes(still, supervisor);
    for (size_t i = 0; i < BN_COUNT(FROM_STILL); i++)
        json_object_set(stats, FROM_STILL[i], json_object_get(still, FROM_STILL[i]));
    double render_cpu_s =
        bn_supervisor_cpu_s(supervisor) - marks.cpu_at_order_s - total_of(processes, "load_cpu_s");
    json_object_set_new(stats, "wall_s", json_real(bn_now_s() - marks.started_s));
    json_object_set_new(stats, "render_cpu_s", json_real(render_cpu_s));
    json_object_set_new(stats, "direct_paths",
                        json_integer((json_int_t)total_of(processes, "direct_paths")));
    json_object_set_new(stats, "indirect_paths",
                        json_integer((json_int_t)total_of(processes, "indirect_paths")));
    json_object_set_new(stats, "processes", processes);

    char *text = json_dumps(stats, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    char *file = bn_format("%s\n", text);
    bool ok = bn_file_replace(path, file, strlen(file), err);
    free(file);
    free(text);
    return ok;
}
