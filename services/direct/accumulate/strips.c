#include "services/direct/accumulate/strips.h"

#include <string.h>

#include "services/direct/accumulate/footprint.h"
#include "shared/render/trace.h"

enum { PROBE_HEIGHT = 64 };

bool bn_strips_can_open(const bn_render *render) {
    if (render && render->band_count > 1) return bn_render_is_finished(render);
    const bn_accumulation *whole = bn_render_whole(render);
    return whole && bn_accumulation_has_picture(whole) && bn_accumulation_can_lend(whole);
}

void bn_strips_open(bn_strips *strips, bn_render *render) {
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(render->prepared);
    *strips = (bn_strips){
        .render = bn_render_retain(render),
        .whole = bn_render_whole(render),
        .all = {.origin = bn_manifest_origin(manifest), .scene_size = bn_manifest_size(manifest)}};
    if (strips->whole) strips->all = bn_accumulation_lend(strips->whole);
}

void bn_strips_unload(bn_strips *strips) {
    bn_film_destroy(g_steal_pointer(&strips->loaded_film));
    bn_guides_destroy(g_steal_pointer(&strips->traced_guides));
    strips->loaded_top = strips->loaded_end = 0;
}

void bn_strips_close(bn_strips *strips) {
    bn_strips_unload(strips);
    if (strips->whole) bn_accumulation_return(strips->whole);
    bn_render_release(strips->render);
}

/* A default follows the depth of what the whole picture shows. A still that could have had bands
 * takes that from a small copy, so that its picture is the same with them and without. */
Bn__Gather bn_strips_gather(bn_strips *strips, const Bn__Gather *gather, bn_pool *pool,
                            const atomic_bool *cancel) {
    const Bn__RenderSpec *spec = strips->render->spec;
    bn_picture_shape shape = bn_shape_of(spec);
    bool streamed = spec->share && spec->share->streamed;
    if (strips->whole && (streamed || bn_strip_height(shape, BN_FEWEST_BAND_ROWS) == shape.height))
        return bn_gather_resolve(gather, &strips->all);

    bn_guides *probe =
        bn_guides_create(shape.width * PROBE_HEIGHT / shape.height ?: 1, PROBE_HEIGHT);
    bn_trace_guides(strips->render->prepared, pool, spec, cancel, probe);
    probe->camera.pixel_size =
        bn_camera_for(spec, strips->render->prepared, shape.width, shape.height).pixel_size;
    bn_filter_input probed = strips->all;
    probed.guides = probe;
    Bn__Gather resolved = bn_gather_resolve(gather, &probed);
    bn_guides_destroy(probe);
    return resolved;
}

/* Moves the loaded rows from `top` on to the top, and returns how many those are. */
static uint32_t slide(bn_strips *strips, uint32_t top) {
    if (top < strips->loaded_top || top >= strips->loaded_end) return 0;
    uint32_t gone = top - strips->loaded_top, kept = strips->loaded_end - top;
    size_t width = strips->loaded_film->width;
    for (uint32_t i = 0; i < bn_film_plane_count(strips->loaded_film); i++) {
        float *plane = bn_film_plane(strips->loaded_film, i);
        memmove(plane, plane + gone * width, kept * width * sizeof *plane);
    }
    bn_guides_move_up(strips->traced_guides, gone, kept);
    return kept;
}

/* Strips overlap by far more than their own rows, so what the last one had is kept. */
static bool load(bn_strips *strips, uint32_t top, uint32_t rows, uint32_t own_rows, bn_pool *pool,
                 const atomic_bool *cancel, bn_error *err) {
    const bn_render *render = strips->render;
    bn_picture_shape shape = bn_shape_of(render->spec);
    uint32_t room = bn_strip_height(shape, own_rows);
    if (!strips->loaded_film || strips->loaded_film->height < room) {
        bn_strips_unload(strips);
        strips->loaded_film = bn_film_create_groups(shape.width, room, shape.groups);
        strips->traced_guides = bn_guides_create(shape.width, room);
    }
    uint32_t kept = slide(strips, top);
    strips->loaded_top = top;
    strips->loaded_end = top + rows;
    bn_camera camera = bn_camera_for(render->spec, render->prepared, shape.width, shape.height);
    strips->traced_guides->camera = bn_camera_rows(&camera, top, strips->loaded_film->height);
    if (kept >= rows) return true;
    bn_film film = bn_film_rows(strips->loaded_film, kept, rows);
    bn_guides guides = bn_guides_rows(strips->traced_guides, kept, rows);
    return bn_film_files_read(&render->files, top + kept, &film, err) &&
           (bn_trace_guide_rows(render->prepared, pool, render->spec, cancel, &guides) ||
            bn_fail(err, "the picture was cancelled"));
}

bool bn_strips_read(bn_strips *strips, uint32_t first, uint32_t end, bn_pool *pool,
                    const atomic_bool *cancel, bn_error *err) {
    strips->skipped_rows = MIN(first, (uint32_t)BN_GATHER_REACH_PX);
    uint32_t top = first - strips->skipped_rows;
    uint32_t bottom = MIN(end + BN_GATHER_REACH_PX, strips->render->spec->sampling->height);
    if (strips->whole) {
        strips->film = bn_film_rows(strips->all.film, top, bottom);
        strips->guides = bn_guides_rows(strips->all.guides, top, bottom);
    } else {
        if (!load(strips, top, bottom - top, end - first, pool, cancel, err)) return false;
        strips->film = bn_film_rows(strips->loaded_film, 0, bottom - top);
        strips->guides = bn_guides_rows(strips->traced_guides, 0, bottom - top);
    }
    strips->input = strips->all;
    strips->input.film = &strips->film;
    strips->input.guides = &strips->guides;
    return true;
}
