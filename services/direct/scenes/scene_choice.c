#include "services/direct/scenes/scene_choice.h"

#include "shared/base/message.h"

static void drop_next(bn_scene_choice *choice) {
    bn_scene_release(choice->next);
    bn_message_free(choice->next_spec);
    *choice = (bn_scene_choice){.shown = choice->shown, .shown_spec = choice->shown_spec};
}

void bn_scene_choice_drop_shown(bn_scene_choice *choice) {
    bn_scene_release(choice->shown);
    bn_message_free(choice->shown_spec);
    choice->shown = NULL;
    choice->shown_spec = NULL;
}

static void show_next_if_ready(bn_scene_choice *choice) {
    if (!choice->next || choice->next->state != BN_SCENE_READY) return;
    bn_scene_choice_drop_shown(choice);
    *choice = (bn_scene_choice){.shown = choice->next, .shown_spec = choice->next_spec};
}

static void update(Bn__RenderSpec **kept, const Bn__RenderSpec *spec) {
    if (*kept && (*kept)->epoch == spec->epoch) return;
    bn_message_free(*kept);
    *kept = bn_message_clone(spec);
}

void bn_scene_choice_follow(bn_scene_choice *choice, bn_scene_cache *cache,
                            const Bn__RenderSpec *spec, uint64_t id) {
    if (choice->shown && choice->shown->id == id) {
        drop_next(choice);
        update(&choice->shown_spec, spec);
        return;
    }
    show_next_if_ready(choice);
    const bn_cached_scene *next = choice->next;
    if (next && next->id != id) {
        if (next->state != BN_SCENE_FAILED && !choice->next_declined) return;
        drop_next(choice);
    }
    if (!choice->next) choice->next = bn_scene_cache_use(cache, spec, id);
    update(&choice->next_spec, spec);
    show_next_if_ready(choice);
}

void bn_scene_choice_clear(bn_scene_choice *choice, double keep_until_s) {
    if (choice->shown) choice->shown->keep_until_s = keep_until_s;
    bn_scene_choice_drop_shown(choice);
    drop_next(choice);
}
