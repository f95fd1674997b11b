/* environment.h: the scene's own environment under its edit, which may be NULL. */
#pragma once

#include <stdbool.h>

#include "services/gateway/edits/files.h"

/* The kind that the edit names or implies. */
Bn__Environment__Kind bn_environment_kind(const json_t *edit, Bn__Environment__Kind absent);
Bn__Environment__Kind bn_environment_kind_shown(const Bn__Environment *original,
                                                const json_t *edit);
/* The name of the map that it shows, or NULL. */
const char *bn_environment_map(const json_t *edit);

static inline bool bn_kind_is_unitless(Bn__Environment__Kind kind) {
    return kind == BN__ENVIRONMENT__KIND__MAP || kind == BN__ENVIRONMENT__KIND__STUDIO;
}

/* The result points to the map's blob. */
Bn__Environment bn_environment_edited(const Bn__Environment *original, const json_t *edit,
                                      double gain, bn_edits_files files);
/* Whether its light is known in lux. */
bool bn_environment_is_calibrated(const Bn__Environment *original, const json_t *edit,
                                  bn_edits_files files);
json_t *bn_environment_describe(const Bn__Environment *original, const json_t *edit,
                                bn_edits_files files);
