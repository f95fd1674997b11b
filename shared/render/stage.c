#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/stage_parts.h"

static bool light(bn_stage *stage, const bn_stage *previous, bn_blob_source source, bn_error *err) {
    const bn_scene *scene = stage->geometry->scene;
    stage->materials = bn_materials_create(scene, stage->lighting);
    for (size_t i = 0; i < scene->manifest->n_materials; i++)
        stage->any_see_through |= stage->materials[i].see_through;
    return bn_lights_open(&stage->lights, stage->geometry, stage->materials, stage->lighting,
                          previous ? &previous->lights : NULL, source, err);
}

bn_stage *bn_stage_create(const Bn__View *view, bn_stage *previous, bn_blob_source source,
                          uint32_t threads, bn_error *err) {
    bool same_scene = previous && bn_message_equal(previous->scene, view->scene);
    if (same_scene && bn_message_equal(previous->lighting, view->lighting))
        return bn_stage_retain(previous);

    bn_stage *stage = bn_alloc(1, sizeof *stage);
    stage->references = 1;
    stage->cache = bn_light_cache_create();
    stage->scene = bn_message_clone(view->scene);
    stage->lighting = bn_message_clone(view->lighting);
    stage->geometry = same_scene ? bn_geometry_retain(previous->geometry)
                                 : bn_geometry_create(view->scene, source, threads, err);
    if (stage->geometry && light(stage, previous, source, err)) return stage;
    bn_stage_release(stage);
    return NULL;
}

bn_stage *bn_stage_retain(bn_stage *stage) {
    atomic_fetch_add(&stage->references, 1);
    return stage;
}

void bn_stage_release(bn_stage *stage) {
    if (!stage || atomic_fetch_sub(&stage->references, 1) > 1) return;
    bn_lights_close(&stage->lights);
    bn_light_cache_destroy(stage->cache);
    free(stage->materials);
    bn_geometry_release(stage->geometry);
    bn_message_free(stage->lighting);
    bn_message_free(stage->scene);
    free(stage);
}

const Bn__Manifest *bn_stage_manifest(const bn_stage *stage) {
    return stage->geometry->scene->manifest;
}
