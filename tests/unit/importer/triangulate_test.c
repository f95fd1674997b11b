/* Every point inside a face must lie in exactly one of its triangles, and no point outside it. */
#include <stdbool.h>

#include "services/importer/polygon/triangulate.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { MAX_POINTS = 600, MAX_RINGS = 80 };

typedef struct {
    bn_point points[MAX_POINTS];
    uint32_t ends[MAX_RINGS], count, rings;
} face;

static void add(face *f, double x, double y) { f->points[f->count++] = (bn_point){{x, y, 0}}; }
static void end_ring(face *f) { f->ends[f->rings++] = f->count; }

static double turn(bn_point a, bn_point b, bn_point c) {
    return bn_point_cross(bn_point_between(a, b), bn_point_between(a, c)).at[2];
}

static bool is_inside(const face *f, bn_point p) {
    bool inside = false;
    for (uint32_t ring = 0, start = 0; ring < f->rings; start = f->ends[ring++])
        for (uint32_t i = start; i < f->ends[ring]; i++) {
            bn_point a = f->points[i], b = f->points[i + 1 < f->ends[ring] ? i + 1 : start];
            if ((a.at[1] > p.at[1]) != (b.at[1] > p.at[1]))
                inside ^= (turn(a, b, p) > 0) == (b.at[1] > a.at[1]);
        }
    return inside;
}

/* The face lies within 10 of the origin. */
static void check_cover(const face *f, bn_rng *rng) {
    static uint32_t triangles[MAX_POINTS + 2 * MAX_RINGS][3];
    size_t count = bn_triangulate(f->points, f->ends, f->rings, triangles);
    double winding = bn_polygon_area_vector(f->points, f->ends[0]).at[2];
    for (int probe = 0; probe < 300; probe++) {
        bn_point p = {
            {20.0 * bn_rng_float(rng) - 10 + 1e-9, 20.0 * bn_rng_float(rng) - 10 + 3e-10, 0}};
        int covers = 0;
        for (size_t i = 0; i < count; i++) {
            bn_point a = f->points[triangles[i][0]], b = f->points[triangles[i][1]],
                     c = f->points[triangles[i][2]];
            assert_true(turn(a, b, c) * winding >= 0);
            covers += turn(a, b, p) * winding > 0 && turn(b, c, p) * winding > 0 &&
                      turn(c, a, p) * winding > 0;
        }
        assert_int_equal(covers, is_inside(f, p));
    }
}

static void add_star(face *f, bn_rng *rng, double x, double y, double least, double most,
                     int corners) {
    double way = bn_rng_float(rng) < 0.5f ? 1 : -1, start = 7.0 * bn_rng_float(rng);
    for (int i = 0; i < corners; i++) {
        double angle = start + way * 2 * M_PI * i / corners,
               radius = least + (most - least) * bn_rng_float(rng);
        add(f, x + radius * cos(angle), y + radius * sin(angle));
    }
    end_ring(f);
}

static void add_square(face *f, double left, double bottom, double side) {
    add(f, left, bottom);
    add(f, left + side, bottom);
    add(f, left + side, bottom + side);
    add(f, left, bottom + side);
    end_ring(f);
}

static void test_jagged_faces_with_jagged_holes(void **state) {
    for (uint64_t seed = 0; seed < 150; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        face f = {0};
        add_star(&f, &rng, 0, 0, 7.5, 10, 12 + (int)seed);
        for (int x = -4; x <= 4; x += 2)
            for (int y = -4; y <= 4; y += 2)
                if (bn_rng_float(&rng) < 0.5f)
                    add_star(&f, &rng, x, y, 0.2, 0.95, 3 + (int)(seed % 9));
        check_cover(&f, &rng);
    }
}

/* Rows of windows put many corners on one line; with a side of 2, they touch corner to corner. */
static void test_windows_in_rows_and_windows_that_touch(void **state) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        face f = {0};
        int side = 1 + (int)(seed % 2);
        add_square(&f, -10, -10, 20);
        for (int x = -8; x < 8; x += 2)
            for (int y = -8; y < 8; y += 2)
                if ((side == 1 || (x + y) % 4 == 0) && bn_rng_float(&rng) < 0.6f)
                    add_square(&f, x, y, side);
        check_cover(&f, &rng);
    }
}

/* OBJ and FBX have no holes, so exporters run the outline in and out along one edge. */
static void test_a_keyhole_with_repeated_and_flat_corners(void **state) {
    static const double CORNERS[][2] = {{-9, -9}, {0, -9},  {9, -9}, {9, -9}, {9, 9},  {-9, 9},
                                        {-9, -9}, {-3, -3}, {-3, 3}, {3, 3},  {3, -3}, {-3, -3}};
    bn_rng rng = bn_rng_seed(1);
    for (int first = 0; first < 12; first++) {
        face f = {0};
        for (int i = 0; i < 12; i++)
            add(&f, CORNERS[(first + i) % 12][0], CORNERS[(first + i) % 12][1]);
        end_ring(&f);
        check_cover(&f, &rng);
    }
}

static void test_a_spiral(void **state) {
    face f = {0};
    for (int i = 0; i < 400; i++) {
        double angle = 0.1 * (i < 200 ? i : 399 - i), radius = 1 + 0.35 * angle + (i < 200);
        add(&f, radius * cos(angle), radius * sin(angle));
    }
    end_ring(&f);
    bn_rng rng = bn_rng_seed(1);
    check_cover(&f, &rng);
}

int main(void) {
    const struct CMUnitTest triangulate[] = {
        cmocka_unit_test(test_jagged_faces_with_jagged_holes),
        cmocka_unit_test(test_windows_in_rows_and_windows_that_touch),
        cmocka_unit_test(test_a_keyhole_with_repeated_and_flat_corners),
        cmocka_unit_test(test_a_spiral),
    };
    return cmocka_run_group_tests(triangulate, NULL, NULL);
}
