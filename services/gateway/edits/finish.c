#include "services/gateway/edits/finish.h"

#include <string.h>

#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

#define EVERY_MAP(name)                                                                            \
    { BN_BUILT_IN_TEXTURES name, BN_BUILT_IN_TEXTURES name, BN_BUILT_IN_TEXTURES name }

static const float PLAIN_ROUGHNESS = 0.5f;

// clang-format off
static const bn_finish FINISHES[] = {
    {"paint", "Paint", {0.8f, 0.79f, 0.76f}, 0.6f, .size_m = 1},
    {"oak", "Oak", {1, 1, 1}, 1, .size_m = 1.6f, EVERY_MAP("oak")},
    {"stone", "Stone", {1, 1, 1}, 0.17f, .size_m = 1.4f, {BN_BUILT_IN_TEXTURES "stone"}},
    {"tile", "Tile", {1, 1, 1}, 1, .size_m = 0.9f, EVERY_MAP("tile")},
    {"steel", "Steel", {1, 1, 1}, 1, .metallic = 1, .size_m = 0.5f, EVERY_MAP("steel")},
    {"fabric", "Fabric", {1, 1, 1}, 1, .size_m = 0.256f,
     {BN_BUILT_IN_TEXTURES "fabric", NULL, BN_BUILT_IN_TEXTURES "fabric"}},
    {"glass", "Glass", {0.94f, 0.98f, 0.97f}, 0, .transmission = 1, .size_m = 1},
};
// clang-format on

static const struct {
    const char *key;
    bn_edits_file_kind kind;
} MAPS[BN_FINISH_MAPS] = {{"color_map", BN_EDITS_TEXTURE},
                          {"roughness_map", BN_EDITS_ROUGHNESS_TEXTURE},
                          {"normal_map", BN_EDITS_NORMAL_TEXTURE}};

const bn_finish *bn_finish_named(const char *name) {
    for (size_t i = 0; name && i < BN_COUNT(FINISHES); i++)
        if (strcmp(name, FINISHES[i].name) == 0) return &FINISHES[i];
    return NULL;
}

bool bn_finish_has_texture(const char *name) {
    for (size_t i = 0; i < BN_COUNT(FINISHES); i++)
        if (FINISHES[i].maps[BN_COLOR_MAP] && strcmp(name, FINISHES[i].maps[BN_COLOR_MAP]) == 0)
            return true;
    return false;
}

json_t *bn_finishes_describe(void) {
    json_t *list = json_array();
    for (const bn_finish *f = FINISHES; f < FINISHES + BN_COUNT(FINISHES); f++) {
        json_t *swatch =
            f->maps[BN_COLOR_MAP] ? json_sprintf("finishes/%s/swatch.jpg", f->name) : NULL;
        json_array_append_new(list, json_pack("{ss ss so sf so?}", "name", f->name, "title",
                                              f->title, "color", bn_triple_json(f->color), "size_m",
                                              f->size_m, "swatch", swatch));
    }
    return list;
}

static const bn_finish *built_in(const json_t *edit) {
    return bn_finish_named(bn_edit_text(edit, "finish", NULL));
}

static const char *map_name(const json_t *edit, bn_finish_map map) {
    return bn_edit_text(edit, MAPS[map].key, built_in(edit) ? built_in(edit)->maps[map] : NULL);
}

/* The bumps and gloss of one picture would be wrong under another, so a colour map replaces all. */
static bool drops_own_maps(const json_t *edit) {
    return built_in(edit) || map_name(edit, BN_COLOR_MAP) ||
           json_is_false(json_object_get(edit, "textures"));
}

bn_finish bn_finish_of(const Bn__Material *original, const json_t *edit) {
    bn_finish finish = {.color = bn_rgb_or(original->color, bn_splat(1)),
                        original->roughness,
                        original->metallic,
                        original->transmission,
                        .size_m = 1};
    /* Factors on a map mean nothing without it: they are most often 1. */
    if (original->metallic_roughness_texture &&
        (drops_own_maps(edit) || map_name(edit, BN_ROUGHNESS_MAP))) {
        finish.roughness = PLAIN_ROUGHNESS;
        finish.metallic = 0;
    }
    if (original->transmission_texture && drops_own_maps(edit)) finish.transmission = 0;
    if (built_in(edit)) finish = *built_in(edit);
    if (json_object_get(edit, "color_map")) finish.color = bn_splat(1);
    if (json_object_get(edit, "roughness_map")) finish.roughness = 1;
    return finish;
}

static double size_m(const json_t *edit) {
    return bn_edit_number(edit, "size_m", built_in(edit) ? built_in(edit)->size_m : 1);
}

Bn__FinishTextures *bn_finish_textures(const json_t *edit, bn_edits_files files) {
    Bn__FinishTextures message = BN__FINISH_TEXTURES__INIT;
    Bn__BlobRef **refs[BN_FINISH_MAPS] = {&message.color, &message.roughness, &message.normal};
    for (bn_finish_map map = 0; map < BN_FINISH_MAPS; map++)
        *refs[map] = (Bn__BlobRef *)bn_edits_find(files, MAPS[map].kind, map_name(edit, map)).blob;
    if (!drops_own_maps(edit) && !message.roughness && !message.normal) return NULL;
    if (!drops_own_maps(edit)) BN_SET(&message, scope, BN__FINISH_TEXTURES__SCOPE__GIVEN_MAPS);
    if (built_in(edit)) BN_SET(&message, scope, BN__FINISH_TEXTURES__SCOPE__SURFACE);
    BN_SET(&message, size_m, size_m(edit));
    BN_SET(&message, rotation_deg, bn_edit_number(edit, "rotation_deg", 0));
    return bn_message_clone(&message);
}

void bn_finish_describe(const Bn__Material *original, const json_t *edit, json_t *description) {
    bool has_maps = false;
    for (bn_finish_map map = 0; map < BN_FINISH_MAPS; map++) {
        json_object_set(description, MAPS[map].key,
                        json_object_get(edit, MAPS[map].key) ?: json_null());
        has_maps |= map_name(edit, map) != NULL;
    }
    bool has_own =
        original->color_texture || original->metallic_roughness_texture || original->normal_texture;
    // clang-format off
    json_object_update_new(description, json_pack("{sO? sb sb sb so sf}",
        "finish", json_object_get(edit, "finish"),
        "has_textures", has_own,
        "textures", !drops_own_maps(edit),
        "textured", map_name(edit, BN_COLOR_MAP) || (original->color_texture && !drops_own_maps(edit)),
        "size_m", has_maps ? json_real(size_m(edit)) : json_null(),
        "rotation_deg", bn_edit_number(edit, "rotation_deg", 0)));
    // clang-format on
}

void bn_finish_each_file(const json_t *edit,
                         void (*visit)(void *context, bn_edits_file_kind kind, const char *name),
                         void *context) {
    for (bn_finish_map map = 0; map < BN_FINISH_MAPS; map++)
        if (map_name(edit, map)) visit(context, MAPS[map].kind, map_name(edit, map));
}

/* `keys` ends in NULL. */
static void drop(json_t *edit, const json_t *change, const char *const *keys) {
    for (; *keys; keys++)
        if (!json_object_get(change, *keys)) json_object_del(edit, *keys);
}

void bn_finish_drop_overridden(json_t *edit, const json_t *change) {
    const json_t *textures = json_object_get(change, "textures");
    bool sets_finish = built_in(change) != NULL;
    if (sets_finish || json_is_boolean(textures))
        drop(edit, change,
             (const char *[]){"finish", "textures", "color_map", "roughness_map", "normal_map",
                              "size_m", NULL});
    if (sets_finish || json_is_true(textures))
        drop(edit, change,
             (const char *[]){"color", "roughness", "metallic", "transmission", NULL});
    if (bn_edit_text(change, "color_map", NULL))
        drop(edit, change, (const char *[]){"finish", "color", NULL});
    if (bn_edit_text(change, "roughness_map", NULL))
        drop(edit, change, (const char *[]){"roughness", NULL});
}
