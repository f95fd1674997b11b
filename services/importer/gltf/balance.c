/* By default Blender multiplies its lamps' watts by 683, to make lumens, and leaves its emissive
 * surfaces alone. Its other two lighting modes multiply nothing, and the file names no mode. */
#include "services/importer/gltf/document.h"

static const double LUMENS_PER_WATT = 683;

/* Whether it could have been typed: three digits at most. */
static bool is_round(double x) {
    double digits = x / pow(10, floor(log10(x)) - 2);
    return fabs(digits - round(digits)) < 1e-3;
}

static bool shows_lumens(const Bn__Lamp *lamp) {
    double total = lamp->intensity * (lamp->kind == BN__LAMP__KIND__DIRECTIONAL ? 1 : 4 * M_PI);
    if (is_round(total / LUMENS_PER_WATT)) return true;
    if (is_round(total) || is_round(lamp->intensity)) return false;
    /* A value from a slider: in lumens, a sun has hundreds and a bulb thousands. */
    return lamp->intensity > 100;
}

void bn_gltf_balance_emission(bn_raw_scene *raw) {
    bool emits = false;
    for (size_t i = 0; i < raw->placements.count; i++)
        emits |= raw->materials.items[raw->placements.items[i].material]->emission != NULL;
    long votes = 0;
    for (size_t i = 0; i < raw->lamps.count; i++)
        if (raw->lamps.items[i]->intensity > 0) votes += shows_lumens(raw->lamps.items[i]) ? 1 : -1;
    if (!emits || votes <= 0) return;
    raw->emission_gain = (float)LUMENS_PER_WATT;
    bn_raw_note(raw, "Blender exports lamps 683 times too strong for its emissive surfaces, so "
                     "those get a gain of 683 unless you set a gain yourself.");
}
