#include "services/gateway/measure/results.h"

#include <glib.h>
#include <math.h>

#include "services/gateway/base/json.h"
#include "services/gateway/edits/planes.h"
#include "shared/base/message.h"

const char *const bn_quantity_keys[BN_QUANTITY_COUNT] = {"lux", "daylight_factor", "sun_hours"};

static json_t *rounded(const char *format, double value) {
    char text[64];
    return json_real(g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL) + 0.0);
}

json_t *bn_results_number(double value) { return rounded("%.6g", value); }

json_t *bn_results_plane(const json_t *described, const json_t *edit) {
    json_t *plane = json_copy((json_t *)described), *points = json_array();
    json_object_del(plane, "name");
    Bn__Grid *grid = bn_plane_grid(edit);
    Bn__Sampling sampling = BN__SAMPLING__INIT;
    sampling.grids = &grid;
    sampling.n_grids = 1;
    bn_sensor sensor;
    for (uint32_t i = 0; bn_sensor_at(&sampling, i, &sensor); i++)
        json_array_append_new(points,
                              json_pack("{s[ooo]}", "position", rounded("%.6f", sensor.position.x),
                                        rounded("%.6f", sensor.position.y),
                                        rounded("%.6f", sensor.position.z)));
    json_object_set_new(plane, "points", points);
    bn_message_free(grid);
    return plane;
}

static json_t *illuminance_summary(const json_t *plane, const bn_readings *readings,
                                   double target_error) {
    double mean = readings->mean.value, uniformity = mean > 0 ? fmin(readings->min / mean, 1) : 0;
    double target_lux = bn_json_number_at(plane, "target_lux");
    double target_uniformity = bn_json_number_at(plane, "target_uniformity");
    int dark = 0;
    for (uint32_t i = 0; i < readings->count; i++) dark += readings->points[i].value == 0;
    bool met = mean >= target_lux && uniformity >= target_uniformity;
    // clang-format off
    return json_pack("{so so so so so so? si sb}",
        "mean_lux", bn_results_number(mean),
        "mean_error_lux", rounded("%.3g", readings->mean.error),
        "min_lux", bn_results_number(readings->min),
        "max_lux", bn_results_number(readings->max),
        "uniformity", bn_results_number(uniformity),
        "meets_target", target_lux > 0 || target_uniformity > 0 ? json_boolean(met) : NULL,
        "dark_points", dark,
        "converged", bn_readings_meet(readings, target_error));
    // clang-format on
}

json_t *bn_results_with(const json_t *plane, bn_quantity_kind kind, const bn_readings *readings,
                        double target_error) {
    json_t *result = json_copy((json_t *)plane), *points = json_array();
    for (uint32_t i = 0; i < readings->count; i++) {
        json_t *point = json_copy(json_array_get(json_object_get(plane, "points"), i));
        json_object_set_new(point, bn_quantity_keys[kind],
                            bn_results_number(readings->points[i].value));
        if (kind == BN_LUX)
            json_object_set_new(point, "error_lux", rounded("%.3g", readings->points[i].error));
        json_array_append_new(points, point);
    }
    if (kind == BN_LUX)
        json_object_update_new(result, illuminance_summary(plane, readings, target_error));
    else
        json_object_set_new(
            result, bn_quantity_keys[kind],
            json_pack("{so so so so}", "mean", bn_results_number(readings->mean.value),
                      "mean_error", rounded("%.3g", readings->mean.error), "min",
                      bn_results_number(readings->min), "max", bn_results_number(readings->max)));
    json_object_del(result, "points"); /* So that the long list comes last. */
    json_object_set_new(result, "points", points);
    return result;
}
