/* grid_chart.h: a plane's values as a false-colour grid with its numbers and a legend, in HTML. */
#pragma once

#include <glib.h>

#include "services/gateway/measure/quantity.h"

void bn_grid_chart(GString *page, const json_t *plane, bn_quantity_kind kind);
