/* A lamp's samples, its density and the rays that run into it must tell the same story. */
#include "shared/render/light/lamp.h"

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/scene/profile.h"
#include "shared/scene/values.h"
#include "tests/unit/check.h"

enum { SIDE = 400 };

static bn_vec2 stratified(int index, bn_rng *rng) {
    int row = index / SIDE;
    return (bn_vec2){((float)(index % SIDE) + bn_rng_float(rng)) / SIDE,
                     ((float)row + bn_rng_float(rng)) / SIDE};
}

static const Bn__Profile *lopsided_profile(void) {
    static float c_deg[] = {0, 90, 180, 360}, gamma_deg[] = {0, 40, 80};
    static float candela[] = {5, 8, 0, 5, 3, 0, 5, 1, 0, 5, 8, 0};
    static Bn__Profile profile = BN__PROFILE__INIT;
    profile.c_deg = c_deg, profile.n_c_deg = BN_COUNT(c_deg);
    profile.gamma_deg = gamma_deg, profile.n_gamma_deg = BN_COUNT(gamma_deg);
    profile.candela = candela, profile.n_candela = BN_COUNT(candela);
    return &profile;
}

static bn_lamp lamp_of(Bn__Lamp__Kind kind, float width, float height, const Bn__Profile *profile) {
    Bn__Vec3 direction = bn_vec3_message(0.2, -1, 0.1), across = bn_vec3_message(1, 0, 1);
    Bn__Lamp settings = BN__LAMP__INIT;
    settings.kind = kind;
    settings.direction = &direction;
    settings.across = &across;
    settings.intensity = 1;
    settings.width = settings.radius = width;
    settings.height = height;
    return bn_lamp_make(&settings, bn_v3(0, 1, 0), 1,
                        profile ? bn_lamp_profile_make(profile) : (bn_lamp_profile){0});
}

static void check_against_rays(bn_lamp lamp) {
    const bn_vec3 from = {0.3f, 0.2f, 0.1f};
    bn_rng rng = bn_rng_seed(1);
    double sampled = 0, found = 0, density = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        bn_light_sample sample = bn_lamp_sample(&lamp, from, stratified(i, &rng));
        sampled += sample.light.y / (SIDE * SIDE);
        bn_lamp_hit again = bn_lamp_intersect(&lamp, from, sample.direction, 0, INFINITY);
        if (again.pdf > 0) assert_near(again.pdf, sample.pdf, 1e-3 * sample.pdf);

        bn_vec3 direction = bn_sample_cap(bn_v3(0, 1, 0), 1, stratified(i, &rng));
        bn_lamp_hit hit = bn_lamp_intersect(&lamp, from, direction, 0, INFINITY);
        found += hit.nits.y * 2 * M_PI / (SIDE * SIDE);
        density += hit.pdf * 2 * M_PI / (SIDE * SIDE);
    }
    assert_true(sampled > 0);
    assert_near(found, sampled, 0.01 * sampled);
    assert_near(density, lamp.large, 0.01);
}

static void test_each_shape_gives_the_light_that_rays_find(void **state) {
    const Bn__Profile *profiles[] = {NULL, lopsided_profile()};
    for (size_t i = 0; i < 2; i++) {
        check_against_rays(lamp_of(BN__LAMP__KIND__POINT, 0.3f, 0, profiles[i]));
        check_against_rays(lamp_of(BN__LAMP__KIND__SPOT, 0.3f, 0, profiles[i]));
        check_against_rays(lamp_of(BN__LAMP__KIND__RECTANGLE, 1, 0.6f, profiles[i]));
        check_against_rays(lamp_of(BN__LAMP__KIND__RECTANGLE, 0.2f, 3, profiles[i]));
        check_against_rays(lamp_of(BN__LAMP__KIND__DISC, 0.5f, 1, profiles[i]));
    }
}

static void test_the_tree_never_overlooks_a_profile_and_its_flux_adds_up(void **state) {
    bn_lamp lamp = lamp_of(BN__LAMP__KIND__POINT, 0, 0, lopsided_profile());
    bn_light_bounds bounds = bn_lamp_bounds(&lamp);
    bn_light_tree tree = bn_light_tree_build(&bounds, 1);
    bn_rng rng = bn_rng_seed(2);
    double lumens = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        bn_receiver receiver = {
            bn_add(lamp.position, bn_sample_cap(bn_v3(0, 1, 0), 2, stratified(i, &rng)))};
        float candela = bn_lamp_sample(&lamp, receiver.position, (bn_vec2){0}).light.y;
        if (candela > 0) assert_true(bn_light_tree_chance(&tree, &receiver, 0) > 0);
        lumens += candela * 4 * M_PI / (SIDE * SIDE);
    }
    assert_near(lumens, bn_profile_lumens(lopsided_profile(), 0, 180), 1e-3 * lumens);
    bn_light_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest lamp[] = {
        cmocka_unit_test(test_each_shape_gives_the_light_that_rays_find),
        cmocka_unit_test(test_the_tree_never_overlooks_a_profile_and_its_flux_adds_up),
    };
    return cmocka_run_group_tests(lamp, NULL, NULL);
}
