/* SketchUp paints the back of a face by adding a second one in the same place, wound the other
 * way. Where both are double-sided, a renderer must be told to look for the one that faces it. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/compile/steps.h"
#include "shared/base/memory.h"
#include "shared/base/rng.h"

/* A place in a hash table of triangles. A false match costs the renderer a little time, no more. */
typedef struct {
    uint32_t tag; /* Never 0 when in use. Its lowest bit is the winding. */
    uint32_t material;
} slot;

typedef struct {
    slot *slots;
    size_t size;
    Bn__Material **materials;
} table;

static uint64_t hash_of_point(bn_vec3 p) {
    uint32_t bits[3];
    memcpy(bits, &(bn_vec3){p.x + 0.0f, p.y + 0.0f, p.z + 0.0f}, sizeof bits); /* No -0. */
    return bn_mix64(bn_mix64((uint64_t)bits[0] << 32 | bits[1]) + bits[2]);
}

static void add_triangle(table *t, const bn_raw_mesh *mesh, size_t triangle, uint32_t material) {
    const uint32_t *corners = &mesh->indices[3 * triangle];
    uint64_t a = hash_of_point(mesh->positions[corners[0]]);
    uint64_t b = hash_of_point(mesh->positions[corners[1]]);
    uint64_t c = hash_of_point(mesh->positions[corners[2]]);
    uint64_t place = a + b + c;
    uint32_t winding = (a < b) + (b < c) + (c < a) == 2;
    uint32_t tag = ((uint32_t)place | 2u) & ~1u;
    size_t at = (place >> 32) % t->size;
    while (t->slots[at].tag && (t->slots[at].tag & ~1u) != tag) at = (at + 1) % t->size;
    slot *found = &t->slots[at];
    if (!found->tag) *found = (slot){tag | winding, material};
    if ((found->tag & 1) != winding && found->material != material)
        t->materials[material]->doubled = t->materials[found->material]->doubled = true;
}

void bn_compile_find_doubled_faces(bn_compiling *c) {
    const bn_raw_scene *raw = c->raw;
    const bn_placement *placements = raw->placements.items;
    bool varied = false;
    for (size_t i = 0; i < raw->placements.count; i++)
        varied |= placements[i].material != placements[0].material;
    if (!varied) return;

    table t = {.size = 1, .materials = raw->materials.items};
    for (size_t i = 0; i < raw->meshes.count; i++)
        t.size += 2 * (size_t)raw->meshes.items[i].triangle_count;
    t.slots = bn_alloc(t.size, sizeof *t.slots);
    bool *seen = bn_alloc(raw->meshes.count, sizeof *seen);
    for (const bn_placement *p = placements; p < placements + raw->placements.count; p++) {
        const bn_raw_mesh *mesh = &raw->meshes.items[p->mesh];
        for (size_t i = 0; !seen[p->mesh] && i < mesh->triangle_count; i++)
            add_triangle(&t, mesh, i, p->material);
        seen[p->mesh] = true;
    }
    free(seen);
    free(t.slots);
}
