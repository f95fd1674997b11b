#include "services/gateway/edits/edits.h"

#include "services/gateway/edits/sun.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/light/lamp.h"
#include "shared/scene/values.h"
#include "tests/unit/check.h"

/* JSON, written with ' for ". */
static json_t *parse(const char *text) {
    char quoted[512] = "";
    for (size_t i = 0; text[i]; i++) quoted[i] = text[i] == '\'' ? '"' : text[i];
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    return json;
}

static void assert_json(const json_t *got, const char *text) {
    json_t *want = parse(text);
    if (!json_equal(got, want)) fail_msg("got %s, not %s", json_dumps(got, 0), text);
    json_decref(want);
}

/* A scene with a point lamp "Bulb" of 10 candela, and a material "Panel" that emits 20 nits. */
static const Bn__Manifest *scene(void) {
    static Bn__Vec3 origin = BN__VEC3__INIT;
    static Bn__Rgb white, glow;
    static Bn__Lamp bulb = BN__LAMP__INIT, *lamps[] = {&bulb};
    static Bn__Material panel = BN__MATERIAL__INIT, *materials[] = {&panel};
    static Bn__Environment environment = BN__ENVIRONMENT__INIT;
    static Bn__Manifest manifest = BN__MANIFEST__INIT;
    white = bn_rgb_message(bn_splat(1));
    glow = bn_rgb_message(bn_splat(20));
    bulb.name = "Bulb";
    bulb.position = bulb.direction = &origin;
    bulb.color = panel.color = &white;
    bulb.intensity = 10;
    panel.name = "Panel";
    panel.emission = &glow;
    manifest.lamps = lamps;
    manifest.materials = materials;
    manifest.n_lamps = manifest.n_materials = 1;
    manifest.environment = &environment;
    return &manifest;
}

static Bn__Lighting *lighting_of(const char *text) {
    json_auto_t *edits = parse(text);
    bn_error err;
    if (!bn_edits_check(edits, &err)) fail_msg("%s", err.text);
    return bn_edits_lighting(edits, scene(), (bn_edits_files){0});
}

static void test_a_bad_value_is_refused_in_plain_words(void **state) {
    const char *cases[][2] = {
        {"{'lamp': {}}", "unknown field 'lamp'"},
        {"{'lamps': []}", "lamps must be an object"},
        {"{'lamps': {'A': {'kelvin': 100}}}",
         "lamp \"A\": the temperature (kelvin) must be a number from 1,700 to 20,000 K"},
        {"{'lamps': {'A': {'lumens': -1}}}",
         "the output (lumens) must be a number from 0 to 1,000,000,000 lm"},
        {"{'lamps': {'A': {'direction': [0, 0, 0]}}}", "not all 0"},
        {"{'lamps': {'A': {'type': 'spot'}}}", "needs a position"},
        {"{'materials': {'A': {'color': [1, 1]}}}", "three numbers"},
        {"{'materials': {'A': {'on': 1}}}", "true or false"},
        {"{'model': {'unit': 'c'}}", "m|cm|mm|in|ft"},
        {"{'environment': {'kind': 'map'}}", "needs map"},
        {"{'environment': {'place': {'latitude_deg': 0}}}",
         "the longitude (longitude_deg) is missing"},
    };
    for (size_t i = 0; i < BN_COUNT(cases); i++) {
        json_auto_t *edits = parse(cases[i][0]);
        bn_error err;
        assert_false(bn_edits_check(edits, &err));
        assert_contains(err.text, cases[i][1]);
    }
}

static void test_a_patch_merges_and_null_removes(void **state) {
    json_auto_t *edits = parse("{'lamps': {'A': {'on': false}, 'B': {'dimmer': 2}}}");
    json_auto_t *patch = parse("{'lamps': {'A': {'on': null}, 'B': {'kelvin': 3000}}}");
    bn_error err;
    json_auto_t *patched = bn_edits_patch(edits, patch, &err);
    assert_json(patched, "{'lamps': {'B': {'dimmer': 2, 'kelvin': 3000}}}");
    assert_json(edits, "{'lamps': {'A': {'on': false}, 'B': {'dimmer': 2}}}");
}

static void test_a_setup_carries_light_and_leaves_paint(void **state) {
    json_auto_t *evening = parse("{'gains': {'lamps': 2}, 'model': {'up': 'z'},"
                                 " 'materials': {'Panel': {'dimmer': 3, 'roughness': 1}}}");
    json_auto_t *setup = bn_edits_setup(evening);
    assert_json(setup, "{'gains': {'lamps': 2}, 'materials': {'Panel': {'dimmer': 3}}}");
    json_auto_t *now = parse("{'lamps': {'Bulb': {'on': false}},"
                             " 'materials': {'Panel': {'on': false, 'metallic': 1}}}");
    json_auto_t *applied = bn_edits_with_setup(now, setup);
    assert_json(applied,
                "{'gains': {'lamps': 2}, 'materials': {'Panel': {'metallic': 1, 'dimmer': 3}}}");
}

static void test_colouring_a_light_keeps_its_brightness(void **state) {
    Bn__Lighting *lighting = lighting_of("{'lamps': {'Bulb': {'kelvin': 2700, 'dimmer': 0.5}},"
                                         " 'materials': {'Panel': {'emission_color': [0, 0, 1]}}}");
    bn_vec3 warm = bn_rgb_or(lighting->lamps[0]->color, bn_splat(0));
    assert_near(lighting->lamps[0]->intensity * bn_luminance(warm), 5, 1e-4);
    assert_true(warm.x > 2 * warm.y && warm.y > 2 * warm.z);
    bn_vec3 blue = bn_rgb_or(lighting->materials[0]->emission, bn_splat(0));
    assert_near(bn_luminance(blue), 20, 1e-4);
    assert_near(blue.x, 0, 0);
    bn_message_free(lighting);
}

static void test_an_added_spot_sends_out_its_lumens(void **state) {
    Bn__Lighting *lighting = lighting_of("{'lamps': {'New': {'type': 'spot', 'position': [0, 1, "
                                         "0], 'lumens': 500, 'cone_deg': 80}}}");
    const Bn__Lamp *spot = lighting->lamps[0];
    double outer = cos(spot->outer_cone_deg * M_PI / 180);
    double inner = cos(spot->inner_cone_deg * M_PI / 180), lumens = 0;
    enum { STEPS = 10000 };
    for (int i = 0; i < STEPS; i++) {
        double falloff = fmin(fmax(((i + 0.5) / STEPS - outer) / (inner - outer), 0), 1);
        lumens += spot->intensity * falloff * falloff * 2 * M_PI / STEPS;
    }
    assert_near(lumens, 500, 0.1);
    bn_message_free(lighting);
}

static void test_a_beam_angle_is_that_of_half_the_intensity(void **state) {
    for (int beam_deg = 4; beam_deg < 180; beam_deg += 34) {
        char text[128];
        snprintf(text, sizeof text,
                 "{'lamps': {'A': {'type': 'spot', 'position': [0, 0, 0], 'beam_deg': %d}}}",
                 beam_deg);
        Bn__Lighting *lighting = lighting_of(text);
        bn_lamp lamp = bn_lamp_make(lighting->lamps[0], bn_splat(0), 1, (bn_lamp_profile){0});
        float half = bn_radians((float)beam_deg) / 2;
        float peak = bn_lamp_sample(&lamp, bn_v3(0, -1, 0), (bn_vec2){0}).light.y;
        assert_near(bn_lamp_sample(&lamp, bn_v3(sinf(half), -cosf(half), 0), (bn_vec2){0}).light.y /
                        peak,
                    0.5, 1e-3);
        assert_near(peak * 2 * M_PI * (1 - cosf(half)), 800, 1);
        bn_message_free(lighting);
    }
}

static void test_upgraded_edits_keep_their_clock_and_their_studio(void **state) {
    json_auto_t *stored =
        parse("{'environment': {'place': {'latitude_deg': 40, 'longitude_deg': -74,"
              " 'date': '2030-06-21', 'time': '20:00'}}}");
    json_auto_t *upgraded = bn_edits_upgrade(stored), *twice = bn_edits_upgrade(upgraded);
    json_auto_t *described = bn_edits_describe(upgraded, scene(), (bn_edits_files){0});
    assert_json(json_object_get(json_object_get(described, "environment"), "clock"),
                "{'zone': null, 'utc_offset_h': -5.0}");
    assert_true(json_equal(upgraded, twice));

    json_auto_t *none = json_object(), *bare = bn_edits_upgrade(none);
    Bn__Environment sky = BN__ENVIRONMENT__INIT;
    sky.kind = BN__ENVIRONMENT__KIND__SKY;
    Bn__Manifest room = *scene();
    room.environment = &sky;
    for (sky.stand_in = 0; sky.stand_in < 2; sky.stand_in++) {
        Bn__Lighting *lighting = bn_edits_lighting(bare, &room, (bn_edits_files){0});
        assert_int_equal(lighting->environment->kind,
                         sky.stand_in ? BN__ENVIRONMENT__KIND__STUDIO : sky.kind);
        bn_message_free(lighting);
    }
}

static void test_edits_that_match_no_name_are_listed_and_do_nothing(void **state) {
    const char *text = "{'lamps': {'Gone': {'on': false}}, 'materials': {'Old': {'metallic': 1}}}";
    json_auto_t *edits = parse(text);
    json_auto_t *described = bn_edits_describe(edits, scene(), (bn_edits_files){0});
    assert_json(json_object_get(described, "unmatched"),
                "{'lamps': ['Gone'], 'materials': ['Old']}");
    const json_t *bulb = json_array_get(json_object_get(described, "lamps"), 0);
    assert_near(json_number_value(json_object_get(bulb, "lumens")), 40 * M_PI, 1e-3);
    Bn__Lighting *lighting = lighting_of(text);
    assert_int_equal(lighting->n_lamps + lighting->n_materials, 0);
    bn_message_free(lighting);
}

/* At a solstice's noon the sun stands 23.44 degrees north of the equator. */
static void test_the_sun_follows_place_time_and_north(void **state) {
    Bn__Lighting *noon = lighting_of("{'environment': {'north_deg': 30, 'place': {"
                                     "'latitude_deg': 50, 'longitude_deg': 15, 'utc_offset_h': 2,"
                                     "'date': '2030-06-21', 'time': '13:02'}}}");
    assert_int_equal(noon->environment->kind, BN__ENVIRONMENT__KIND__SKY);
    assert_near(noon->environment->sun_elevation_deg, 90 - 50 + 23.44, 0.05);
    assert_near(noon->environment->sun_azimuth_deg, 180 + 30, 0.5);
    bn_message_free(noon);

    double equinox = 0;
    assert_true(bn_sun_parse_date("2030-03-20", &equinox));
    bn_sun morning = bn_sun_position(0, 0, equinox + 9.125 / 24); /* Noon is at 12:07:30. */
    assert_near(morning.elevation_deg, 45, 0.2);
    assert_near(morning.azimuth_deg, 90, 0.3);
}

static void test_impossible_dates_and_times_are_refused(void **state) {
    double days = 0;
    assert_false(bn_sun_parse_date("2030-02-30", &days));
    assert_false(bn_sun_parse_date("01/02/2030", &days));
    assert_false(bn_sun_parse_time("25:00", &days));
    assert_false(bn_sun_parse_time("5:30 pm", &days));
    assert_true(bn_sun_parse_time("18:00:00", &days));
    assert_near(days, 0.75, 0);
}

int main(void) {
    const struct CMUnitTest edits[] = {
        cmocka_unit_test(test_a_bad_value_is_refused_in_plain_words),
        cmocka_unit_test(test_a_patch_merges_and_null_removes),
        cmocka_unit_test(test_a_setup_carries_light_and_leaves_paint),
        cmocka_unit_test(test_colouring_a_light_keeps_its_brightness),
        cmocka_unit_test(test_an_added_spot_sends_out_its_lumens),
        cmocka_unit_test(test_a_beam_angle_is_that_of_half_the_intensity),
        cmocka_unit_test(test_upgraded_edits_keep_their_clock_and_their_studio),
        cmocka_unit_test(test_edits_that_match_no_name_are_listed_and_do_nothing),
        cmocka_unit_test(test_the_sun_follows_place_time_and_north),
        cmocka_unit_test(test_impossible_dates_and_times_are_refused),
    };
    return cmocka_run_group_tests(edits, NULL, NULL);
}
