/* schema.c: the shape of an edits document. docs/edits.md says what each field means. */
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/finish.h"
#include "services/gateway/edits/groups.h"
#include "services/gateway/edits/objects.h"
#include "services/gateway/edits/planes.h"
#include "services/gateway/edits/sun.h"
#include "services/gateway/edits/values.h"
#include "services/gateway/edits/zones.h"
#include "shared/base/color.h"

enum { MAX_NAMED = 4096, MAX_GROUP_EDITS = 64, MAX_PLANES = 64 };

static bool is_date(const char *text) { return bn_sun_parse_date(text, &(double){0}); }
static bool is_time(const char *text) { return bn_sun_parse_time(text, &(double){0}); }

#define ANGLE(name, limit, words)                                                                  \
    { name, BN_FIELD_NUMBER, -(limit), limit, .label = (words), .unit = "°" }
#define KELVIN(name)                                                                               \
    { name, BN_FIELD_NUMBER, BN_MIN_KELVIN, BN_MAX_KELVIN, .label = "temperature", .unit = "K" }
#define COLOR(name)                                                                                \
    { name, BN_FIELD_VECTOR, 0, 1, .label = "colour" }
#define DIMMER                                                                                     \
    { "dimmer", BN_FIELD_NUMBER, 0, 1e4, .unit = "times full output" }

static const bn_field MODEL[] = {
    {"file", BN_FIELD_NAME, .label = "model"},
    {"unit", BN_FIELD_WORD, .words = "m|cm|mm|in|ft"},
    {"up", BN_FIELD_WORD, .words = "y|z|x|-y|-z|-x"},
    {"variant", BN_FIELD_NAME},
    {"two_sided", BN_FIELD_SWITCH},
    {"thin_glass", BN_FIELD_SWITCH},
    {0},
};

static const bn_field GAINS[] = {
    {"lamps", BN_FIELD_NUMBER, 0, 1e6, .label = "lamps' gain"},
    {"emission", BN_FIELD_NUMBER, 0, 1e6, .label = "glowing materials' gain"},
    {"environment", BN_FIELD_NUMBER, 0, 1e6, .label = "daylight's strength"},
    {0},
};

static const bn_field SUN[] = {
    ANGLE("elevation_deg", 90, "elevation"),
    ANGLE("azimuth_deg", 360, "azimuth"),
    {0},
};

static const bn_field PLACE[] = {
    {"latitude_deg", BN_FIELD_NUMBER, -90, 90, .required = true, .label = "latitude", .unit = "°"},
    {"longitude_deg", BN_FIELD_NUMBER, -180, 180, .required = true, .label = "longitude",
     .unit = "°"},
    {"date", BN_FIELD_TEXT, .required = true, .accepts = is_date,
     .expected = "a day from 1900 to 2200, written as 2030-06-21"},
    {"time", BN_FIELD_TEXT, .required = true, .accepts = is_time,
     .expected = "a time of day, written as 17:30"},
    {"utc_offset_h", BN_FIELD_NUMBER, -12, 14, .label = "clock's lead on UTC", .unit = "hours"},
    {"zone", BN_FIELD_TEXT, .accepts = bn_zone_exists, .label = "time zone",
     .expected = "a name from the time zone database, such as Europe/Berlin"},
    {0},
};

static const bn_field ENVIRONMENT[] = {
    {"kind", BN_FIELD_WORD, .words = "none|studio|sky|map|overcast"},
    {"fallback", BN_FIELD_WORD, .words = "none|studio|sky"},
    {"lux", BN_FIELD_NUMBER, 0, 1e6, .label = "light on open ground", .unit = "lux"},
    {"haze", BN_FIELD_NUMBER, 0, 20, .unit = "times a clear day's"},
    {"cloud", BN_FIELD_NUMBER, 0, 1, .label = "share of cloud"},
    {"map", BN_FIELD_NAME},
    ANGLE("rotation_deg", 360, "rotation"),
    ANGLE("north_deg", 360, "direction of north"),
    {"sun", BN_FIELD_OBJECT, .members = SUN},
    {"place", BN_FIELD_OBJECT, .members = PLACE},
    {0},
};

static const bn_field LAMP[] = {
    {"type", BN_FIELD_WORD, .words = "point|spot|rectangle|strip|disc"},
    {"on", BN_FIELD_SWITCH},
    DIMMER,
    COLOR("color"),
    KELVIN("kelvin"),
    {"position", BN_FIELD_VECTOR, -1e9, 1e9, .unit = "m"},
    {"direction", BN_FIELD_DIRECTION, -1e9, 1e9},
    {"lumens", BN_FIELD_NUMBER, 0, 1e9, .label = "output", .unit = "lm"},
    {"lux", BN_FIELD_NUMBER, 0, 1e9, .label = "output", .unit = "lux"},
    {"cone_deg", BN_FIELD_NUMBER, 1, 180, .label = "cone", .unit = "°"},
    {"width", BN_FIELD_NUMBER, 1e-3, 1e6, .unit = "m"},
    {"height", BN_FIELD_NUMBER, 1e-3, 1e6, .unit = "m"},
    {"radius", BN_FIELD_NUMBER, 0, 1e6, .unit = "m"},
    {"beam_deg", BN_FIELD_NUMBER, 1, 180, .label = "beam angle", .unit = "°"},
    ANGLE("spin_deg", 360, "turn"),
    {"profile", BN_FIELD_NAME},
    {"watts", BN_FIELD_NUMBER, 0, 1e7, .label = "power", .unit = "W"},
    {"group", BN_FIELD_NAME},
    {0},
};

// clang-format off
#define SURFACE \
    COLOR("color"), \
    {"roughness", BN_FIELD_NUMBER, 0, 1}, \
    {"metallic", BN_FIELD_NUMBER, 0, 1}, \
    {"transmission", BN_FIELD_NUMBER, 0, 1}, \
    {"finish", BN_FIELD_WORD, .words = BN_FINISH_WORDS}, \
    {"textures", BN_FIELD_SWITCH}, \
    {"color_map", BN_FIELD_NAME, .label = "colour map"}, \
    {"roughness_map", BN_FIELD_NAME, .label = "roughness map"}, \
    {"normal_map", BN_FIELD_NAME, .label = "normal map"}, \
    {"size_m", BN_FIELD_NUMBER, 1e-3, 1e3, .label = "size", .unit = "m"}, \
    ANGLE("rotation_deg", 360, "turn")
// clang-format on

static const bn_field PAINT[] = {SURFACE, {0}};

static const bn_field MATERIAL[] = {
    SURFACE,
    {"emission_nits", BN_FIELD_NUMBER, 0, 1e9, .label = "glow", .unit = "nits"},
    COLOR("emission_color"),
    KELVIN("emission_kelvin"),
    {"on", BN_FIELD_SWITCH},
    DIMMER,
    {"group", BN_FIELD_NAME},
    {0},
};

static const bn_field OBJECT[] = {
    {"hidden", BN_FIELD_SWITCH},
    {"matrix", BN_FIELD_VECTOR, -1e9, 1e9, .length = 16},
    {"materials", BN_FIELD_NAMED, .max = MAX_NAMED, .members = PAINT, .label = "material"},
    {0},
};

static const bn_field GROUP[] = {
    {"on", BN_FIELD_SWITCH}, DIMMER, COLOR("color"), KELVIN("kelvin"), {0},
};

static const bn_field PLANE[] = {
    {"center", BN_FIELD_VECTOR, -1e9, 1e9, .required = true, .label = "centre", .unit = "m"},
    {"width", BN_FIELD_NUMBER, 1e-3, 1e4, .unit = "m"},
    {"depth", BN_FIELD_NUMBER, 1e-3, 1e4, .unit = "m"},
    {"spacing", BN_FIELD_NUMBER, 1e-3, 1e4, .unit = "m"},
    {"normal", BN_FIELD_DIRECTION, -1e9, 1e9},
    ANGLE("rotation_deg", 360, "rotation"),
    {"target_lux", BN_FIELD_NUMBER, 0, 1e6, .label = "target", .unit = "lux"},
    {"target_uniformity", BN_FIELD_NUMBER, 0, 1, .label = "target for uniformity"},
    {0},
};

static const bn_field DOCUMENT[] = {
    {"model", BN_FIELD_OBJECT, .members = MODEL},
    {"gains", BN_FIELD_OBJECT, .members = GAINS},
    {"environment", BN_FIELD_OBJECT, .members = ENVIRONMENT},
    {"lamps", BN_FIELD_NAMED, .max = MAX_NAMED, .members = LAMP, .label = "lamp"},
    {"materials", BN_FIELD_NAMED, .max = MAX_NAMED, .members = MATERIAL, .label = "material"},
    {"objects", BN_FIELD_NAMED, .max = MAX_NAMED, .members = OBJECT, .label = "object"},
    {"groups", BN_FIELD_NAMED, .max = MAX_GROUP_EDITS, .members = GROUP, .label = "group"},
    {"planes", BN_FIELD_NAMED, .max = MAX_PLANES, .members = PLANE, .label = "plane"},
    {0},
};

static bool check_environment(const json_t *environment, bn_error *err) {
    const json_t *place = json_object_get(environment, "place");
    if (place && !json_object_get(place, "utc_offset_h") && !bn_zone_nearest(0, 0))
        return bn_fail(err, "this system has no time zones: install tzdata, or give utc_offset_h");
    return strcmp(bn_edit_text(environment, "kind", ""), "map") != 0 ||
           json_object_get(environment, "map") ||
           bn_fail(err, "the environment needs map, the name of an environment map");
}

static bool check_lamps(const json_t *lamps, bn_error *err) {
    const char *name = NULL;
    json_t *lamp = NULL;
    json_object_foreach ((json_t *)lamps, name, lamp) {
        if (json_object_get(lamp, "type") && !json_object_get(lamp, "position"))
            return bn_fail(err, "lamp \"%.200s\" has a type, and so needs a position", name);
    }
    return true;
}

bool bn_edits_check(const json_t *edits, bn_error *err) {
    return bn_fields_check(DOCUMENT, edits, err) &&
           check_environment(json_object_get(edits, "environment"), err) &&
           check_lamps(json_object_get(edits, "lamps"), err) && bn_groups_check(edits, err) &&
           bn_planes_check(edits, err) && bn_objects_check(edits, err);
}
