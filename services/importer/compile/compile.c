#include "services/importer/compile/compile.h"

#include <stdlib.h>

#include "services/importer/compile/steps.h"
#include "shared/scene/check.h"
#include "shared/scene/scene.h"

bool bn_compile_put(bn_store_batch *store, bn_bytes blob, bn_hash *out, bn_error *err) {
    if (!store) *out = bn_hash_of(blob.data, blob.size);
    bool ok = !store || bn_store_add(store, blob.data, blob.size, out, err);
    free(blob.data);
    return ok;
}

typedef struct {
    bn_store_batch *store;
    bn_blob_maker *make;
    void *context;
    bn_hash *hashes;
    Bn__BlobRef *refs;
    atomic_bool failed;
    bn_error *err; /* Written by the task that fails first. */
} storing;

static void store_blob(void *context, size_t index, uint32_t thread) {
    storing *s = context;
    if (atomic_load(&s->failed)) return;
    bn_bytes blob = s->make(s->context, index);
    s->refs[index] = bn_blob_ref(&s->hashes[index], blob.size);
    bn_error err;
    if (!bn_compile_put(s->store, blob, &s->hashes[index], &err) &&
        !atomic_exchange(&s->failed, true))
        *s->err = err;
}

Bn__BlobRef **bn_compile_blobs(bn_compiling *c, size_t count, bn_blob_maker *make, void *context,
                               bn_error *err) {
    storing s = {.store = c->store,
                 .make = make,
                 .context = context,
                 .hashes = bn_draft_alloc(c->draft, count, sizeof(bn_hash)),
                 .refs = bn_draft_alloc(c->draft, count, sizeof(Bn__BlobRef)),
                 .err = err};
    bn_pool_run(c->pool, count, store_blob, &s);
    Bn__BlobRef **list = bn_draft_alloc(c->draft, count, sizeof(Bn__BlobRef *));
    for (size_t i = 0; i < count; i++) list[i] = &s.refs[i];
    return atomic_load(&s.failed) ? NULL : list;
}

void bn_compile_move_point(const bn_compiling *c, Bn__Vec3 *point) {
    bn_point moved = bn_affine_point(&c->to_world, (bn_point){{point->x, point->y, point->z}});
    *point = bn_vec3_message(moved.at[0], moved.at[1], moved.at[2]);
}

void bn_compile_turn_direction(const bn_compiling *c, Bn__Vec3 *direction) {
    bn_vec3 turned = bn_affine_direction(&c->to_world, bn_vec3_of(direction));
    *direction = bn_vec3_message(turned.x, turned.y, turned.z);
}

static bn_affine settle_unit_and_axes(bn_draft *draft) {
    const bn_import_options *options = draft->options;
    if (options->unit != BN_UNIT_AUTO) draft->unit_metres = bn_unit_metres(options->unit);
    if (options->up != BN_UP_AUTO) draft->up = options->up;
    double s = draft->unit_metres;
    if (draft->up == BN_UP_Z) return (bn_affine){{{s, 0, 0, 0}, {0, 0, s, 0}, {0, -s, 0, 0}}};
    return (bn_affine){{{s, 0, 0, 0}, {0, s, 0, 0}, {0, 0, s, 0}}};
}

static void copy_notes(bn_compiling *c) {
    const json_t *notes = c->draft->notes;
    c->manifest->n_notes = json_array_size(notes);
    c->manifest->notes = bn_draft_alloc(c->draft, c->manifest->n_notes, sizeof(char *));
    for (size_t i = 0; i < c->manifest->n_notes; i++)
        c->manifest->notes[i] = (char *)json_string_value(json_array_get(notes, i));
}

static bool run_steps(bn_compiling *c, bn_error *err) {
    bn_compile_clean_meshes(c);
    bn_compile_find_doubled_faces(c);
    bn_compile_show_inside_out_meshes(c);
    if (!bn_compile_instances(c, err)) return false;
    bn_compile_materials(c);
    if (!bn_compile_textures(c, err)) return false;
    bn_compile_lights(c);
    bn_compile_cameras(c);
    copy_notes(c);
    return bn_manifest_check(c->manifest, err);
}

const Bn__Manifest *bn_compile(bn_draft *draft, bn_store_batch *store, bn_error *err) {
    bn_compiling c = {draft, store, bn_pool_create(draft->options->threads),
                      settle_unit_and_axes(draft), bn_draft_alloc(draft, 1, sizeof(Bn__Manifest))};
    bn__manifest__init(c.manifest);
    c.manifest->format = BN_SCENE_FORMAT;
    bool ok = run_steps(&c, err);
    bn_pool_destroy(c.pool);
    return ok ? c.manifest : NULL;
}
