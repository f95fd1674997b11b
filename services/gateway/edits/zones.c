#include "services/gateway/edits/zones.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "services/gateway/edits/values.h"

static const double DEGREE = M_PI / 180;

static char *path_of(const char *file) {
    return g_build_filename(g_getenv("TZDIR") ?: "/usr/share/zoneinfo", file, NULL);
}

/* The rows of a table, each as its cells. Empty if the file is missing. */
static GPtrArray *read_table(const char *file, guint columns) {
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *path = path_of(file), *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        if (**line != '#' && g_strv_length(cells) >= columns)
            g_ptr_array_add(rows, g_steal_pointer(&cells));
    }
    return rows;
}

/* ISO 6709: a sign, the degrees in so many digits, the minutes, and perhaps the seconds. */
static double read_angle(const char **text, int degree_digits) {
    const char *start = *text;
    double packed = fabs(g_ascii_strtod(start, (char **)text));
    if (*text - start < degree_digits + 5) packed *= 100;
    double degrees =
        floor(packed / 1e4) + fmod(floor(packed / 100), 100) / 60 + fmod(packed, 100) / 3600;
    return round(degrees * (*start == '-' ? -100 : 100)) / 100;
}

static json_t *read_cities(void) {
    g_autoptr(GPtrArray) countries = read_table("iso3166.tab", 2);
    g_autoptr(GHashTable) country_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < countries->len; i++) {
        char **cells = countries->pdata[i];
        g_hash_table_insert(country_names, cells[0], cells[1]);
    }
    g_autoptr(GPtrArray) zones = read_table("zone.tab", 3);
    json_t *cities = json_array();
    for (guint i = 0; i < zones->len; i++) {
        char **cells = zones->pdata[i];
        const char *coordinates = cells[1];
        double latitude = read_angle(&coordinates, 2), longitude = read_angle(&coordinates, 3);
        g_autofree char *name = g_strdelimit(g_path_get_basename(cells[2]), "_", ' ');
        json_array_append_new(cities, json_pack("{ss ss? ss sf sf}", "name", name, "country",
                                                g_hash_table_lookup(country_names, cells[0]),
                                                "zone", cells[2], "latitude_deg", latitude,
                                                "longitude_deg", longitude));
    }
    return cities;
}

const json_t *bn_zone_cities(void) {
    static json_t *cities;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!cities) cities = read_cities();
    pthread_mutex_unlock(&lock);
    return cities;
}

const char *bn_zone_nearest(double latitude_deg, double longitude_deg) {
    const char *nearest = NULL;
    double best = -2;
    size_t index = 0;
    json_t *city = NULL;
    json_array_foreach (bn_zone_cities(), index, city) {
        double here = latitude_deg * DEGREE,
               there = bn_edit_number(city, "latitude_deg", 0) * DEGREE;
        double apart = (bn_edit_number(city, "longitude_deg", 0) - longitude_deg) * DEGREE;
        double cosine = sin(here) * sin(there) + cos(here) * cos(there) * cos(apart);
        if (cosine <= best) continue;
        best = cosine;
        nearest = bn_edit_text(city, "zone", NULL);
    }
    return nearest;
}

/* GLib would also take a path, a rule or an offset for a zone's name. */
static GTimeZone *open_zone(const char *zone) {
    static const char LETTERS[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/_+-";
    if (!g_ascii_isupper(*zone) || zone[strspn(zone, LETTERS)]) return NULL;
    g_autofree char *path = path_of(zone);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_time_zone_new_identifier(zone) : NULL;
}

bool bn_zone_exists(const char *zone) {
    g_autoptr(GTimeZone) opened = open_zone(zone);
    return opened != NULL;
}

double bn_zone_offset_h(const char *zone, double local_days) {
    g_autoptr(GTimeZone) opened = open_zone(zone);
    if (!opened) return 0;
    gint64 local_s = llround(local_days * 86400);
    int interval = g_time_zone_adjust_time(opened, G_TIME_TYPE_STANDARD, &local_s);
    return g_time_zone_get_offset(opened, interval) / 3600.0;
}
