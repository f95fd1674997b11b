#include "services/importer/compile/compile.h"

#include "services/importer/compile/steps.h"
#include "shared/scene/check.h"
#include "shared/scene/scene.h"

static bool run_steps(bn_compiling *c, bn_error *err) {
    bn_compile_clean_meshes(c);
    bn_compile_find_doubled_faces(c);
    bn_compile_show_inside_out_meshes(c);
    if (!bn_compile_world(c, err) || !bn_compile_instances(c, err)) return false;
    bn_compile_materials(c);
    if (!bn_compile_textures(c, err)) return false;
    bn_compile_lights(c);
    bn_compile_cameras(c);
    c->manifest->notes = c->raw->notes.items;
    c->manifest->n_notes = c->raw->notes.count;
    return bn_manifest_check(c->manifest, err);
}

const Bn__Manifest *bn_compile(bn_raw_scene *raw, bn_store_batch *store, bn_error *err) {
    bn_compiling c = {raw, store, bn_pool_create(raw->options->threads),
                      .manifest = bn_raw_alloc(raw, 1, sizeof(Bn__Manifest))};
    bn__manifest__init(c.manifest);
    c.manifest->format = BN_SCENE_FORMAT;
    BN_SET(c.manifest, emission_gain, raw->emission_gain);
    bool ok = run_steps(&c, err);
    bn_pool_destroy(c.pool);
    return ok ? c.manifest : NULL;
}
