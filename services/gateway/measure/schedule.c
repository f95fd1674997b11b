#include "services/gateway/measure/schedule.h"

#include <glib.h>
#include <string.h>

#include "services/gateway/base/json.h"
#include "services/gateway/edits/values.h"
#include "services/gateway/measure/results.h"

/* What its own dimmer and its group's leave of a lamp's output. */
static double dimming(const json_t *lighting, const json_t *lamp) {
    size_t index = 0;
    json_t *group = NULL;
    json_array_foreach (json_object_get(lighting, "groups"), index, group) {
        if (json_equal(json_object_get(group, "name"), json_object_get(lamp, "group")))
            return (double)bn_edit_dimming(lamp) * bn_edit_dimming(group);
    }
    return bn_edit_dimming(lamp);
}

/* All that two lamps must share to be one line of the schedule. */
static json_t *kind_of(const json_t *lighting, const json_t *lamp) {
    bool added = json_is_true(json_object_get(lamp, "added"));
    double gain = added ? 1 : bn_json_number_at(json_object_get(lighting, "gains"), "lamps");
    const json_t *fitting = json_object_get(lamp, "fitting");
    // clang-format off
    return json_pack("{sO sO sO? sO? sO? sO so so sO so}",
        "type", json_object_get(lamp, "type"),
        "profile", json_object_get(lamp, "profile"),
        "manufacturer", json_object_get(fitting, "manufacturer"),
        "luminaire", json_object_get(fitting, "luminaire"),
        "catalog", json_object_get(fitting, "catalog"),
        "group", json_object_get(lamp, "group"),
        "lumens", bn_results_number(gain * bn_json_number_at(lamp, "lumens")),
        "watts", bn_json_has_number(lamp, "watts") ? bn_results_number(bn_json_number_at(lamp, "watts")) : json_null(),
        "kelvin", json_object_get(lamp, "kelvin"),
        "dimming", bn_results_number(dimming(lighting, lamp)));
    // clang-format on
}

static json_t *list_fittings(const json_t *lighting) {
    json_auto_t *lines = json_object();
    json_t *fittings = json_array(), *lamp = NULL;
    size_t index = 0;
    json_array_foreach (json_object_get(lighting, "lamps"), index, lamp) {
        if (!bn_json_has_number(lamp, "lumens") || dimming(lighting, lamp) == 0) continue;
        json_auto_t *kind = kind_of(lighting, lamp);
        g_autofree char *key = json_dumps(kind, JSON_COMPACT);
        if (!json_object_get(lines, key)) {
            json_object_set_new(kind, "names", json_array());
            json_object_set(lines, key, kind);
            json_array_append(fittings, kind);
        }
        json_t *line = json_object_get(lines, key), *names = json_object_get(line, "names");
        json_array_append(names, json_object_get(lamp, "name"));
        json_object_set_new(line, "count", json_integer((json_int_t)json_array_size(names)));
    }
    return fittings;
}

static bool faces_up(const json_t *plane) {
    return bn_json_triple(json_object_get(plane, "normal")).y > 0.95f;
}

static double area_of(const json_t *plane) {
    return bn_json_number_at(plane, "width") * bn_json_number_at(plane, "depth");
}

/* Whether `inner` is a desk on the floor `outer`, and not on another storey or in another room. */
static bool lies_over(const json_t *inner, const json_t *outer) {
    const float storey_m = 2;
    Bn__Vec3 from = bn_json_point(json_object_get(outer, "center")),
             to = bn_json_point(json_object_get(inner, "center"));
    bn_vec3 offset = bn_vec3_between(&from, &to);
    return faces_up(outer) && fabsf(offset.y) < storey_m &&
           2 * fabsf(bn_dot(offset, bn_json_triple(json_object_get(outer, "along_width")))) <
               bn_json_number_at(outer, "width") &&
           2 * fabsf(bn_dot(offset, bn_json_triple(json_object_get(outer, "along_depth")))) <
               bn_json_number_at(outer, "depth");
}

static double covered_area(const json_t *planes) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(planes); i++) {
        const json_t *plane = json_array_get(planes, i);
        bool counts = faces_up(plane);
        for (size_t k = 0; counts && k < json_array_size(planes); k++) {
            const json_t *other = json_array_get(planes, k);
            bool larger =
                area_of(other) > area_of(plane) || (area_of(other) == area_of(plane) && k < i);
            counts = !(larger && lies_over(plane, other));
        }
        sum += counts ? area_of(plane) : 0;
    }
    return sum;
}

json_t *bn_schedule_make(const json_t *lighting, double area_m2) {
    json_t *fittings = list_fittings(lighting), *line = NULL;
    double watts = 0, unrated = 0,
           area = area_m2 > 0 ? area_m2 : covered_area(json_object_get(lighting, "planes"));
    size_t index = 0;
    json_array_foreach (fittings, index, line) {
        watts += bn_json_number_at(line, "count") * bn_json_number_at(line, "watts");
        unrated += bn_json_has_number(line, "watts") ? 0 : bn_json_number_at(line, "count");
    }
    // clang-format off
    return json_pack("{so so si so? so?}",
        "fittings", fittings,
        "watts", bn_results_number(watts),
        "lamps_without_watts", (int)unrated,
        "area_m2", area > 0 ? bn_results_number(area) : NULL,
        "watts_per_m2", area > 0 && watts > 0 ? bn_results_number(watts / area) : NULL);
    // clang-format on
}
