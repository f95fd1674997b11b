#include "services/gateway/measure/csv.h"

#include <glib.h>
#include <string.h>

#include "services/gateway/base/json.h"

static const char *const OF_POINT[] = {"lux", "error_lux", "daylight_factor", "sun_hours"};
static const char *const OF_PLANE[] = {"mean_lux", "min_lux", "max_lux", "uniformity"};

/* Spreadsheets run a cell that starts like a formula, even in quotes. Some split at semicolons. */
static void append_name(GString *csv, const char *name) {
    bool quoted = name[strcspn(name, ",;\"\t\r\n")] != 0;
    if (quoted) g_string_append_c(csv, '"');
    if (strchr("=+-@\t\r\n", name[strspn(name, " ")])) g_string_append_c(csv, '\'');
    for (; *name; name++) {
        if (*name == '"') g_string_append_c(csv, '"');
        g_string_append_c(csv, *name);
    }
    if (quoted) g_string_append_c(csv, '"');
}

/* Those of the keys that the object has; or, for the header, their names. */
static void append_cells(GString *csv, const json_t *object, const char *const keys[4],
                         bool header) {
    for (int i = 0; i < 4; i++) {
        if (!json_object_get(object, keys[i])) continue;
        if (header)
            g_string_append_printf(csv, ",%s", keys[i]);
        else
            g_string_append_printf(csv, ",%.9g", bn_json_number_at(object, keys[i]));
    }
}

static void append_values(GString *csv, const json_t *plane, const json_t *point, bool header) {
    append_cells(csv, point, OF_POINT, header);
    append_cells(csv, plane, OF_PLANE, header);
    g_string_append(csv, "\r\n");
}

bn_bytes bn_measurement_csv(const json_t *results) {
    GString *csv = g_string_new(NULL);
    const char *name = NULL;
    json_t *plane = NULL, *point = NULL;
    size_t index = 0;
    json_object_foreach (json_object_get(results, "planes"), name, plane) {
        json_array_foreach (json_object_get(plane, "points"), index, point) {
            if (csv->len == 0)
                append_values(g_string_append(csv, "plane,x,y,z"), plane, point, true);
            append_name(csv, name);
            for (size_t axis = 0; axis < 3; axis++)
                g_string_append_printf(
                    csv, ",%.15g",
                    json_number_value(json_array_get(json_object_get(point, "position"), axis)));
            append_values(csv, plane, point, false);
        }
    }
    /* Without this mark Excel takes the file for a Windows code page. */
    if (!g_str_is_ascii(csv->str)) g_string_prepend(csv, "\xEF\xBB\xBF");
    size_t size = csv->len;
    return (bn_bytes){(uint8_t *)g_string_free(csv, false), size};
}
