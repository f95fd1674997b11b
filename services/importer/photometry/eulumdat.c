/* eulumdat.c: EULUMDAT (.ldt), which has one value a line and intensities per 1,000 lumens. */
#include <math.h>
#include <string.h>

#include "services/importer/photometry/fitting.h"
#include "shared/base/color.h"
#include "shared/scene/profile.h"

enum { LINES_A_LAMP_SET = 6, DIRECT_RATIOS = 10 };
typedef enum { ASYMMETRIC, AXIAL, ABOUT_C0, ABOUT_C90, ABOUT_BOTH } symmetry;

typedef struct {
    symmetry symmetry;
    size_t planes, gammas;
} layout;

/* It has no signature, but its second line is a lone number. */
bool bn_eulumdat_is(const char *text) {
    bn_lines lines = {text};
    g_free(bn_lines_text(&lines));
    return bn_lines_lone_number(&lines, (bn_quantity){"", -1e9, 1e9, true}, &(double){0},
                                &(bn_error){0});
}

/* A file that ends early fails at the next number. */
static void skip(bn_lines *lines, size_t count) {
    for (size_t i = 0; i < count; i++) g_free(bn_lines_text(lines));
}

static bool read_layout(bn_lines *lines, layout *out, bn_error *err) {
    static const bn_quantity QUANTITIES[] = {
        {"the type of fitting", 0, 4, true},
        {"the symmetry", ASYMMETRIC, ABOUT_BOTH, true},
        {"the number of C-planes", 1, BN_MAX_PROFILE_ANGLES, true},
        {"the angle between C-planes", 0, 360},
        {"the number of intensities in a C-plane", 2, BN_MAX_PROFILE_ANGLES, true},
        {"the angle between intensities", 0, 180},
    };
    double values[G_N_ELEMENTS(QUANTITIES)];
    for (size_t i = 0; i < G_N_ELEMENTS(QUANTITIES); i++)
        if (!bn_lines_lone_number(lines, QUANTITIES[i], &values[i], err)) return false;
    *out = (layout){(symmetry)values[1], (size_t)values[2], (size_t)values[4]};
    return true;
}

/* The length lies along C90. A width of 0 marks a round opening. */
static bool read_opening(bn_lines *lines, bn_fitting *out, bn_error *err) {
    double length_mm = 0, width_mm = 0;
    if (!bn_lines_lone_number(lines, (bn_quantity){"the luminous length", 0, 1e6}, &length_mm,
                              err) ||
        !bn_lines_lone_number(lines, (bn_quantity){"the luminous width", 0, 1e6}, &width_mm, err))
        return false;
    out->round = width_mm == 0;
    out->along_c90_m = length_mm / 1000;
    out->along_c0_m = (out->round ? length_mm : width_mm) / 1000;
    return true;
}

/* The flux is that of the whole set. Several sets are alternatives, of which the first is taken. */
static bool read_lamps(bn_lines *lines, bn_fitting *out, bn_error *err) {
    double conversion = 0, tilt_deg = 0, sets = 0, lumens = 0;
    if (!bn_lines_lone_number(lines, (bn_quantity){"the conversion factor", 0, 1e6}, &conversion,
                              err) ||
        !bn_lines_lone_number(lines, (bn_quantity){"the tilt", -360, 360}, &tilt_deg, err) ||
        !bn_lines_lone_number(lines, (bn_quantity){"the number of lamp sets", 1, 100, true}, &sets,
                              err))
        return false;
    skip(lines, 2); /* The count and the type of the lamps. */
    if (!bn_lines_lone_number(lines, (bn_quantity){"the lamps' flux", 1e-3, 1e9}, &lumens, err))
        return false;
    g_autofree char *color = bn_lines_text(lines);
    skip(lines, 1); /* Their colour rendering. */
    if (!bn_lines_lone_number(lines, (bn_quantity){"the wattage", 0, 1e7}, &out->watts, err))
        return false;
    skip(lines, LINES_A_LAMP_SET * ((size_t)sets - 1));

    double kelvin = g_ascii_strtod(color ? color : "", NULL); /* Free text, often "3000K". */
    out->kelvin = kelvin >= BN_MIN_KELVIN && kelvin <= BN_MAX_KELVIN ? kelvin : 0;
    out->multiplier = (conversion > 0 ? conversion : 1) * lumens / 1000;
    if (sets > 1)
        json_array_append_new(out->notes, json_sprintf("Of the file's %.0f lamp sets, the first is "
                                                       "used: %g lumens.",
                                                       sets, lumens));
    if (tilt_deg != 0)
        json_array_append_new(out->notes,
                              json_sprintf("It was measured leaning by %g degrees, which "
                                           "is part of its distribution.",
                                           tilt_deg));
    return true;
}

/* All planes are listed, but a symmetric fitting stores only some: leaves the angles of those. */
static void keep_stored_planes(GArray **angles, layout shape) {
    size_t first = shape.symmetry == ABOUT_C90 ? 3 * shape.planes / 4 : 0;
    size_t counts[] = {[ASYMMETRIC] = shape.planes,
                       [AXIAL] = 1,
                       [ABOUT_C0] = shape.planes / 2 + 1,
                       [ABOUT_C90] = shape.planes / 2 + 1,
                       [ABOUT_BOTH] = shape.planes / 4 + 1};
    GArray *stored = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < counts[shape.symmetry]; i++)
        g_array_append_val(stored, g_array_index(*angles, double, (first + i) % shape.planes));
    g_array_unref(*angles);
    *angles = stored;
}

static bool read_table(bn_lines *lines, layout shape, bn_fitting *out, bn_error *err) {
    if (!bn_lines_numbers(lines, (bn_quantity){"a C-plane's angle", 0, 360, .rising = true},
                          shape.planes, &out->horizontal_deg, err) ||
        !bn_lines_numbers(lines, (bn_quantity){"a gamma angle", 0, 180, .rising = true},
                          shape.gammas, &out->vertical_deg, err))
        return false;
    /* Some programs store every plane that they list, whatever the symmetry. */
    if (bn_lines_numbers_left(*lines) != shape.planes * shape.gammas)
        keep_stored_planes(&out->horizontal_deg, shape);
    out->mirrored_about_c0 = shape.symmetry == ABOUT_C0 || shape.symmetry == ABOUT_BOTH;
    out->mirrored_about_c90 = shape.symmetry == ABOUT_C90 || shape.symmetry == ABOUT_BOTH;
    return bn_lines_numbers(lines, (bn_quantity){"an intensity", -1, 1e9},
                            out->horizontal_deg->len * shape.gammas, &out->candela, err) &&
           bn_lines_finish(lines, err);
}

bool bn_eulumdat_read(bn_lines *lines, bn_fitting *out, bn_error *err) {
    lines->decimal_commas = true;
    out->format = "EULUMDAT";
    out->type = BN_TYPE_C;
    out->manufacturer = bn_lines_text(lines);
    layout shape = {0};
    if (!read_layout(lines, &shape, err)) return false;
    skip(lines, 1); /* The report's number. */
    out->name = bn_lines_text(lines);
    out->catalog = bn_lines_text(lines);
    skip(lines, 5); /* The file's name and date, and the size of the housing. */
    if (!read_opening(lines, out, err)) return false;
    skip(lines, 6); /* Four luminous heights, and two ratios that the intensities imply. */
    if (!read_lamps(lines, out, err)) return false;
    skip(lines, DIRECT_RATIOS);
    return read_table(lines, shape, out, err);
}
