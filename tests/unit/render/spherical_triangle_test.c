#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/math/spherical_triangle.h"
#include "tests/unit/check.h"

enum { SAMPLES = 40000, PIECES = 6 };

static bool holds(const bn_spherical_triangle *t, bn_vec3 direction) {
    float ab = bn_dot(bn_cross(t->a, t->b), direction),
          bc = bn_dot(bn_cross(t->b, t->c), direction);
    float ca = bn_dot(bn_cross(t->c, t->a), direction);
    return ab * bc >= 0 && bc * ca >= 0;
}

/* Its medians cut a triangle into six pieces, each of which must get its share of the solid angle.
 */
static double chi_squared(const bn_vec3 corners[3]) {
    bn_spherical_triangle whole = bn_spherical_triangle_of(corners[0], corners[1], corners[2]);
    bn_vec3 middle = bn_add(corners[0], bn_add(corners[1], corners[2]));
    bn_spherical_triangle pieces[PIECES];
    for (int i = 0; i < PIECES; i++) {
        bn_vec3 corner = corners[i / 2], other = corners[(i / 2 + 1 + i % 2) % 3];
        pieces[i] = bn_spherical_triangle_of(corner, bn_add(corner, other), middle);
    }
    bn_rng rng = bn_rng_seed(1);
    double seen[PIECES] = {0}, chi2 = 0;
    for (int i = 0; i < SAMPLES; i++) {
        bn_vec3 direction = bn_spherical_triangle_sample(&whole, bn_rng_vec2(&rng));
        for (int k = 0; k < PIECES; k++) seen[k] += holds(&pieces[k], direction);
    }
    for (int k = 0; k < PIECES; k++) {
        double expected = SAMPLES * pieces[k].solid_angle / whole.solid_angle;
        chi2 += pow(seen[k] - expected, 2) / expected;
    }
    return chi2;
}

static void test_samples_are_even_over_the_solid_angle(void **state) {
    const bn_vec3 triangles[][3] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                    {{-1, -1, 0.05f}, {3, -0.5f, 0.05f}, {0, 2, 0.05f}},
                                    {{0.1f, 0, 0.2f}, {0.2f, 4, 0.2f}, {1, 0, 0.2f}}};
    assert_near(
        bn_spherical_triangle_of(triangles[0][0], triangles[0][1], triangles[0][2]).solid_angle,
        M_PI / 2, 1e-6);
    /* Five degrees of freedom: a correct sampler fails for 1 seed in 10,000. */
    for (size_t i = 0; i < BN_COUNT(triangles); i++)
        assert_near(chi_squared(triangles[i]), 0, 25.7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_are_even_over_the_solid_angle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
