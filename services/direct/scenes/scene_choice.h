/* scene_choice.h: the prepared scene that a workspace shows, and the one that will follow it.
 * The old one stays until the new one is ready. A load is not given up for a newer spec, or
 * dragging a light or an object would show nothing until the drag ended.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/scenes/scene_cache.h"

/* A zeroed one is empty. */
typedef struct {
    bn_cached_scene *shown, *next;          /* Either may be NULL. `shown` is ready. */
    Bn__RenderSpec *shown_spec, *next_spec; /* The newest that named each. */
    bool next_declined;                     /* There is no memory for it now. */
} bn_scene_choice;

/* Call it whenever the spec may have changed or a load ended. `id` is the spec's
 * bn_spec_lit_scene_id. */
void bn_scene_choice_follow(bn_scene_choice *choice, bn_scene_cache *cache,
                            const Bn__RenderSpec *spec, uint64_t id);
void bn_scene_choice_drop_shown(bn_scene_choice *choice);
/* The cache keeps what was shown until `keep_until_s`, if nothing else needs the room. */
void bn_scene_choice_clear(bn_scene_choice *choice, double keep_until_s);
