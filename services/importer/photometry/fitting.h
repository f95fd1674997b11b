/* fitting.h: what a photometric file says, before its symmetry is unfolded.
 * Ownership: a reader fills a zeroed fitting, which is then for bn_fitting_clear even on failure.
 */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "services/importer/photometry/lines.h"

/* How the table's angles are measured. The values are those of LM-63. */
typedef enum { BN_TYPE_C = 1, BN_TYPE_B, BN_TYPE_A } bn_goniometer;

typedef struct {
    const char *format;
    char *manufacturer, *name, *catalog; /* Each may be NULL. */
    double watts, kelvin;                /* 0 if unknown. */
    double along_c0_m, along_c90_m;      /* The luminous opening. */
    bool round;
    GArray *tilts_deg, *tilt_factors; /* The output when leaning; NULL if it does not matter. */

    /* Arrays of doubles. `candela` has a value for each vertical angle of each horizontal one. */
    bn_goniometer type;
    GArray *horizontal_deg, *vertical_deg, *candela;
    double multiplier;
    bool mirrored_about_c0, mirrored_about_c90;
    json_t *notes; /* Borrowed. */
} bn_fitting;

bool bn_ies_is(const char *text);
bool bn_ies_read(bn_lines *lines, bn_fitting *out, bn_error *err);
bool bn_eulumdat_is(const char *text);
bool bn_eulumdat_read(bn_lines *lines, bn_fitting *out, bn_error *err);

static inline double bn_number_at(const GArray *numbers, size_t index) {
    return g_array_index(numbers, double, index);
}
static inline double bn_last_number(const GArray *numbers) {
    return bn_number_at(numbers, numbers->len - 1);
}

static inline void bn_fitting_clear(bn_fitting *fitting) {
    g_free(fitting->manufacturer);
    g_free(fitting->name);
    g_free(fitting->catalog);
    GArray *arrays[] = {fitting->tilts_deg, fitting->tilt_factors, fitting->horizontal_deg,
                        fitting->vertical_deg, fitting->candela};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        if (arrays[i]) g_array_unref(arrays[i]);
}
