/* edited_scene.h: one revision of a scene under one edits document, with the assets that those
 * name, compiled: all that a picture needs but a camera and settings.
 * Ownership: counted references. Threads: it never changes. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/edits/files.h"
#include "services/gateway/library/imports.h"
#include "services/gateway/library/library.h"
#include "services/gateway/project/design.h"

typedef struct {
    bn_item_kind kind;
    bn_name name;
    bn_edits_file_kind use; /* An image is compiled for each use that is made of it. */
    bn_compiled *compiled;  /* NULL if it is left out. */
} bn_asset;

/* Whether it is one of a built-in finish's textures, which are not in the library. */
bool bn_asset_is_built_in(const bn_asset *asset);
/* Sets asset->compiled, from the library's present file of its name. */
bool bn_asset_compile(bn_imports *imports, bn_library *library, bn_asset *asset, bn_error *err);

typedef struct {
    bn_id scene_id, revision;
    bn_name name, option;
    json_t *edits;
    bn_compiled *model;     /* NULL if it cannot be imported. */
    GArray *assets;         /* Of bn_asset. */
    Bn__Lighting *lighting; /* NULL without a model. */
    bn_error problem;       /* Empty, or why the model or an asset is absent. */

    /* Of the project at that time. A thawed scene has an empty design. */
    bn_design design;
    uint64_t version;
    bn_error notice; /* Empty, or what was changed in the edits to suit this revision. */
    atomic_uint references;
} bn_edited_scene;

/* The assets that the edits name, as bn_asset, once for each use and none compiled. */
GArray *bn_assets_named_by(const json_t *edits);
bool bn_assets_have(const GArray *assets, bn_item_kind kind, const char *name);

/* Compiles a scene's source as the edits' "model" asks. `cancel` is optional. */
bn_compiled *bn_model_compile(bn_imports *imports, const json_t *source, const json_t *edits,
                              const atomic_bool *cancel, bn_error *err);

/* Takes over the members of `start`, and adds the assets, from the library, and the lighting. */
bn_edited_scene *bn_edited_scene_create(const bn_edited_scene *start, bn_imports *imports,
                                        bn_library *library);
bn_edited_scene *bn_edited_scene_retain(bn_edited_scene *scene); /* Accepts NULL. */
void bn_edited_scene_release(bn_edited_scene *scene);            /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bn_edited_scene, bn_edited_scene_release)

/* The rest need a scene that has its model. */

/* The lamps, materials and environment as edited, and the edits that match no name. */
json_t *bn_edited_scene_describe(const bn_edited_scene *scene);

/* JSON that names everything by content. A document that holds it keeps all of that alive. */
json_t *bn_edited_scene_freeze(const bn_edited_scene *scene);
/* The same scene again, whatever has become of the library and the cache. May import. */
bn_edited_scene *bn_edited_scene_thaw(bn_imports *imports, const json_t *frozen, bn_error *err);
