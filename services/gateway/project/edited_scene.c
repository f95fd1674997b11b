#include "services/gateway/project/edited_scene.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/finish.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

static const struct {
    bn_item_kind kind;
    const char *flags[2]; /* For the importer, unless they are the kind's own. */
} USES[] = {
    [BN_EDITS_MAP] = {BN_ITEM_ENVIRONMENT},
    [BN_EDITS_PROFILE] = {BN_ITEM_PROFILE},
    [BN_EDITS_TEXTURE] = {BN_ITEM_TEXTURE},
    [BN_EDITS_ROUGHNESS_TEXTURE] = {BN_ITEM_TEXTURE, {"--texture=roughness"}},
    [BN_EDITS_NORMAL_TEXTURE] = {BN_ITEM_TEXTURE, {"--texture=normal"}},
};

static bn_asset *find_asset(const GArray *assets, bn_edits_file_kind use, const char *name) {
    for (guint i = 0; i < assets->len; i++) {
        bn_asset *asset = &g_array_index(assets, bn_asset, i);
        if (asset->use == use && strcmp(asset->name.text, name) == 0) return asset;
    }
    return NULL;
}

bool bn_assets_have(const GArray *assets, bn_item_kind kind, const char *name) {
    for (bn_edits_file_kind use = 0; use < BN_COUNT(USES); use++)
        if (USES[use].kind == kind && find_asset(assets, use, name)) return true;
    return false;
}

static void add_asset(void *assets, bn_edits_file_kind use, const char *name) {
    bn_asset asset = {USES[use].kind, bn_name_of(name), use};
    if (!find_asset(assets, use, asset.name.text)) g_array_append_val(assets, asset);
}

static void clear_asset(void *asset) { bn_compiled_release(((bn_asset *)asset)->compiled); }

GArray *bn_assets_named_by(const json_t *edits) {
    GArray *assets = g_array_new(false, false, sizeof(bn_asset));
    g_array_set_clear_func(assets, clear_asset);
    bn_edits_each_file(edits, add_asset, assets);
    return assets;
}

static bn_edits_file find_file(void *assets, bn_edits_file_kind kind, const char *name) {
    const bn_asset *asset = find_asset(assets, kind, name);
    if (!asset || !asset->compiled) return (bn_edits_file){0};
    return (bn_edits_file){&asset->compiled->ref, asset->compiled->report};
}

static bn_edits_files files_of(const bn_edited_scene *scene) {
    return (bn_edits_files){find_file, scene->assets};
}

bn_compiled *bn_model_compile(bn_imports *imports, const json_t *source, const json_t *edits,
                              const atomic_bool *cancel, bn_error *err) {
    const char *flags[BN_MAX_IMPORT_FLAGS];
    bn_edits_import_flags(edits, flags);
    return bn_imports_get(imports, &(bn_import_order){BN_ITEM_SCENE, source, flags, cancel}, err);
}

static bn_edited_scene *allocate(const bn_edited_scene *start) {
    bn_edited_scene *scene = bn_alloc(1, sizeof *scene);
    *scene = *start;
    scene->references = 1;
    scene->assets = bn_assets_named_by(scene->edits);
    return scene;
}

static bool compile_asset(bn_imports *imports, const json_t *source, bn_asset *asset,
                          bn_error *err) {
    const char *const *flags = *USES[asset->use].flags ? USES[asset->use].flags : NULL;
    asset->compiled = bn_imports_get(imports, &(bn_import_order){asset->kind, source, flags}, err);
    return asset->compiled;
}

bool bn_asset_is_built_in(const bn_asset *asset) {
    return asset->kind == BN_ITEM_TEXTURE && bn_finish_has_texture(asset->name.text);
}

bool bn_asset_compile(bn_imports *imports, bn_library *library, bn_asset *asset, bn_error *err) {
    if (bn_asset_is_built_in(asset)) {
        json_auto_t *source = json_pack("{ss}", "file", asset->name.text);
        return compile_asset(imports, source, asset, err);
    }
    g_auto(bn_item) item = {0};
    if (!bn_library_find(library, asset->kind, asset->name.text, &item, err) ||
        !compile_asset(imports, item.source, asset, err))
        return false;
    if (!*USES[asset->use].flags) bn_library_note_import(library, &item, asset->compiled);
    return true;
}

bn_edited_scene *bn_edited_scene_create(const bn_edited_scene *start, bn_imports *imports,
                                        bn_library *library) {
    bn_edited_scene *scene = allocate(start);
    if (!scene->model) return scene;
    for (guint i = 0; i < scene->assets->len; i++) {
        bn_asset *asset = &g_array_index(scene->assets, bn_asset, i);
        bn_error err;
        if (!bn_asset_compile(imports, library, asset, &err)) /* The scene is shown all the same. */
            bn_error_raise(&scene->problem, err.kind, "the %s is left out: %s",
                           bn_item_kinds[asset->kind].noun, err.text);
    }
    scene->lighting = bn_edits_lighting(scene->edits, scene->model->manifest, files_of(scene));
    return scene;
}

bn_edited_scene *bn_edited_scene_retain(bn_edited_scene *scene) {
    if (scene) atomic_fetch_add(&scene->references, 1);
    return scene;
}

void bn_edited_scene_release(bn_edited_scene *scene) {
    if (!scene || atomic_fetch_sub(&scene->references, 1) > 1) return;
    json_decref(scene->edits);
    bn_compiled_release(scene->model);
    g_array_unref(scene->assets);
    bn_message_free(scene->lighting);
    bn_design_clear(&scene->design);
    free(scene);
}

json_t *bn_edited_scene_describe(const bn_edited_scene *scene) {
    return bn_edits_describe(scene->edits, scene->model->manifest, files_of(scene));
}

static json_t *freeze_import(const bn_compiled *compiled) {
    const json_t *source = compiled->source;
    return json_pack("{sO sO* sO* sO* sO* ss}", "file", json_object_get(source, "file"), "original",
                     json_object_get(source, "original"), "parts", json_object_get(source, "parts"),
                     "files", json_object_get(source, "files"), "borrowed",
                     json_object_get(source, "borrowed"), "import", compiled->key.text);
}

static char *frozen_name_of(const bn_asset *asset) {
    return bn_format("%s%s/%s", bn_item_kinds[asset->kind].plural, *USES[asset->use].flags ?: "",
                     asset->name.text);
}

json_t *bn_edited_scene_freeze(const bn_edited_scene *scene) {
    json_t *assets = json_object();
    for (guint i = 0; i < scene->assets->len; i++) {
        const bn_asset *asset = &g_array_index(scene->assets, bn_asset, i);
        g_autofree char *name = frozen_name_of(asset);
        if (asset->compiled) json_object_set_new(assets, name, freeze_import(asset->compiled));
    }
    return json_pack("{ss ss ss ss so sO so}", "scene_id", scene->scene_id.text, "revision",
                     scene->revision.text, "name", scene->name.text, "option", scene->option.text,
                     "source", freeze_import(scene->model), "edits", scene->edits, "assets",
                     assets);
}

bn_edited_scene *bn_edited_scene_thaw(bn_imports *imports, const json_t *frozen, bn_error *err) {
    json_t *edits = json_object_get(frozen, "edits");
    if (!bn_edits_check(edits, err)) return NULL;
    g_autoptr(bn_edited_scene) scene = allocate(&(bn_edited_scene){
        .scene_id = bn_id_of(bn_json_string_at(frozen, "scene_id")),
        .revision = bn_id_of(bn_json_string_at(frozen, "revision")),
        .name = bn_name_of(bn_json_string_at(frozen, "name")),
        .option = bn_name_of(bn_json_string_at(frozen, "option")),
        .edits = json_incref(edits),
        .model = bn_model_compile(imports, json_object_get(frozen, "source"), edits, NULL, err),
        .design = bn_design_empty(),
    });
    if (!scene->model) return NULL;
    for (guint i = 0; i < scene->assets->len; i++) {
        bn_asset *asset = &g_array_index(scene->assets, bn_asset, i);
        g_autofree char *name = frozen_name_of(asset);
        const json_t *source = json_object_get(json_object_get(frozen, "assets"), name);
        if (source && !compile_asset(imports, source, asset, err)) return NULL;
    }
    scene->lighting = bn_edits_lighting(edits, scene->model->manifest, files_of(scene));
    return g_steal_pointer(&scene);
}
