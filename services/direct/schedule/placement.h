/* placement.h: which scenes a worker holds, when not all of them fit its memory.
 * It knows no socket and no clock. */
#pragma once

#include "services/direct/schedule/memory_budget.h"

typedef struct {
    bn_scene_memory memory; /* One manifest under several lightings counts once. */
    bool busy;              /* It has work, or had some just now. */
} bn_placed_scene;

/* Writes the indices of the scenes to hold, most urgent first, and returns their count. Workers
 * with consecutive values of `turn` begin with different busy scenes, so that each has some. A
 * scene that could never fit is listed too, for the worker to refuse it with the reason. */
size_t bn_place_scenes(const bn_placed_scene *scenes, size_t count, uint64_t memory_bytes,
                       size_t turn, size_t *chosen);
