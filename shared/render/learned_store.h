/* learned_store.h: what has been learned for the latest views of a prepared scene.
 * Threads: any call, from any thread. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/render/learn/learned.h"

typedef struct bn_learned_store bn_learned_store;

/* What `previous`, which may be NULL, knows goes on serving bn_learned_store_nearest. */
bn_learned_store *bn_learned_store_create(bn_learned_store *previous);
void bn_learned_store_destroy(bn_learned_store *store);

void bn_learned_store_put(bn_learned_store *store, const Bn__RenderSpec *spec,
                          const bn_learned *learned);
/* These copy to *out what was learned for this very view; or what still holds of that from the
 * place nearest to its camera, perhaps under other light. They return false if there is none. */
bool bn_learned_store_exact(bn_learned_store *store, const Bn__RenderSpec *spec, bn_learned *out);
bool bn_learned_store_nearest(bn_learned_store *store, const Bn__RenderSpec *spec, bn_learned *out);
