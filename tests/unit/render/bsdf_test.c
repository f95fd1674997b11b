#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/material/albedo.h"
#include "shared/render/material/bsdf.h"
#include "tests/unit/check.h"

enum { BANDS = 8, SECTORS = 8, CELLS = BANDS * SECTORS, STEPS = 40, SAMPLES = 40000 };

typedef struct {
    const char *name;
    float metallic, specular, transmission, coat, sheen, translucency;
    bool solid, inside, unbent;
} kind;

static const kind KINDS[] = {
    {"matte"},
    {"metal", .metallic = 1},
    {"plastic", .specular = 1},
    {"half metal", .metallic = 0.5f, .specular = 1},
    {"thin glass", .specular = 1, .transmission = 1},
    {"solid glass", .specular = 1, .transmission = 1, .solid = true},
    {"solid glass from inside", .specular = 1, .transmission = 1, .solid = true, .inside = true},
    {"solid glass to a diffused ray", .specular = 1, .transmission = 1, .solid = true,
     .unbent = true},
    {"curtain", .specular = 1, .translucency = 0.6f},
    {"lacquer", .specular = 1, .coat = 1},
    {"velvet", .specular = 1, .sheen = 1},
};

static bn_bsdf white(const kind *k, float roughness, float cosine) {
    bn_albedo_prepare();
    bn_material_values values = {.color = bn_splat(1),
                                 .alpha = 1,
                                 .metallic = k->metallic,
                                 .roughness = roughness,
                                 .ior = 1.5f,
                                 .specular = k->specular,
                                 .specular_color = bn_splat(1),
                                 .transmission = k->transmission,
                                 .solid = k->solid,
                                 .translucency = k->translucency,
                                 .translucent_color = bn_splat(1),
                                 .coat = k->coat,
                                 .coat_roughness = roughness,
                                 .sheen_color = bn_splat(k->sheen),
                                 .sheen_roughness = roughness,
                                 .normal = {0, 0, 1},
                                 .coat_normal = {0, 0, 1}};
    bn_bsdf bsdf;
    bn_bsdf_make(&bsdf, &values, bn_v3(bn_sine_from_cosine(cosine), 0, cosine),
                 &(bn_boundary){k->inside ? 1 / 1.5f : 1.5f, k->unbent, cosine, 1});
    return bsdf;
}

static bn_bounce draw(const bn_bsdf *bsdf, bn_rng *rng) {
    bn_vec2 u = bn_rng_vec2(rng);
    return bn_bsdf_sample(bsdf, u, bn_rng_float(rng));
}

static int cell_of(bn_vec3 in) {
    double turn = atan2f(in.y, in.x) / (2 * M_PI), band = (in.z + 1) / 2 * BANDS;
    return (int)fmin(band, BANDS - 1) * SECTORS +
           (int)fmin((turn < 0 ? turn + 1 : turn) * SECTORS, SECTORS - 1);
}

/* In steps of equal angle, which resolve a lobe at a pole as well as any other. */
static double integrate_pdf(const bn_bsdf *bsdf, int cell) {
    int band = cell / SECTORS;
    double from = acos(2.0 * (band + 1) / BANDS - 1), to = acos(2.0 * band / BANDS - 1), sum = 0;
    for (int row = 0; row < 2 * STEPS; row++)
        for (int column = 0; column < STEPS; column++) {
            double angle = from + (to - from) * (row + 0.5) / (2 * STEPS);
            double turns = (cell % SECTORS + (column + 0.5) / STEPS) / SECTORS;
            sum += bn_bsdf_evaluate(bsdf, bn_direction_at((float)cos(angle), (float)turns)).pdf *
                   sin(angle);
        }
    return sum * (to - from) / (2 * STEPS) * 2 * M_PI / (SECTORS * STEPS);
}

/* Samples that are lost below the surface, and cells too rare to judge, share one more cell. */
static double chi_squared(const bn_bsdf *bsdf) {
    bn_rng rng = bn_rng_seed(1);
    double seen[CELLS] = {0}, chi2 = 0, rest_seen = SAMPLES, rest_expected = SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        bn_bounce bounce = draw(bsdf, &rng);
        if (bounce.pdf > 0) seen[cell_of(bounce.in)]++;
    }
    for (int cell = 0; cell < CELLS; cell++) {
        double expected = SAMPLES * integrate_pdf(bsdf, cell);
        if (expected < 10) continue;
        chi2 += pow(seen[cell] - expected, 2) / expected;
        rest_seen -= seen[cell];
        rest_expected -= expected;
    }
    return chi2 + pow(rest_seen - rest_expected, 2) / fmax(rest_expected, 100);
}

static void test_samples_follow_their_pdf(void **state) {
    for (const kind *k = KINDS; k < KINDS + BN_COUNT(KINDS); k++)
        for (int i = 0; i < 4; i++) {
            bn_bsdf bsdf = white(k, i & 1 ? 0.9f : 0.45f, i & 2 ? 0.9f : 0.35f);
            double chi2 = chi_squared(&bsdf);
            /* At most 64 degrees of freedom: a correct sampler fails for 1 seed in 100,000. */
            if (!(chi2 < 124.5)) fail_msg("%s, case %d: chi squared is %g", k->name, i, chi2);
        }
}

static void test_white_loses_and_gains_no_light(void **state) {
    bn_rng rng = bn_rng_seed(2);
    for (const kind *k = KINDS; k < KINDS + BN_COUNT(KINDS); k++)
        for (int tenths = 0; tenths <= 10; tenths++)
            for (int view = 1; view <= 5; view += 2) {
                bn_bsdf bsdf = white(k, 0.1f * (float)tenths, 0.2f * (float)view);
                double total = 0;
                for (int i = 0; i < SAMPLES; i++) {
                    bn_bounce bounce = draw(&bsdf, &rng);
                    total += bounce.diffuse.y + bounce.glossy.y;
                }
                total = total / SAMPLES + bsdf.clear.y;
                if (!(fabs(total - 1) < 0.02))
                    fail_msg("%s, roughness %d/10, view %d: %g", k->name, tenths, view, total);
            }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_follow_their_pdf),
        cmocka_unit_test(test_white_loses_and_gains_no_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
