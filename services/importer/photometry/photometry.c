#include "services/importer/photometry/photometry.h"

#include <math.h>
#include <string.h>

#include "services/importer/input/text.h"
#include "services/importer/photometry/unfold.h"
#include "shared/base/message.h"
#include "shared/scene/profile.h"

enum { MAX_FILE_MB = 32, CURVE_STEP_DEG = 2 };
/* A larger opening is a slip: some makers write millimetres where metres belong. */
static const double MAX_OPENING_M = 10;

/* The intensity on the way from straight down through the plane to straight up, and back through
 * the opposite plane. */
static json_t *polar_curve(const Bn__Profile *profile, float c_deg) {
    json_t *curve = json_array();
    for (int angle = 0; angle < 360; angle += CURVE_STEP_DEG) {
        float candela = angle <= 180
                            ? bn_profile_candela(profile, c_deg, (float)angle)
                            : bn_profile_candela(profile, c_deg + 180, (float)(360 - angle));
        json_array_append_new(curve, json_real(round(candela * 10.0) / 10));
    }
    return curve;
}

static json_t *tilt_table(const bn_fitting *fitting) {
    json_t *table = json_array();
    for (size_t i = 0; fitting->tilts_deg && i < fitting->tilts_deg->len; i++)
        json_array_append_new(table, json_pack("[ff]", bn_number_at(fitting->tilts_deg, i),
                                               bn_number_at(fitting->tilt_factors, i)));
    return table;
}

static json_t *text_or_null(const char *text) { return text && *text ? json_string(text) : NULL; }
static json_t *amount_or_null(double amount) { return amount > 0 ? json_real(amount) : NULL; }

static json_t *describe(bn_fitting *fitting, const Bn__Profile *profile) {
    if (fmax(fitting->along_c0_m, fitting->along_c90_m) > MAX_OPENING_M) {
        json_array_append_new(fitting->notes,
                              json_sprintf("Its luminous size of %g x %g m cannot be right, and is "
                                           "left out.",
                                           fitting->along_c0_m, fitting->along_c90_m));
        fitting->along_c0_m = fitting->along_c90_m = 0;
    }
    double lumens = bn_profile_lumens(profile, 0, 180);
    // clang-format off
    return json_pack("{ss so? so? so? sf sf sf so? so? sf sf sb so s{si so so} sO}",
        "format", fitting->format,
        "manufacturer", text_or_null(fitting->manufacturer),
        "luminaire", text_or_null(fitting->name),
        "catalog", text_or_null(fitting->catalog),
        "lumens", lumens,
        "upward_lumens", bn_profile_lumens(profile, 90, 180),
        "peak_cd", bn_profile_peak(profile, 0, profile->n_gamma_deg),
        "watts", amount_or_null(fitting->watts),
        "kelvin", amount_or_null(fitting->kelvin),
        "width", fitting->along_c0_m,
        "height", fitting->along_c90_m,
        "round", fitting->round,
        "tilt", tilt_table(fitting),
        "polar", "step_deg", CURVE_STEP_DEG, "c0", polar_curve(profile, 0),
                 "c90", polar_curve(profile, 90),
        "notes", fitting->notes);
    // clang-format on
}

static bool read_fitting(const char *text, bn_fitting *out, bn_error *err) {
    bn_lines lines = {text, .line = 1, .last_read = 1};
    if (!text[strspn(text, " \t\r\n")]) return bn_fail(err, "line 1: the file is empty");
    if (bn_ies_is(text)) return bn_ies_read(&lines, out, err);
    if (bn_eulumdat_is(text)) return bn_eulumdat_read(&lines, out, err);
    return bn_fail(err, "line 1: this is not a photometric file that Bounce reads: an IES LM-63 "
                        "file has a TILT= line, and a EULUMDAT file a number on its second line");
}

bool bn_photometry_compile(const bn_blob *file, json_t *report, bn_bytes *profile, bn_error *err) {
    if (file->size > (size_t)MAX_FILE_MB << 20)
        return bn_fail(err, "a photometric file may not be larger than %d MB", MAX_FILE_MB);
    g_autofree uint8_t *text = bn_text_of_file(file).data;
    json_auto_t *notes = json_array();
    bn_fitting fitting = {.notes = notes};
    Bn__Profile *table =
        read_fitting((const char *)text, &fitting, err) ? bn_fitting_unfold(&fitting) : NULL;
    bool ok = table && bn_profile_check(table, err) &&
              (bn_profile_lumens(table, 0, 180) > 1e-6 ||
               bn_fail(err, "the fitting gives no light: all its intensities are 0"));
    if (ok) {
        json_object_update_new(report, describe(&fitting, table));
        *profile = bn_message_pack(table);
    }
    bn_message_free(table);
    bn_fitting_clear(&fitting);
    return ok;
}
