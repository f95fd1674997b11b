#include "services/gateway/edits/environment.h"

#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/sun.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"

static const char *const KIND_NAMES[] = {
    [BN__ENVIRONMENT__KIND__NONE] = "none",
    [BN__ENVIRONMENT__KIND__STUDIO] = "studio",
    [BN__ENVIRONMENT__KIND__SKY] = "sky",
    [BN__ENVIRONMENT__KIND__MAP] = "map",
};

/* Without a kind, naming a map or placing the sun implies one. */
static Bn__Environment__Kind kind_of(const json_t *edit, Bn__Environment__Kind absent) {
    for (size_t kind = 0; kind < BN_COUNT(KIND_NAMES); kind++)
        if (strcmp(bn_edit_text(edit, "kind", ""), KIND_NAMES[kind]) == 0) return kind;
    if (json_object_get(edit, "map")) return BN__ENVIRONMENT__KIND__MAP;
    bool sun_placed = json_object_get(edit, "sun") || json_object_get(edit, "place");
    return sun_placed ? BN__ENVIRONMENT__KIND__SKY : absent;
}

static bn_sun sun_at(const json_t *place) {
    double date = 0, time = 0, longitude_deg = bn_edit_number(place, "longitude_deg", 0);
    bn_sun_parse_date(bn_edit_text(place, "date", ""), &date);
    bn_sun_parse_time(bn_edit_text(place, "time", ""), &time);
    double utc_offset_h = bn_edit_number(place, "utc_offset_h", round(longitude_deg / 15));
    return bn_sun_position(bn_edit_number(place, "latitude_deg", 0), longitude_deg,
                           date + time - utc_offset_h / 24);
}

static bn_sun sun_of(const Bn__Environment *original, const json_t *edit) {
    const json_t *place = json_object_get(edit, "place"), *sun = json_object_get(edit, "sun");
    if (place) return sun_at(place);
    return (bn_sun){bn_edit_number(sun, "elevation_deg", original->sun_elevation_deg),
                    bn_edit_number(sun, "azimuth_deg", original->sun_azimuth_deg)};
}

const char *bn_edits_environment_map(const json_t *edits) {
    const json_t *edit = json_object_get(edits, "environment");
    bool shown = kind_of(edit, BN__ENVIRONMENT__KIND__NONE) == BN__ENVIRONMENT__KIND__MAP;
    return shown ? bn_edit_text(edit, "map", NULL) : NULL;
}

Bn__Environment bn_environment_edited(const Bn__Environment *original, const json_t *edits,
                                      const Bn__BlobRef *map) {
    const json_t *edit = json_object_get(edits, "environment");
    Bn__Environment result = BN__ENVIRONMENT__INIT;
    result.kind = kind_of(edit, original->kind);
    if (result.kind == BN__ENVIRONMENT__KIND__MAP && !map) result.kind = original->kind;
    if (result.kind == BN__ENVIRONMENT__KIND__MAP)
        result.map = map ? (Bn__BlobRef *)map : original->map;

    double gain = bn_edit_number(json_object_get(edits, "gains"), "environment", 1);
    BN_SET(&result, strength, gain * (result.kind == original->kind ? original->strength : 1));
    if (result.kind == BN__ENVIRONMENT__KIND__SKY) {
        bn_sun sun = sun_of(original, edit);
        BN_SET(&result, sun_elevation_deg, sun.elevation_deg);
        BN_SET(&result, sun_azimuth_deg, sun.azimuth_deg + bn_edit_number(edit, "north_deg", 0));
    } else {
        BN_SET(&result, rotation_deg, bn_edit_number(edit, "rotation_deg", original->rotation_deg));
    }
    return result;
}

json_t *bn_environment_describe(const Bn__Environment *original, const json_t *edits) {
    const json_t *edit = json_object_get(edits, "environment");
    bn_sun sun = sun_of(original, edit);
    // clang-format off
    return json_pack("{ss sO? sf sf s{sf sf} sO?}",
        "kind", KIND_NAMES[kind_of(edit, original->kind)],
        "map", json_object_get(edit, "map"),
        "rotation_deg", bn_edit_number(edit, "rotation_deg", original->rotation_deg),
        "north_deg", bn_edit_number(edit, "north_deg", 0),
        "sun", "elevation_deg", sun.elevation_deg, "azimuth_deg", sun.azimuth_deg,
        "place", json_object_get(edit, "place"));
    // clang-format on
}
