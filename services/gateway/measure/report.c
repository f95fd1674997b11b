#include "services/gateway/measure/report.h"

#include <string.h>

#include "services/gateway/base/json.h"
#include "services/gateway/edits/values.h"
#include "services/gateway/measure/grid_chart.h"
#include "services/gateway/measure/html.h"
#include "services/gateway/measure/results.h"

enum { MOST_NAMES = 4 };

static const char STYLE[] =
    "@page{margin:16mm}"
    "body{max-width:700px;margin:24px auto;padding:0 10px;color:#1c1c1e;background:#fff;"
    "font:13px/1.45 system-ui,sans-serif;font-variant-numeric:tabular-nums;"
    "print-color-adjust:exact;-webkit-print-color-adjust:exact}"
    "@media print{body{margin:0 auto}}"
    "h1{margin:0;font-size:24px}h2{margin:26px 0 6px;font-size:16px;break-after:avoid}"
    "h1,h2,td:first-child{overflow-wrap:anywhere}p{margin:4px 0 10px}"
    ".muted,figcaption,th,.ticks{color:#606068}figcaption,.ticks,th,small{font-size:11px}"
    "figure{margin:12px 0;break-inside:avoid}tr,.together{break-inside:avoid}"
    "table{width:100%;margin:6px 0;border-collapse:collapse}"
    "th,td{padding:5px 6px;border-bottom:1px solid #d8d8dc;text-align:right;vertical-align:top}"
    "th{font-weight:500}th:first-child,td:first-child{padding-left:0;text-align:left}"
    "td+td{white-space:nowrap}tfoot td{border:0;font-weight:600}small{display:block;color:#606068}"
    ".met{color:#14753c;font-weight:600}.missed{color:#b3261e;font-weight:600}"
    ".picture{position:relative}.picture img{display:block;width:100%}"
    ".picture svg{position:absolute;inset:0;width:100%;height:100%}"
    ".picture polygon{fill:#fff2;stroke:#fff;stroke-width:1.5;stroke-dasharray:5 3}"
    "svg text{font-size:11px;text-anchor:middle;dominant-baseline:central}"
    ".picture "
    "text{fill:#fff;stroke:#000a;stroke-width:3;paint-order:stroke;font-size:14px;font-weight:600}"
    ".grid{display:block;max-width:100%}.under{text-decoration:underline}"
    ".legend{max-width:320px;margin:8px 0 2px}.ramp{position:relative;height:10px}"
    ".ramp i{position:absolute;top:-3px;bottom:-3px;width:2px;background:#fff;outline:1px solid "
    "#000}"
    ".ticks{display:flex;justify-content:space-between}";

static bn_figure figure_at(const json_t *object, const char *key) {
    return bn_json_has_number(object, key) ? bn_figure_of(bn_json_number_at(object, key))
                                           : (bn_figure){"–"};
}

static void write_daylight(GString *page, const json_t *sky) {
    const char *kind = bn_json_string_at(sky, "kind");
    const json_t *place = json_object_get(sky, "place"), *clock = json_object_get(sky, "clock");
    bool overcast = strcmp(kind, "overcast") == 0;
    if (strcmp(kind, "none") == 0) {
        bn_html(page, "No daylight.");
    } else if (!overcast && strcmp(kind, "sky") != 0) {
        bn_html(page, "Daylight from %s",
                strcmp(kind, "map") == 0 ? bn_json_string_at(sky, "map") ?: "the scene's map"
                                         : "a studio dome");
        if (bn_json_has_number(sky, "lux"))
            bn_html(page, ", at %s lux on open ground", figure_at(sky, "lux").text);
        bn_html(page, ".");
    } else {
        bn_html(page, "%s, with the sun at %.0f°", overcast ? "CIE overcast sky" : "Sun and sky",
                bn_json_number_at(json_object_get(sky, "sun"), "elevation_deg"));
        if (!overcast && bn_json_number_at(sky, "cloud") > 0)
            bn_html(page, " and %.0f%% cloud", 100 * bn_json_number_at(sky, "cloud"));
        if (json_is_object(place))
            bn_html(page, ": %s, %s (UTC%+g), at latitude %g° and longitude %g°",
                    bn_json_string_at(place, "date"), bn_json_string_at(place, "time"),
                    bn_json_number_at(clock, "utc_offset_h"),
                    bn_json_number_at(place, "latitude_deg"),
                    bn_json_number_at(place, "longitude_deg"));
        bn_html(page, ".");
    }
}

static void outline_plane(GString *page, const char *name, const json_t *plane,
                          const bn_report_pictures *pictures) {
    Bn__Vec3 center = bn_json_point(json_object_get(plane, "center"));
    bn_vec3 middle = bn_vec3_between(&pictures->origin, &center);
    bn_vec3 across = bn_scale(bn_json_triple(json_object_get(plane, "along_width")),
                              (float)bn_json_number_at(plane, "width") / 2);
    bn_vec3 down = bn_scale(bn_json_triple(json_object_get(plane, "along_depth")),
                            (float)bn_json_number_at(plane, "depth") / 2);
    bn_vec2 at, corners[4];
    bool whole = !pictures->camera.panorama;
    for (int i = 0; i < 4; i++) {
        bn_vec3 corner = bn_add_scaled(bn_add_scaled(middle, across, i == 1 || i == 2 ? 1 : -1),
                                       down, i < 2 ? -1 : 1);
        whole &= bn_camera_project(&pictures->camera, corner, &corners[i]);
    }
    if (whole)
        bn_html(page, "<polygon points=\"%.0f,%.0f %.0f,%.0f %.0f,%.0f %.0f,%.0f\"/>", corners[0].x,
                corners[0].y, corners[1].x, corners[1].y, corners[2].x, corners[2].y, corners[3].x,
                corners[3].y);
    if (bn_camera_project(&pictures->camera, middle, &at))
        bn_html(page, "<text x=\"%.0f\" y=\"%.0f\">%s</text>", at.x, at.y, name);
}

/* With an outline of each of the planes, which may be NULL. */
static void write_picture(GString *page, bn_bytes jpeg, const char *caption, const json_t *planes,
                          const bn_report_pictures *pictures) {
    g_autofree char *encoded = g_base64_encode(jpeg.data, jpeg.size);
    bn_html(page,
            "<figure><div class=\"picture\"><img alt=\"%s\" src=\"data:image/jpeg;base64,%s\"><svg "
            "viewBox=\"0 0 %u %u\">",
            caption, encoded, pictures->camera.width, pictures->camera.height);
    const char *name = NULL;
    json_t *plane = NULL;
    json_object_foreach ((json_t *)planes, name, plane) outline_plane(page, name, plane, pictures);
    bn_html(page, "</svg></div><figcaption>%s</figcaption></figure>\n", caption);
}

static void write_target(GString *page, const json_t *plane) {
    double lux = bn_json_number_at(plane, "target_lux"),
           uniformity = bn_json_number_at(plane, "target_uniformity");
    bool met = json_is_true(json_object_get(plane, "meets_target"));
    if (lux == 0 && uniformity == 0) {
        bn_html(page, "<td>–</td><td></td>");
        return;
    }
    bn_html(page, "<td>");
    if (lux > 0) bn_html(page, "%g lux%s", lux, uniformity > 0 ? ", " : "");
    if (uniformity > 0) bn_html(page, "%.2f", uniformity);
    bn_html(page, "</td><td class=\"%s\">%s</td>", met ? "met" : "missed", met ? "Met" : "Not met");
}

static void write_summary(GString *page, const json_t *planes) {
    bn_html(page,
            "<h2>Results</h2><table><thead><tr><th>Surface</th><th>Mean, lux</th><th>Minimum</th>"
            "<th>Maximum</th><th>Uniformity</th><th>Target</th><th></th></tr></thead>");
    const char *name = NULL;
    json_t *plane = NULL;
    json_object_foreach ((json_t *)planes, name, plane) {
        bn_html(page, "<tr><td>%s</td><td>%s ± %s</td><td>%s</td><td>%s</td><td>%.2f</td>", name,
                figure_at(plane, "mean_lux").text, figure_at(plane, "mean_error_lux").text,
                figure_at(plane, "min_lux").text, figure_at(plane, "max_lux").text,
                bn_json_number_at(plane, "uniformity"));
        write_target(page, plane);
        bn_html(page, "</tr>\n");
    }
    bn_html(page, "</table>");
}

static void write_fitting(GString *page, const json_t *line) {
    const char *maker = bn_json_string_at(line, "manufacturer"),
               *catalog = bn_json_string_at(line, "catalog");
    const char *title = bn_json_string_at(line, "luminaire") ?: bn_json_string_at(line, "profile");
    const char *type = bn_json_string_at(line, "type");
    if (title)
        bn_html(page, "<tr><td>%s%s%s%s%s", maker ?: "", maker ? ": " : "", title,
                catalog ? ", " : "", catalog ?: "");
    else
        bn_html(page, "<tr><td>%c%s light", g_ascii_toupper(*type), type + 1);
    const json_t *names = json_object_get(line, "names");
    bn_html(page, "<small>");
    for (size_t i = 0; i < MIN(json_array_size(names), MOST_NAMES); i++)
        bn_html(page, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
    double count = bn_json_number_at(line, "count");
    bn_html(page,
            "%s</small></td><td>%.0f</td><td>%s</td><td>%s</td><td>%.0f%%</td><td>%s</td><td>%s</"
            "td></tr>\n",
            count > MOST_NAMES ? " and others" : "", count, figure_at(line, "lumens").text,
            figure_at(line, "kelvin").text, 100 * bn_json_number_at(line, "dimming"),
            figure_at(line, "watts").text,
            bn_json_has_number(line, "watts")
                ? bn_figure_of(count * bn_json_number_at(line, "watts")).text
                : "–");
}

static void write_schedule(GString *page, const json_t *results) {
    const json_t *fittings = json_object_get(results, "fittings");
    bn_html(page, "<h2>Schedule of fittings</h2>");
    if (json_array_size(fittings) == 0) {
        bn_html(page, "<p>No lamp is switched on.</p>");
        return;
    }
    bn_html(page, "<table><thead><tr><th>Fitting</th><th>Count</th><th>Lumens</th><th>Kelvin</th>"
                  "<th>Dimmed to</th><th>Watts</th><th>In all, W</th></tr></thead>");
    for (size_t i = 0; i < json_array_size(fittings); i++)
        write_fitting(page, json_array_get(fittings, i));
    bn_html(page, "</table><p><b>%s W</b> installed", figure_at(results, "watts").text);
    if (bn_json_has_number(results, "watts_per_m2"))
        bn_html(page, " over %s m²: <b>%s W/m²</b>", figure_at(results, "area_m2").text,
                figure_at(results, "watts_per_m2").text);
    double unrated = bn_json_number_at(results, "lamps_without_watts");
    if (unrated > 0) bn_html(page, ", not counting %.0f with no stated power", unrated);
    bn_html(page, ".</p>");
}

static void write_plane(GString *page, const char *name, const json_t *plane,
                        const char *sun_date) {
    bn_vec3 center = bn_json_triple(json_object_get(plane, "center"));
    bn_html(page,
            "<div class=\"together\"><h2>%s</h2><p class=\"muted\">%g × %g m, %.0f × %.0f points, "
            "around %.2f, %.2f, %.2f.",
            name, bn_json_number_at(plane, "width"), bn_json_number_at(plane, "depth"),
            bn_json_number_at(plane, "columns"), bn_json_number_at(plane, "rows"), center.x,
            center.y, center.z);
    bool level = bn_json_triple(json_object_get(plane, "normal")).y > 0.999f;
    bn_html(page, " Seen from %s%s.", level ? "above" : "its front",
            level && bn_json_number_at(plane, "rotation_deg") == 0 ? ", with +X to the right" : "");
    if (bn_json_number_at(plane, "dark_points") > 0)
        bn_html(page, " Points that get no light, as inside furniture: %.0f.",
                bn_json_number_at(plane, "dark_points"));
    if (!json_is_true(json_object_get(plane, "converged")))
        bn_html(page, " Its error is above the aim: light finds it too rarely.");
    bn_html(page, "</p>");
    bn_grid_chart(page, plane, BN_LUX);
    bn_html(page, "</div>");
    for (bn_quantity_kind kind = BN_DAYLIGHT_FACTOR; kind < BN_QUANTITY_COUNT; kind++) {
        const json_t *spread = json_object_get(plane, bn_quantity_keys[kind]);
        if (!spread) continue;
        bool sun = kind == BN_SUN_HOURS;
        bn_html(page, "<div class=\"together\"><p>%s: %s%s, mean <b>%s%s</b>, from %s to %s.</p>",
                name, sun ? "direct sun on " : "daylight factor", sun ? sun_date : "",
                figure_at(spread, "mean").text, sun ? " h" : "%", figure_at(spread, "min").text,
                figure_at(spread, "max").text);
        bn_grid_chart(page, plane, kind);
        bn_html(page, "</div>");
    }
}

static void write_head(GString *page, const json_t *results) {
    const char *scene = bn_json_string_at(results, "scene");
    bn_html(page,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
            "data:; style-src 'unsafe-inline'\">"
            "<title>Lighting report: %s</title>",
            scene);
    g_string_append_printf(page, "<style>%s</style></head><body>\n", STYLE);
    bn_html(page, "<h1>Lighting report</h1><p class=\"muted\">%s, option %s. Calculated on %.10s. ",
            scene, bn_json_string_at(results, "option"), bn_json_string_at(results, "created"));
    write_daylight(page, json_object_get(results, "environment"));
    bn_html(page, "</p>\n");
}

bn_bytes bn_measurement_report(const json_t *results, const bn_report_pictures *pictures) {
    GString *page = g_string_new(NULL);
    json_t *planes = json_object_get(results, "planes"), *plane = NULL;
    write_head(page, results);
    write_picture(page, pictures->beauty, "The scene, with the measured surfaces.", planes,
                  pictures);
    write_summary(page, planes);
    write_schedule(page, results);
    write_picture(page, pictures->false_color,
                  "Illuminance on every surface. The grids are more exact.", NULL, pictures);
    const char *name = NULL;
    json_object_foreach (planes, name, plane)
        write_plane(page, name, plane, bn_json_string_at(results, "sun_date"));
    bn_html(page,
            "<div class=\"together\"><h2>Method</h2><p class=\"muted\">Path-traced by Bounce, with "
            "up to %.0f bounces. "
            "Each point is in the middle of its cell. The figure after ± is the standard error of "
            "the mean, and "
            "uniformity is the minimum over the mean. These are initial values, with no "
            "maintenance factor, for "
            "the reflectances of the model as it is.</p></div></body></html>\n",
            bn_json_number_at(results, "bounces"));
    size_t size = page->len;
    return (bn_bytes){(uint8_t *)g_string_free(page, false), size};
}
