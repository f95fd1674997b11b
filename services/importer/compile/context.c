#include "services/importer/compile/context.h"

#include <stdlib.h>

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
    bn_bytes blob = s->make(s->context, index, &s->refs[index]);
    if (!blob.data) return;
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
                 .hashes = bn_raw_alloc(c->raw, count, sizeof(bn_hash)),
                 .refs = bn_raw_alloc(c->raw, count, sizeof(Bn__BlobRef)),
                 .err = err};
    bn_pool_run(c->pool, count, store_blob, &s);
    Bn__BlobRef **list = bn_raw_alloc(c->raw, count, sizeof(Bn__BlobRef *));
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
