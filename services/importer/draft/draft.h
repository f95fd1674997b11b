/* draft.h: a scene as a reader found it, in the file's own units and axes. Readers add to it
 * without checking numbers or names; bn_compile then makes it fit for a renderer. Ownership: the
 * draft owns all that it returns, and every geometry that is added to it. */
#pragma once

#include <jansson.h>

#include "services/importer/draft/raw_mesh.h"
#include "services/importer/draft/recipe.h"
#include "services/importer/input/files.h"
#include "shared/scene/values.h"

#define BN_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

typedef struct {
    uint32_t mesh, material;
    bn_affine transform;
} bn_placement;

typedef struct {
    const bn_import_options *options;
    bn_files *files; /* NULL for the demo. */

    double unit_metres;
    bn_up_axis up;
    BN_LIST(bn_raw_mesh) meshes;
    BN_LIST(bn_placement) placements;
    BN_LIST(Bn__Material *) materials; /* Their textures are indices of recipes. */
    BN_LIST(bn_recipe) recipes;
    BN_LIST(bn_image_source) images;
    BN_LIST(Bn__Lamp *) lamps;
    BN_LIST(Bn__Camera *) cameras; /* Only the direction to a target counts, not its distance. */
    Bn__Environment environment;
    json_t *notes;

    uint64_t triangles;   /* Counting each mesh once. */
    size_t textures_read; /* Set by bn_compile: those that do not stand in for a missing image. */
    json_t *index;        /* What has been named or added, by a key that starts with its kind. */
    BN_LIST(void *) owned;
} bn_draft;

bn_draft *bn_draft_create(const bn_import_options *options, bn_files *files);
void bn_draft_destroy(bn_draft *draft);

/* Takes over memory from malloc, and returns it. */
void *bn_draft_own(bn_draft *draft, void *memory);
void *bn_draft_alloc(bn_draft *draft, size_t count, size_t size);
Bn__Rgb *bn_draft_rgb(bn_draft *draft, bn_vec3 rgb);
Bn__Vec3 *bn_draft_point(bn_draft *draft, bn_point point);

#define BN_NOTE_POINTS_AND_LINES "Points and lines are ignored: they have no surface to light."

/* Tells the designer something, in a whole sentence, unless it has been said. */
void bn_draft_note(bn_draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Counts triangles against their limit. Call it before spending time or memory on them. */
bool bn_draft_expect_triangles(bn_draft *draft, uint64_t count, bn_error *err);
uint32_t bn_draft_add_mesh(bn_draft *draft, bn_raw_mesh geometry);
bool bn_draft_place(bn_draft *draft, bn_placement placement, bn_error *err);

/* Names are made printable and unique; an empty or NULL one is made up. */

/* Returns the index of a new white material with glTF's defaults, whose fields can be assigned
 * without setting their has_ flags. */
uint32_t bn_draft_add_material(bn_draft *draft, const char *name);
/* Both stand at the origin of `frame` and face its -Z. A camera has its +Y as up. */
Bn__Lamp *bn_draft_add_lamp(bn_draft *draft, const char *name, const bn_affine *frame);
Bn__Camera *bn_draft_add_camera(bn_draft *draft, const char *name, const bn_affine *frame);

/* Copies the name, and borrows the data. The same file or data gives the same index. */
int32_t bn_draft_add_image(bn_draft *draft, bn_image_source source);
/* As for a material, the result's fields can simply be assigned. */
Bn__TextureUse *bn_draft_use_texture(bn_draft *draft, bn_recipe recipe);
void bn_draft_transform_texture(bn_draft *draft, Bn__TextureUse *use, const float rows[6]);
