#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/prepared_parts.h"

static bool light(bn_prepared_scene *prepared, const bn_prepared_scene *previous,
                  bn_blob_source source, bn_error *err) {
    const bn_scene *scene = prepared->geometry->scene;
    prepared->materials = bn_materials_create(scene, prepared->lighting);
    for (size_t i = 0; i < scene->manifest->n_materials; i++)
        prepared->any_see_through |= prepared->materials[i].see_through;
    return bn_lights_open(&prepared->lights, prepared->geometry, prepared->materials,
                          prepared->lighting, previous ? &previous->lights : NULL, source, err);
}

bn_prepared_scene *bn_prepared_scene_create(const Bn__RenderSpec *spec, bn_prepared_scene *previous,
                                            bn_blob_source source, uint32_t threads,
                                            bn_error *err) {
    bool same_scene = previous && bn_message_equal(previous->scene, spec->scene);
    if (same_scene && bn_message_equal(previous->lighting, spec->lighting))
        return bn_prepared_scene_retain(previous);

    bn_prepared_scene *prepared = bn_alloc(1, sizeof *prepared);
    prepared->references = 1;
    prepared->cache = bn_light_cache_create();
    prepared->scene = bn_message_clone(spec->scene);
    prepared->lighting = bn_message_clone(spec->lighting);
    prepared->geometry = same_scene ? bn_geometry_retain(previous->geometry)
                                    : bn_geometry_create(spec->scene, source, threads, err);
    if (prepared->geometry && light(prepared, previous, source, err)) return prepared;
    bn_prepared_scene_release(prepared);
    return NULL;
}

bn_prepared_scene *bn_prepared_scene_retain(bn_prepared_scene *prepared) {
    atomic_fetch_add(&prepared->references, 1);
    return prepared;
}

void bn_prepared_scene_release(bn_prepared_scene *prepared) {
    if (!prepared || atomic_fetch_sub(&prepared->references, 1) > 1) return;
    bn_lights_close(&prepared->lights);
    bn_light_cache_destroy(prepared->cache);
    free(prepared->materials);
    bn_geometry_release(prepared->geometry);
    bn_message_free(prepared->lighting);
    bn_message_free(prepared->scene);
    free(prepared);
}

const Bn__Manifest *bn_prepared_scene_manifest(const bn_prepared_scene *prepared) {
    return prepared->geometry->scene->manifest;
}
