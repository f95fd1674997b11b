#include "services/gateway/measure/order.h"

#include <stdio.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/edits/sun.h"
#include "services/gateway/edits/values.h"
#include "shared/scene/sensors.h"

/* Of a room that reflects 95%, this cuts off two millionths. Darker rooms end their paths sooner.
 */
enum { DEFAULT_BOUNCES = 256 };
static const double DEFAULT_ERROR = 0.005;

static bool is_date(const char *text) { return bn_sun_parse_date(text, &(double){0}); }

static const bn_field FIELDS[] = {
    {"bounces", BN_FIELD_WHOLE, 0, BN_MAX_SENSOR_BOUNCES},
    {"seed", BN_FIELD_WHOLE, 0, UINT32_MAX},
    {"error", BN_FIELD_NUMBER, 0.0005, 0.1},
    {"daylight_factor", BN_FIELD_SWITCH},
    {"sun_date", BN_FIELD_TEXT, .accepts = is_date, .label = "date",
     .expected = "a day from 1900 to 2200, written as 2030-06-21"},
    {"area_m2", BN_FIELD_NUMBER, 0.01, 1e9, .label = "floor area", .unit = "m²"},
    {0},
};

static bool check_scene(const json_t *lighting, const bn_measurement_order *order, bn_error *err) {
    const json_t *environment = json_object_get(lighting, "environment");
    if (json_array_size(json_object_get(lighting, "planes")) == 0)
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "there is nothing to measure: add a grid, under planes in the edits");
    if (!json_is_true(json_object_get(lighting, "calibrated")))
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "the %s light is not calibrated, so nothing can be given in lux: set "
                         "environment.lux to its level on open ground, or choose the sky or none",
                         bn_json_string_at(environment, "kind"));
    return !*order->sun_date || json_is_object(json_object_get(environment, "place")) ||
           bn_refuse(err, BN_ERR_CONFLICT, "hours of sun need a place: set environment.place");
}

bool bn_measurement_order_read(const json_t *body, const json_t *lighting,
                               bn_measurement_order *out, bn_error *err) {
    if (body && !bn_fields_check(FIELDS, body, err)) return false;
    *out = (bn_measurement_order){
        .bounces = (uint32_t)bn_edit_number(body, "bounces", DEFAULT_BOUNCES),
        .seed = (uint32_t)bn_edit_number(body, "seed", 0),
        .error = bn_edit_number(body, "error", DEFAULT_ERROR),
        .daylight_factor = json_is_true(json_object_get(body, "daylight_factor")),
        .area_m2 = bn_edit_number(body, "area_m2", 0),
    };
    snprintf(out->sun_date, sizeof out->sun_date, "%s", bn_edit_text(body, "sun_date", ""));
    return check_scene(lighting, out, err);
}
