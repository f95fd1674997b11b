/* files.h: storing a still that the direct process has rendered. */
#pragma once

#include "services/gateway/stills/stills.h"

/* Fetches its light, makes its JPEGs and marks it done, with the members of `result`. A still that
 * has been deleted meanwhile is no failure. */
bool bn_stills_store_rendered(bn_stills *stills, const json_t *record, const json_t *result,
                              bn_error *err);
