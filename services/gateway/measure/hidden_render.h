/* hidden_render.h: rendering in a workspace that nobody watches, and waiting for the result.
 * Threads: one at a time. The calls block. */
#pragma once

#include <stdatomic.h>

#include "services/gateway/renderer/renderer.h"
#include "shared/base/file.h"

typedef struct {
    bn_renderer *renderer;
    atomic_uint_fast64_t *next_epoch;
    const atomic_bool *cancel;
} bn_hidden_render_config;

typedef struct {
    bn_hidden_render_config config;
    Bn__RenderSpec *spec;
    char workspace[48];
} bn_hidden_render;

/* Takes a copy of the spec, whose workspace, epoch and revisions it sets. */
bn_hidden_render bn_hidden_render_open(bn_hidden_render_config config, const Bn__RenderSpec *spec);
/* Renders on to so many samples, and gives the image of the spec's pass. The caller frees its data.
 */
bool bn_hidden_render_image(bn_hidden_render *render, uint32_t samples,
                            Bn__ImageRequest__Format format, bn_bytes *out, bn_error *err);
void bn_hidden_render_close(bn_hidden_render *render);
