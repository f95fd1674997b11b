#include <glib.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/film/channel.h"
#include "shared/render/prepared_parts.h"

static bool prepare_lighting(bn_prepared_scene *prepared, const bn_prepared_scene *previous,
                             bn_blob_source source, bn_error *err) {
    const bn_scene *scene = prepared->world.geometry->scene;
    if (!bn_materials_open(&prepared->world.materials, scene, prepared->lighting, source, err))
        return false;
    return bn_lights_open(&prepared->world.lights, prepared->world.geometry,
                          prepared->world.materials.items, prepared->lighting,
                          previous ? &previous->world.lights : NULL, source, err);
}

bn_prepared_scene *bn_prepared_scene_create(const Bn__RenderSpec *spec, bn_prepared_scene *previous,
                                            bn_blob_source source, uint32_t threads,
                                            bn_error *err) {
    bool same_scene = previous && bn_message_equal(previous->scene, spec->scene);
    if (same_scene && bn_message_equal(previous->lighting, spec->lighting))
        return bn_prepared_scene_retain(previous);

    bn_prepared_scene *prepared = bn_alloc(1, sizeof *prepared);
    prepared->references = 1;
    prepared->world.groups = CLAMP(spec->lighting->group_count, 1, BN_MAX_GROUPS);
    prepared->world.cache = bn_light_cache_create(prepared->world.groups);
    prepared->learned = bn_learned_store_create(same_scene ? previous->learned : NULL);
    prepared->scene = bn_message_clone(spec->scene);
    prepared->lighting = bn_message_clone(spec->lighting);
    bn_geometry *geometry = previous ? previous->world.geometry : NULL;
    prepared->world.geometry =
        same_scene && bn_geometry_same_edits(previous->lighting, spec->lighting)
            ? bn_geometry_retain(geometry)
            : bn_geometry_create(spec, geometry, source, threads, err);
    if (prepared->world.geometry && prepare_lighting(prepared, previous, source, err))
        return prepared;
    bn_prepared_scene_release(prepared);
    return NULL;
}

bn_prepared_scene *bn_prepared_scene_retain(bn_prepared_scene *prepared) {
    atomic_fetch_add(&prepared->references, 1);
    return prepared;
}

void bn_prepared_scene_release(bn_prepared_scene *prepared) {
    if (!prepared || atomic_fetch_sub(&prepared->references, 1) > 1) return;
    bn_lights_close(&prepared->world.lights);
    bn_learned_store_destroy(prepared->learned);
    bn_light_cache_destroy(prepared->world.cache);
    bn_materials_close(&prepared->world.materials);
    bn_geometry_release(prepared->world.geometry);
    bn_message_free(prepared->lighting);
    bn_message_free(prepared->scene);
    free(prepared);
}

const Bn__Manifest *bn_prepared_scene_manifest(const bn_prepared_scene *prepared) {
    return prepared->world.geometry->scene->manifest;
}
