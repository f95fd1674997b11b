#include "services/direct/schedule/placement.h"

typedef struct {
    const bn_placed_scene *scenes;
    size_t *chosen, count;
    uint64_t memory_bytes, left_bytes;
} placing;

static void place(placing *p, size_t index) {
    bn_scene_memory memory = p->scenes[index].memory;
    bool costs_nothing = memory.bytes > p->memory_bytes;
    for (size_t i = 0; i < p->count; i++)
        costs_nothing |= p->scenes[p->chosen[i]].memory.id == memory.id;
    if (!costs_nothing && memory.bytes > p->left_bytes) return;
    if (!costs_nothing) p->left_bytes -= memory.bytes;
    p->chosen[p->count++] = index;
}

size_t bn_place_scenes(const bn_placed_scene *scenes, size_t count, uint64_t memory_bytes,
                       size_t turn, size_t *chosen) {
    size_t busy_count = 0, first = 0;
    for (size_t i = 0; i < count; i++) busy_count += scenes[i].busy;
    for (size_t skip = busy_count ? turn % busy_count : 0; busy_count; first++)
        if (scenes[first].busy && skip-- == 0) break;

    placing p = {scenes, chosen, 0, memory_bytes, memory_bytes};
    for (size_t i = 0; i < count; i++)
        if (scenes[(first + i) % count].busy) place(&p, (first + i) % count);
    for (size_t i = 0; i < count; i++)
        if (!scenes[i].busy) place(&p, i);
    return p.count;
}
