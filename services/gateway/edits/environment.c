#include "services/gateway/edits/environment.h"

#include <string.h>

#include "services/gateway/edits/sun.h"
#include "services/gateway/edits/values.h"
#include "services/gateway/edits/zones.h"
#include "shared/base/memory.h"

static const char *const KIND_NAMES[] = {
    [BN__ENVIRONMENT__KIND__NONE] = "none",         [BN__ENVIRONMENT__KIND__STUDIO] = "studio",
    [BN__ENVIRONMENT__KIND__SKY] = "sky",           [BN__ENVIRONMENT__KIND__MAP] = "map",
    [BN__ENVIRONMENT__KIND__OVERCAST] = "overcast",
};

static Bn__Environment__Kind kind_at(const json_t *edit, const char *key,
                                     Bn__Environment__Kind absent) {
    for (size_t kind = 0; kind < BN_COUNT(KIND_NAMES); kind++)
        if (strcmp(bn_edit_text(edit, key, ""), KIND_NAMES[kind]) == 0) return kind;
    return absent;
}

/* Without a kind, naming a map or placing the sun implies one. */
Bn__Environment__Kind bn_environment_kind(const json_t *edit, Bn__Environment__Kind absent) {
    if (json_object_get(edit, "sun") || json_object_get(edit, "place"))
        absent = BN__ENVIRONMENT__KIND__SKY;
    return kind_at(edit, "kind",
                   json_object_get(edit, "map") ? BN__ENVIRONMENT__KIND__MAP : absent);
}

/* What lights the scene until the designer chooses. */
static Bn__Environment__Kind own_kind(const Bn__Environment *original, const json_t *edit) {
    return original->stand_in ? kind_at(edit, "fallback", original->kind) : original->kind;
}

Bn__Environment__Kind bn_environment_kind_shown(const Bn__Environment *original,
                                                const json_t *edit) {
    return bn_environment_kind(edit, own_kind(original, edit));
}

const char *bn_environment_map(const json_t *edit) {
    bool shown =
        bn_environment_kind(edit, BN__ENVIRONMENT__KIND__NONE) == BN__ENVIRONMENT__KIND__MAP;
    return shown ? bn_edit_text(edit, "map", NULL) : NULL;
}

typedef struct {
    const char *zone; /* NULL if the place gives its own offset. */
    double local_days, utc_offset_h;
} clock_time;

static clock_time time_at(const json_t *place) {
    double date = 0, time = 0;
    bn_sun_parse_date(bn_edit_text(place, "date", ""), &date);
    bn_sun_parse_time(bn_edit_text(place, "time", ""), &time);
    clock_time clock = {NULL, date + time, bn_edit_number(place, "utc_offset_h", 0)};
    if (!place || json_object_get(place, "utc_offset_h")) return clock;
    clock.zone = bn_edit_text(place, "zone", NULL)
                     ?: bn_zone_nearest(bn_edit_number(place, "latitude_deg", 0),
                                        bn_edit_number(place, "longitude_deg", 0));
    clock.utc_offset_h = bn_zone_offset_h(clock.zone, clock.local_days);
    return clock;
}

static bn_sun sun_of(const Bn__Environment *original, const json_t *edit) {
    const json_t *place = json_object_get(edit, "place"), *sun = json_object_get(edit, "sun");
    if (!place)
        return (bn_sun){bn_edit_number(sun, "elevation_deg", original->sun_elevation_deg),
                        bn_edit_number(sun, "azimuth_deg", original->sun_azimuth_deg)};
    clock_time clock = time_at(place);
    return bn_sun_position(bn_edit_number(place, "latitude_deg", 0),
                           bn_edit_number(place, "longitude_deg", 0),
                           clock.local_days - clock.utc_offset_h / 24);
}

static void set_weather(Bn__Environment *sky, const Bn__Environment *original, const json_t *edit) {
    bn_sun sun = sun_of(original, edit);
    BN_SET(sky, sun_elevation_deg, sun.elevation_deg);
    if (sky->kind == BN__ENVIRONMENT__KIND__OVERCAST) return;
    BN_SET(sky, sun_azimuth_deg, sun.azimuth_deg + bn_edit_number(edit, "north_deg", 0));
    BN_SET(sky, haze, bn_edit_number(edit, "haze", original->haze));
    BN_SET(sky, cloud, bn_edit_number(edit, "cloud", original->cloud));
}

Bn__Environment bn_environment_edited(const Bn__Environment *original, const json_t *edit,
                                      double gain, bn_edits_files files) {
    bn_edits_file file = bn_edits_find(files, BN_EDITS_MAP, bn_environment_map(edit));
    const Bn__BlobRef *map = file.blob;
    Bn__Environment result = BN__ENVIRONMENT__INIT;
    result.kind = bn_environment_kind_shown(original, edit);
    if (result.kind == BN__ENVIRONMENT__KIND__MAP && !map) result.kind = own_kind(original, edit);
    if (result.kind == BN__ENVIRONMENT__KIND__MAP)
        result.map = map ? (Bn__BlobRef *)map : original->map;

    bool scaled = json_object_get(edit, "lux") && result.kind != BN__ENVIRONMENT__KIND__SKY;
    bool as_in_file = result.kind == original->kind && !map && !scaled;
    BN_SET(&result, strength, gain * (as_in_file ? original->strength : 1));
    if (scaled) BN_SET(&result, lux, bn_edit_number(edit, "lux", 0));
    /* A map that came with the scene is in the scene's own units. */
    bool has_units =
        result.map && (!map || json_is_true(json_object_get(file.report, "calibrated")));
    if (bn_kind_is_unitless(result.kind) && !scaled && !has_units) BN_SET(&result, unitless, true);
    if (bn_kind_is_unitless(result.kind))
        BN_SET(&result, rotation_deg, bn_edit_number(edit, "rotation_deg", original->rotation_deg));
    else if (result.kind != BN__ENVIRONMENT__KIND__NONE)
        set_weather(&result, original, edit);
    return result;
}

bool bn_environment_is_calibrated(const Bn__Environment *original, const json_t *edit,
                                  bn_edits_files files) {
    return !bn_environment_edited(original, edit, 1, files).unitless;
}

json_t *bn_environment_describe(const Bn__Environment *original, const json_t *edit,
                                bn_edits_files files) {
    bn_sun sun = sun_of(original, edit);
    json_t *place = json_object_get(edit, "place");
    clock_time clock = time_at(place);
    // clang-format off
    return json_pack("{ss sO? sO? sb sf sf sf sf s{sf sf} sO? so?}",
        "kind", KIND_NAMES[bn_environment_kind_shown(original, edit)],
        "map", json_object_get(edit, "map"),
        "lux", json_object_get(edit, "lux"),
        "calibrated", bn_environment_is_calibrated(original, edit, files),
        "haze", bn_edit_number(edit, "haze", original->haze),
        "cloud", bn_edit_number(edit, "cloud", original->cloud),
        "rotation_deg", bn_edit_number(edit, "rotation_deg", original->rotation_deg),
        "north_deg", bn_edit_number(edit, "north_deg", 0),
        "sun", "elevation_deg", sun.elevation_deg, "azimuth_deg", sun.azimuth_deg,
        "place", place,
        "clock", place ? json_pack("{ss? sf}", "zone", clock.zone,
                                   "utc_offset_h", clock.utc_offset_h) : NULL);
    // clang-format on
}
