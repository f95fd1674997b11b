/* profile.h: a lamp's intensity by direction, as scene.proto's Profile defines it.
 * Units: candela, lumens and degrees. But for the first two, the calls need a checked profile. */
#pragma once

#include "shared/scene/blob.h"

enum { BN_MAX_PROFILE_ANGLES = 3601 }; /* Of each kind, in a file. */

bool bn_profile_check(const Bn__Profile *profile, bn_error *err);
/* Returns the checked profile, for bn_message_free. */
Bn__Profile *bn_profile_open(const bn_blob *blob, bn_error *err);

/* `c_deg` runs from 0 to 360. */
float bn_profile_candela(const Bn__Profile *profile, float c_deg, float gamma_deg);
/* The flux between two cones. */
double bn_profile_lumens(const Bn__Profile *profile, double from_gamma_deg, double to_gamma_deg);
/* The greatest intensity in any plane, at the gammas with an index from `first` up to `end`. */
float bn_profile_peak(const Bn__Profile *profile, size_t first, size_t end);
