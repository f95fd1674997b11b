/* pictures.h: rendering the two pictures of a report. */
#pragma once

#include "services/gateway/measure/hidden_render.h"
#include "services/gateway/measure/report.h"

/* Of the spec's view, with its look. It blocks for some seconds. Whether it fails or not, the
 * caller frees the data of both. */
bool bn_report_pictures_render(bn_hidden_render_config config, const Bn__RenderSpec *spec,
                               bn_report_pictures *out, bn_error *err);
