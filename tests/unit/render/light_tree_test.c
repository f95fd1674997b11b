#include "shared/base/rng.h"
#include "shared/render/light/tree.h"
#include "tests/unit/check.h"

enum { LIGHTS = 1000, CHOICES = 20000 };

static bn_light_bounds lights[LIGHTS];
static bn_light_tree tree;
static const bn_receiver FLOOR = {{3, 0, 4}, {0, 1, 0}};

/* Bulbs of unequal strength around head height in a hall of 40 m, a few of them under the floor. */
static int hang_lights(void **state) {
    bn_rng rng = bn_rng_seed(1);
    for (bn_light_bounds *light = lights; light < lights + LIGHTS; light++) {
        bn_vec2 at = bn_rng_vec2(&rng), more = bn_rng_vec2(&rng);
        *light =
            (bn_light_bounds){bn_v3(40 * at.x, 3 * more.x - 0.3f, 40 * at.y), .axis = {0, -1, 0},
                              .spread = BN_PI, .intensity = 1 + 9 * more.y};
    }
    tree = bn_light_tree_build(lights, LIGHTS);
    return 0;
}

static int take_down(void **state) {
    bn_light_tree_free(&tree);
    return 0;
}

static double lux_from(const bn_light_bounds *light) {
    bn_vec3 way = bn_sub(light->center, FLOOR.position);
    return light->intensity * fmax(way.y, 0) / pow(bn_length(way), 3);
}

static void test_choices_follow_their_chances(void **state) {
    double seen[LIGHTS] = {0};
    for (int i = 0; i < CHOICES; i++) {
        bn_light_choice choice = {FLOOR, ((float)i + 0.5f) / CHOICES};
        bn_light_tree_choose(&tree, &choice, 1);
        if (choice.light == BN_NO_LIGHT) continue;
        seen[choice.light]++;
        assert_near(choice.chance / bn_light_tree_chance(&tree, &FLOOR, choice.light), 1, 1e-4);
    }
    for (uint32_t i = 0; i < LIGHTS; i++)
        assert_near(seen[i], CHOICES * bn_light_tree_chance(&tree, &FLOOR, i), 1.5);
}

static void test_it_is_far_less_noisy_than_choosing_by_power(void **state) {
    double power = 0, lux = 0, by_tree = 0, by_power = 0;
    for (uint32_t i = 0; i < LIGHTS; i++) power += lights[i].intensity;
    for (uint32_t i = 0; i < LIGHTS; i++) {
        double given = lux_from(&lights[i]);
        if (given == 0) continue;
        lux += given;
        by_tree += given * given / bn_light_tree_chance(&tree, &FLOOR, i);
        by_power += given * given * power / lights[i].intensity;
    }
    assert_true(by_tree - lux * lux < (by_power - lux * lux) / 10);
}

static bn_vec3 point_in_hall(bn_rng *rng) {
    bn_vec2 at = bn_rng_vec2(rng);
    return bn_v3(40 * at.x, 3 * bn_rng_vec2(rng).x, 40 * at.y);
}

static void test_choices_together_equal_choices_alone(void **state) {
    enum { TOGETHER = 101 };
    bn_rng rng = bn_rng_seed(2);
    bn_light_choice alone[TOGETHER], together[TOGETHER];
    for (int i = 0; i < TOGETHER; i++) {
        bn_receiver receiver = {point_in_hall(&rng), {0, i % 2 ? 1 : -1, 0}};
        alone[i] = together[i] = (bn_light_choice){receiver, bn_rng_vec2(&rng).x};
        bn_light_tree_choose(&tree, &alone[i], 1);
    }
    bn_light_tree_choose(&tree, together, TOGETHER);
    for (int i = 0; i < TOGETHER; i++) {
        assert_int_equal(together[i].light, alone[i].light);
        if (alone[i].light != BN_NO_LIGHT) assert_near(together[i].chance, alone[i].chance, 0);
    }
}

static void test_a_spot_has_a_chance_exactly_where_it_shines(void **state) {
    bn_rng rng = bn_rng_seed(3);
    static bn_light_bounds spots[LIGHTS];
    for (bn_light_bounds *spot = spots; spot < spots + LIGHTS; spot++) {
        bn_vec3 center = point_in_hall(&rng);
        *spot = (bn_light_bounds){center, .axis = bn_normalize(bn_sub(point_in_hall(&rng), center)),
                                  .spread = 0.2f, .falloff = 0.3f, .intensity = 1};
    }
    bn_light_tree aimed = bn_light_tree_build(spots, LIGHTS);
    for (int i = 0; i < 20 * LIGHTS; i++) {
        const bn_light_bounds *spot = &spots[i % LIGHTS];
        bn_receiver receiver = {point_in_hall(&rng)};
        float cosine = bn_dot(spot->axis, bn_normalize(bn_sub(receiver.position, spot->center)));
        float chance = bn_light_tree_chance(&aimed, &receiver, i % LIGHTS);
        if (cosine > cosf(0.5f)) assert_true(chance > 0);
        if (cosine < cosf(0.51f)) assert_true(chance == 0);
    }
    bn_light_tree_free(&aimed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_choices_follow_their_chances),
        cmocka_unit_test(test_it_is_far_less_noisy_than_choosing_by_power),
        cmocka_unit_test(test_choices_together_equal_choices_alone),
        cmocka_unit_test(test_a_spot_has_a_chance_exactly_where_it_shines),
    };
    return cmocka_run_group_tests(tests, hang_lights, take_down);
}
