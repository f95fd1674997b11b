/* ies.c: IES LM-63, in its editions from 1986 to 2019. */
#include <math.h>
#include <string.h>

#include "services/importer/photometry/fitting.h"
#include "shared/scene/profile.h"

static const double FOOT_M = 0.3048;

/* What follows "TILT=", or NULL for any other line. */
static const char *tilt_of(const char *line) {
    line += strspn(line, " \t");
    if (g_ascii_strncasecmp(line, "TILT", 4) != 0) return NULL;
    line += 4 + strspn(line + 4, " \t");
    return *line == '=' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

bool bn_ies_is(const char *text) {
    if (g_ascii_strncasecmp(text, "IESNA", 5) == 0 || g_ascii_strncasecmp(text, "IES:", 4) == 0)
        return true;
    for (; *text; text += strspn(text, "\r\n")) {
        if (tilt_of(text)) return true;
        text += strcspn(text, "\r\n");
    }
    return false;
}

static void take_keyword(const char *line, const char *keyword, char **out) {
    size_t length = strlen(keyword);
    if (!*out && g_ascii_strncasecmp(line, keyword, length) == 0)
        *out = g_strstrip(g_strdup(line + length));
}

static bool read_tilt(bn_lines *lines, const char *tilt, bn_fitting *out, bn_error *err) {
    if (g_ascii_strcasecmp(tilt, "NONE") == 0) return true;
    if (g_ascii_strcasecmp(tilt, "INCLUDE") != 0)
        return bn_lines_fail(lines, err,
                             "TILT names a second file, \"%s\", which is not supported: ask the "
                             "maker for TILT=INCLUDE, or write TILT=NONE if the lamp does not lean",
                             tilt);
    double geometry = 0, count = 0;
    return bn_lines_number(lines, (bn_quantity){"the lamp's position in the fitting", 1, 3, true},
                           &geometry, err) &&
           bn_lines_number(lines, (bn_quantity){"the number of tilt angles", 1, 361, true}, &count,
                           err) &&
           bn_lines_numbers(lines, (bn_quantity){"a tilt angle", 0, 180, .rising = true},
                            (size_t)count, &out->tilts_deg, err) &&
           bn_lines_numbers(lines, (bn_quantity){"a tilt factor", 0, 10}, (size_t)count,
                            &out->tilt_factors, err);
}

/* Up to the numbers of the lamp. *edition_has_year: it is of 1995 or later. */
static bool read_keywords(bn_lines *lines, bn_fitting *out, bool *edition_has_year, bn_error *err) {
    for (;;) {
        g_autofree char *line = bn_lines_text(lines);
        if (!line) return bn_lines_fail(lines, err, "the file ends before its TILT= line");
        if (tilt_of(line)) return read_tilt(lines, tilt_of(line), out, err);
        g_autofree char *upper = g_ascii_strup(line, -1);
        *edition_has_year |= g_str_has_prefix(upper, "IES") && strstr(upper, "LM-63-") &&
                             !strstr(upper, "1986") && !strstr(upper, "1991");
        take_keyword(line, "[MANUFAC]", &out->manufacturer);
        take_keyword(line, "[LUMINAIRE]", &out->name);
        take_keyword(line, "[LUMCAT]", &out->catalog);
    }
}

enum {
    LAMPS,
    LUMENS_PER_LAMP,
    MULTIPLIER,
    VERTICAL_COUNT,
    HORIZONTAL_COUNT,
    TYPE,
    UNITS,
    WIDTH,
    LENGTH,
    HEIGHT,
    BALLAST_FACTOR,
    BALLAST_LAMP_FACTOR,
    WATTS,
    HEADER_NUMBERS
};

static const bn_quantity HEADER[HEADER_NUMBERS] = {
    [LAMPS] = {"the number of lamps", 0, 1e6, true},
    [LUMENS_PER_LAMP] = {"the lumens per lamp", -1, 1e9},
    [MULTIPLIER] = {"the candela multiplier", 1e-9, 1e9},
    [VERTICAL_COUNT] = {"the number of vertical angles", 2, BN_MAX_PROFILE_ANGLES, true},
    [HORIZONTAL_COUNT] = {"the number of horizontal angles", 1, BN_MAX_PROFILE_ANGLES, true},
    [TYPE] = {"the photometric type", 1, 3, true},
    [UNITS] = {"the unit of length (1 for feet, 2 for metres)", 1, 2, true},
    [WIDTH] = {"the width", -1e4, 1e4},
    [LENGTH] = {"the length", -1e4, 1e4},
    [HEIGHT] = {"the height", -1e4, 1e4},
    [BALLAST_FACTOR] = {"the ballast factor", 0, 100},
    [BALLAST_LAMP_FACTOR] = {"the number after the ballast factor", 0, 100},
    [WATTS] = {"the wattage", -1, 1e7},
};

/* A negative side marks a round opening. Until 1995 a circle gave only its width. */
static void set_opening(bn_fitting *out, const double header[HEADER_NUMBERS]) {
    double unit_m = header[UNITS] == 1 ? FOOT_M : 1;
    out->round = header[WIDTH] < 0 || header[LENGTH] < 0;
    out->along_c90_m =
        unit_m * fabs(header[WIDTH] != 0 || !out->round ? header[WIDTH] : header[LENGTH]);
    out->along_c0_m =
        unit_m * fabs(header[LENGTH] != 0 || !out->round ? header[LENGTH] : header[WIDTH]);
}

/* The first and last horizontal angles say which part of the distribution was left out. */
static bool find_symmetry(const bn_lines *lines, bn_fitting *out, bn_error *err) {
    const GArray *angles = out->horizontal_deg;
    double first = bn_number_at(angles, 0), last = bn_last_number(angles), widest_step = 0;
    if (out->type != BN_TYPE_C) {
        out->mirrored_about_c0 = first == 0;
        return last > first ||
               bn_lines_fail(lines, err, "types A and B need two horizontal angles or more");
    }
    for (size_t i = 1; i < angles->len; i++)
        widest_step = fmax(widest_step, bn_number_at(angles, i) - bn_number_at(angles, i - 1));
    out->mirrored_about_c0 = first == 0 && (last == 90 || last == 180);
    out->mirrored_about_c90 =
        (first == 0 && last == 90) || (fabs(first) == 90 && last == first + 180);
    bool goes_round = last - first <= 360 && first + 360 - last <= 1.01 * widest_step;
    return first == last || out->mirrored_about_c0 || out->mirrored_about_c90 || goes_round ||
           bn_lines_fail(lines, err,
                         "the horizontal angles run from %g to %g, which leaves the rest unknown: "
                         "they must run from 0 to 90, 180 or 360, or from 90 to 270",
                         first, last);
}

static bool read_table(bn_lines *lines, const double header[HEADER_NUMBERS], bn_fitting *out,
                       bn_error *err) {
    size_t rows = (size_t)header[HORIZONTAL_COUNT], columns = (size_t)header[VERTICAL_COUNT];
    bool type_c = out->type == BN_TYPE_C;
    bn_quantity vertical = {"a vertical angle", type_c ? 0 : -90, type_c ? 180 : 90,
                            .rising = true};
    bn_quantity horizontal = {"a horizontal angle", -180, type_c ? 360 : 180, .rising = true};
    /* Instruments leave slightly negative values where it is dark. */
    bn_quantity intensity = {"an intensity", -1, 1e9};
    return bn_lines_numbers(lines, vertical, columns, &out->vertical_deg, err) &&
           bn_lines_numbers(lines, horizontal, rows, &out->horizontal_deg, err) &&
           find_symmetry(lines, out, err) &&
           bn_lines_numbers(lines, intensity, rows * columns, &out->candela, err) &&
           bn_lines_finish(lines, err);
}

/* Makers write 0 for a factor that they do not know. */
static double factor(double value) { return value > 0 ? value : 1; }

bool bn_ies_read(bn_lines *lines, bn_fitting *out, bn_error *err) {
    bool edition_has_year = false;
    double header[HEADER_NUMBERS];
    if (!read_keywords(lines, out, &edition_has_year, err)) return false;
    for (size_t i = 0; i < HEADER_NUMBERS; i++)
        if (!bn_lines_number(lines, HEADER[i], &header[i], err)) return false;
    out->format = "IES";
    out->type = (bn_goniometer)header[TYPE];
    out->watts = fmax(header[WATTS], 0);
    /* The second factor was dropped in 1995, and since 2019 its place says how the file was made.
     */
    out->multiplier = header[MULTIPLIER] * factor(header[BALLAST_FACTOR]) *
                      (edition_has_year ? 1 : factor(header[BALLAST_LAMP_FACTOR]));
    set_opening(out, header);
    return read_table(lines, header, out, err);
}
