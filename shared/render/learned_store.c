#include "shared/render/learned_store.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

enum { MAX_VIEWS = 32, MAX_INHERITED = 4 };

typedef struct {
    Bn__Camera *camera;
    Bn__Sampling *sampling; /* Without a seed; NULL if it was learned for another prepared scene. */
    bn_learned learned;
} entry;

struct bn_learned_store {
    pthread_mutex_t lock;
    GQueue entries; /* The latest used first. */
};

static void free_entry(void *data) {
    entry *e = data;
    bn_message_free(e->camera);
    bn_message_free(e->sampling);
    free(e);
}

static entry *entry_of(const Bn__Camera *camera, const Bn__Sampling *sampling,
                       const bn_learned *learned) {
    entry *e = bn_alloc(1, sizeof *e);
    e->camera = bn_message_clone(camera);
    e->sampling = sampling ? bn_message_clone(sampling) : NULL;
    e->learned = *learned;
    return e;
}

bn_learned_store *bn_learned_store_create(bn_learned_store *previous) {
    bn_learned_store *store = bn_alloc(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    if (!previous) return store;
    pthread_mutex_lock(&previous->lock);
    for (GList *link = previous->entries.head; link && store->entries.length < MAX_INHERITED;
         link = link->next) {
        const entry *old = link->data;
        g_queue_push_tail(&store->entries, entry_of(old->camera, NULL, &old->learned));
    }
    pthread_mutex_unlock(&previous->lock);
    return store;
}

void bn_learned_store_destroy(bn_learned_store *store) {
    g_queue_clear_full(&store->entries, free_entry);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

static Bn__Sampling without_seed(const Bn__Sampling *sampling) {
    Bn__Sampling copy = *sampling;
    copy.has_seed = false;
    copy.seed = 0;
    return copy;
}

/* With the lock held. Moves it to the front. */
static const entry *find(bn_learned_store *store, const Bn__RenderSpec *spec) {
    Bn__Sampling sampling = without_seed(spec->sampling);
    for (GList *link = store->entries.head; link; link = link->next) {
        const entry *e = link->data;
        if (!e->sampling || !bn_message_equal(e->camera, spec->camera) ||
            !bn_message_equal(e->sampling, &sampling))
            continue;
        g_queue_unlink(&store->entries, link);
        g_queue_push_head_link(&store->entries, link);
        return e;
    }
    return NULL;
}

void bn_learned_store_put(bn_learned_store *store, const Bn__RenderSpec *spec,
                          const bn_learned *learned) {
    Bn__Sampling sampling = without_seed(spec->sampling);
    pthread_mutex_lock(&store->lock);
    if (!find(store, spec))
        g_queue_push_head(&store->entries, entry_of(spec->camera, &sampling, learned));
    if (store->entries.length > MAX_VIEWS) free_entry(g_queue_pop_tail(&store->entries));
    pthread_mutex_unlock(&store->lock);
}

bool bn_learned_store_exact(bn_learned_store *store, const Bn__RenderSpec *spec, bn_learned *out) {
    pthread_mutex_lock(&store->lock);
    const entry *found = find(store, spec);
    if (found) *out = found->learned;
    pthread_mutex_unlock(&store->lock);
    return found != NULL;
}

bool bn_learned_store_nearest(bn_learned_store *store, const Bn__RenderSpec *spec,
                              bn_learned *out) {
    pthread_mutex_lock(&store->lock);
    const entry *nearest = NULL;
    float least = INFINITY;
    for (const GList *link = store->entries.head; link; link = link->next) {
        const entry *e = link->data;
        if (nearest && nearest->sampling && !e->sampling) continue;
        float distance = bn_length(bn_vec3_between(e->camera->position, spec->camera->position));
        if (distance < least) least = distance, nearest = e;
    }
    if (nearest) {
        *out = nearest->learned;
        /* Roulette by the light of another place or lighting could end nearly every path. */
        memset(out->levels, 0, sizeof out->levels);
        if (!nearest->sampling) out->bright.count = 0;
    }
    pthread_mutex_unlock(&store->lock);
    return nearest != NULL;
}
