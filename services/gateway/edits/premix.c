#include "services/gateway/edits/premix.h"

#include <glib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

static bn_vec3 gain_of(const Bn__Display *display, uint32_t group) {
    return bn_rgb_or(group < display->n_group_gains ? display->group_gains[group] : NULL,
                     bn_splat(1));
}

static void apply(const Bn__Display *display, Bn__Rgb *color, uint32_t *group) {
    if (color)
        *color = bn_rgb_message(bn_mul(bn_rgb_or(color, bn_splat(0)), gain_of(display, *group)));
    *group = 0;
}

/* These two give the scene's own lights an edit that changes nothing yet. */

static void list_all_lamps(Bn__Lighting *lighting, const Bn__Manifest *manifest) {
    g_autoptr(GHashTable) edited = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lighting->n_lamps; i++)
        g_hash_table_add(edited, lighting->lamps[i]->name);
    lighting->lamps =
        bn_resize(lighting->lamps, lighting->n_lamps + manifest->n_lamps + 1, sizeof(Bn__Lamp *));
    for (size_t i = 0; i < manifest->n_lamps; i++)
        if (!g_hash_table_contains(edited, manifest->lamps[i]->name))
            lighting->lamps[lighting->n_lamps++] = bn_message_clone(manifest->lamps[i]);
}

static void list_all_glowing(Bn__Lighting *lighting, const Bn__Manifest *manifest) {
    g_autoptr(GHashTable) edited = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lighting->n_materials; i++)
        if (!lighting->materials[i]->object) g_hash_table_add(edited, lighting->materials[i]->name);
    lighting->materials =
        bn_resize(lighting->materials, lighting->n_materials + manifest->n_materials + 1,
                  sizeof(Bn__MaterialEdit *));
    for (size_t i = 0; i < manifest->n_materials; i++) {
        Bn__MaterialEdit edit = BN__MATERIAL_EDIT__INIT;
        edit.name = manifest->materials[i]->name;
        edit.emission = manifest->materials[i]->emission;
        if (edit.emission && !g_hash_table_contains(edited, edit.name))
            lighting->materials[lighting->n_materials++] = bn_message_clone(&edit);
    }
}

void bn_spec_premix(Bn__RenderSpec *spec, const Bn__Manifest *manifest) {
    Bn__Lighting *lighting = spec->lighting;
    Bn__Display *display = spec->display;
    if (bn_length(bn_sub(gain_of(display, 0), bn_splat(1))) > 0) {
        list_all_lamps(lighting, manifest);
        list_all_glowing(lighting, manifest);
    }
    for (size_t i = 0; i < lighting->n_lamps; i++)
        apply(display, lighting->lamps[i]->color, &lighting->lamps[i]->group);
    for (size_t i = 0; i < lighting->n_materials; i++)
        apply(display, lighting->materials[i]->emission, &lighting->materials[i]->group);
    Bn__Rgb white = bn_rgb_message(bn_splat(1));
    lighting->environment->tint = lighting->environment->tint ?: bn_message_clone(&white);
    apply(display, lighting->environment->tint, &lighting->environment->group);
    lighting->group_count = 1;
    while (display->n_group_gains > 0)
        bn_message_free(display->group_gains[--display->n_group_gains]);
    while (display->n_group_names > 0) free(display->group_names[--display->n_group_names]);
}
