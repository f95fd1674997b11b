#include "shared/render/light/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"

enum { CAPACITY = 1 << 17, PROBES = 8, MOST_PER_CELL = 3, FREE = 0, BEING_ADDED = 1 };

static const float ANCHOR_HEIGHT = 0.2f; /* Above its surface, in cells: enough to clear a curve. */
static const float MOST_SAMPLES = 1 << 16;

typedef _Atomic float shared_float;

struct bn_cache_entry {
    atomic_uint_least64_t key;
    shared_float anchor[3], weight[3], samples;
    shared_float light[][3]; /* For each group. */
};

struct bn_light_cache {
    atomic_uint used;
    uint32_t groups;
    size_t entry_bytes; /* Whole lines of the processor's cache; one holds two groups. */
    char *entries;
};

static size_t table_bytes(const bn_light_cache *cache) {
    return (CAPACITY + PROBES) * cache->entry_bytes;
}

static bn_cache_entry *entry_at(const bn_light_cache *cache, size_t index) {
    return (bn_cache_entry *)(cache->entries + index * cache->entry_bytes);
}

static float get(const shared_float *x) { return atomic_load_explicit(x, memory_order_relaxed); }
static void put(shared_float *x, float value) {
    atomic_store_explicit(x, value, memory_order_relaxed);
}
static bn_vec3 get_three(const shared_float v[3]) { return bn_v3(get(v), get(v + 1), get(v + 2)); }
static void put_three(shared_float v[3], bn_vec3 value) {
    put(v, value.x), put(v + 1, value.y), put(v + 2, value.z);
}

/* Mapped, so that it takes no memory, and no time, until a preview uses it. */
bn_light_cache *bn_light_cache_create(uint32_t groups) {
    bn_light_cache *cache = bn_alloc(1, sizeof *cache);
    cache->groups = groups;
    size_t needed = offsetof(bn_cache_entry, light) + groups * sizeof(shared_float[3]);
    cache->entry_bytes = (needed + 63) / 64 * 64;
    cache->entries =
        mmap(NULL, table_bytes(cache), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cache->entries == MAP_FAILED) abort();
    madvise(cache->entries, table_bytes(cache), MADV_HUGEPAGE);
    return cache;
}

void bn_light_cache_destroy(bn_light_cache *cache) {
    munmap(cache->entries, table_bytes(cache));
    free(cache);
}

void bn_light_cache_tidy(bn_light_cache *cache) {
    if (atomic_load(&cache->used) < CAPACITY / 4 * 3) return;
    atomic_store(&cache->used, 0);
    for (size_t i = 0; i < CAPACITY + PROBES; i++)
        atomic_store_explicit(&entry_at(cache, i)->key, FREE, memory_order_relaxed);
}

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* The power of two at or below it. */
float bn_light_cache_cell(float wanted) {
    uint32_t exponent = bits_of(bn_clamp(wanted, 1e-20f, 1e20f)) & 0x7f800000;
    memcpy(&wanted, &exponent, sizeof wanted);
    return wanted;
}

/* The grid is shifted, since surfaces on its planes would flicker between two cells. */
static uint64_t place_along(float position, float per_cell) {
    float place = bn_clamp(position * per_cell + 0.37f, -1e9f, 1e9f);
    return (uint64_t)((int64_t)place - (place < 0)) & 0x1fffff;
}

static uint64_t key_of(const bn_surface *surface, float cell, uint32_t kind) {
    bn_vec3 p = surface->position, n = surface->facing;
    uint64_t place = place_along(p.x, 1 / cell) << 42 | place_along(p.y, 1 / cell) << 21 |
                     place_along(p.z, 1 / cell);
    uint64_t side = (n.x > 0.55f) + 2 * (n.x < -0.55f) + 4 * (n.y > 0.55f) + 8 * (n.y < -0.55f) +
                    16 * (n.z > 0.55f) + 32 * (n.z < -0.55f);
    return bn_mix64(bn_mix64(place) + ((uint64_t)kind << 32 | bits_of(cell) | side)) | 2;
}

static bool can_see(const bn_bvh *walls, const bn_surface *surface, bn_vec3 anchor) {
    bn_vec3 from = bn_surface_exit(surface, surface->facing), way = bn_sub(anchor, from);
    return bn_dot(way, surface->facing) > 0 &&
           !bn_bvh_blocked(walls, &(bn_span){{from, way}, 0, 1}, NULL);
}

static bn_cache_entry *add(bn_light_cache *cache, bn_cache_entry *entry, uint64_t key,
                           bn_vec3 anchor) {
    if (!atomic_compare_exchange_strong(&entry->key, &(uint_least64_t){FREE}, BEING_ADDED))
        return NULL;
    put_three(entry->anchor, anchor);
    for (uint32_t i = 0; i < cache->groups; i++) put_three(entry->light[i], bn_splat(0));
    put_three(entry->weight, bn_splat(0));
    put(&entry->samples, 0);
    atomic_store_explicit(&entry->key, key, memory_order_release);
    atomic_fetch_add(&cache->used, 1);
    return entry;
}

bn_cache_entry *bn_light_cache_find(bn_light_cache *cache, const bn_bvh *walls,
                                    const bn_surface *surface, float cell, uint32_t kind) {
    uint64_t key = key_of(surface, cell, kind);
    for (int probe = 0, alike = 0; probe < PROBES && alike < MOST_PER_CELL; probe++) {
        bn_cache_entry *entry = entry_at(cache, (key >> 32) % CAPACITY + probe);
        uint64_t found = atomic_load_explicit(&entry->key, memory_order_acquire);
        if (found == FREE) {
            bn_vec3 anchor =
                bn_add_scaled(surface->position, surface->facing, ANCHOR_HEIGHT * cell);
            return can_see(walls, surface, anchor) ? add(cache, entry, key, anchor) : NULL;
        }
        if (found == key && can_see(walls, surface, get_three(entry->anchor))) return entry;
        alike += found == key;
    }
    return NULL;
}

float bn_cache_entry_samples(const bn_cache_entry *entry) { return get(&entry->samples); }

bn_vec3 bn_cache_entry_light(const bn_cache_entry *entry, uint32_t group) {
    return bn_ratio(get_three(entry->light[group]),
                    bn_highest(get_three(entry->weight), bn_splat(1e-6f)));
}

void bn_cache_entry_update(bn_cache_entry *entry, const bn_vec3 *light, uint32_t groups,
                           bn_vec3 weight) {
    float sum = 0;
    for (uint32_t i = 0; i < groups; i++) sum += bn_mean(light[i]);
    if (get(&entry->samples) >= MOST_SAMPLES || !isfinite(sum)) return;
    for (uint32_t i = 0; i < groups; i++)
        put_three(entry->light[i],
                  bn_add(get_three(entry->light[i]), bn_highest(light[i], bn_splat(0))));
    put_three(entry->weight, bn_add(get_three(entry->weight), weight));
    put(&entry->samples, get(&entry->samples) + 1);
}
