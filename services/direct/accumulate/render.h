/* render.h: a spec's picture at its full size. It is one accumulation, or else bands of rows that
 * are traced in turn and written to the scratch folder, from where they are gathered in overlapping
 * strips. A sample does not depend on its band, so there is no seam. With a checkpoint's name it
 * also saves its work now and then, and starts from what was saved.
 * Ownership: counted references.
 * Threads:   the poll loop's. */
#pragma once

#include "services/direct/accumulate/accumulation.h"
#include "services/direct/accumulate/film_files.h"

typedef struct {
    uint32_t references;
    bn_direct_context *context;
    Bn__RenderSpec *spec;
    bn_cached_scene *scene; /* NULL once it is closed. */
    bn_prepared_scene *prepared;
    bn_share *share;
    bn_film_files files; /* With no folder if nothing is written. */
    bool has_checkpoints;

    uint32_t band_count, bands_done;
    bn_accumulation *band; /* Under way, or NULL. The only one stays when it is finished. */
    bool restoring;        /* `band` is a runner's. */
    bool saving, warned;
    Bn__Goal goal;           /* That the bands are done for. */
    uint32_t agreed_samples; /* What a time or noise limit gave the first band, for all others. */
    double render_s, saved_at_render_s;
    bn_error problem;
} bn_render;

/* `scene` is ready. It uses that, and borrows the share, until it is closed. */
bn_render *bn_render_create(bn_direct_context *context, const Bn__RenderSpec *spec,
                            bn_cached_scene *scene, bn_share *share, uint32_t band_rows);
/* Stops it, and releases it. Accepts NULL. */
void bn_render_close(bn_render *render);
bn_render *bn_render_retain(bn_render *render);
void bn_render_release(bn_render *render);

/* `elapsed_s` is how long it has had its turn since the last call. The effort's deadline is unused.
 */
void bn_render_advance(bn_render *render, bn_effort effort, double elapsed_s, double now_s);

/* The accumulation that jobs may be dealt from, or NULL. */
static inline bn_accumulation *bn_render_open_band(const bn_render *render) {
    return render && !render->restoring ? render->band : NULL;
}
/* The whole picture's accumulation; NULL if it has bands. Both accept NULL. */
static inline bn_accumulation *bn_render_whole(const bn_render *render) {
    return render && render->band_count == 1 ? bn_render_open_band(render) : NULL;
}
bool bn_render_is_finished(const bn_render *render);
uint32_t bn_render_samples(const bn_render *render, bn_half half);
double bn_render_progress(const bn_render *render); /* From 0 to 1. */
