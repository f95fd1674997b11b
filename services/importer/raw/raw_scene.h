/* raw_scene.h: a scene as a reader found it, in the file's own units and axes. Readers add to it
 * without checking numbers or names; bn_compile then makes it fit for a renderer. Ownership: the
 * raw owns all that it returns, and every geometry that is added to it. */
#pragma once

#include "services/importer/input/files.h"
#include "services/importer/input/list.h"
#include "services/importer/input/name_index.h"
#include "services/importer/raw/raw_mesh.h"
#include "services/importer/raw/recipe.h"
#include "shared/scene/store.h"
#include "shared/scene/values.h"

typedef struct {
    uint32_t mesh, material;
    bn_affine transform;
    uint32_t object;
} bn_placement;

typedef enum { BN_UNIT_ASSUMED, BN_UNIT_DECLARED, BN_UNIT_GUESSED, BN_UNIT_CHOSEN } bn_unit_origin;

/* What a file's coordinates mean. */
typedef struct {
    double unit_metres;
    bn_up_axis up;
    int quarter_turns; /* Anticlockwise about that axis, to bring its front to +Z. */
} bn_convention;

typedef struct {
    const bn_import_options *options;
    bn_files *files;       /* NULL for the demo. */
    bn_store_batch *store; /* For a reader that compiles blobs itself. NULL writes nothing. */

    /* The reader sets these two as the file says, and bn_compile to what it used. */
    bn_convention convention;
    bn_unit_origin unit_origin;
    double own_unit_metres; /* Set by bn_compile: the unit if the designer had chosen none. */
    /* What scenes of format 1 took it to be, so that stored lamps and views can follow the model.
     */
    bn_convention format_1;
    bool exact; /* Nothing is to be guessed: no unit, gain or light. */
    BN_LIST(bn_raw_mesh) meshes;
    BN_LIST(bn_placement) placements;
    BN_LIST(char *) objects;
    BN_LIST(Bn__Material *) materials; /* Their textures are indices of recipes. */
    BN_LIST(bn_recipe) recipes;
    BN_LIST(bn_image_source) images;
    BN_LIST(Bn__Lamp *) lamps;
    BN_LIST(Bn__Camera *) cameras; /* Only the direction to a target counts, not its distance. */
    bool cameras_may_be_stray;     /* Its exporter writes cameras that the designer never aimed. */
    Bn__Environment environment;
    float emission_gain;
    BN_LIST(char *) notes;
    BN_LIST(char *) parts;    /* The hashes of those that a scene document names. */
    BN_LIST(char *) missing;  /* The names of files that it uses and lacks. */
    BN_LIST(char *) models;   /* The paths of the scenes in its zip. */
    BN_LIST(char *) variants; /* Of its materials. */
    const char *variant;      /* The one in use, or NULL. */

    uint64_t triangles; /* Counting each mesh once. */
    uint64_t instances;
    size_t textures_read; /* Set by bn_compile: those that do not stand in for a missing image. */
    bn_name_index *index; /* What has been named or added, by a key that starts with its kind. */
    BN_LIST(void *) owned;
    BN_LIST(bn_blob *) blobs; /* Released with it. */
} bn_raw_scene;

bn_raw_scene *bn_raw_scene_create(const bn_import_options *options, bn_files *files);
void bn_raw_scene_destroy(bn_raw_scene *raw);

/* Takes over memory from malloc, and returns it. */
void *bn_raw_own(bn_raw_scene *raw, void *memory);
void *bn_raw_alloc(bn_raw_scene *raw, size_t count, size_t size);
Bn__Rgb *bn_raw_rgb(bn_raw_scene *raw, bn_vec3 rgb);
Bn__Vec3 *bn_raw_point(bn_raw_scene *raw, bn_point point);

#define BN_NOTE_POINTS_AND_LINES "Points and lines are ignored: they have no surface to light."
#define BN_NOTE_ANIMATIONS "Animations are ignored: the scene is shown in its rest pose."
#define BN_NOTE_HIDDEN "Objects that are hidden in the file are left out."

/* Tells the designer something, in a whole sentence, unless it has been said. */
void bn_raw_note(bn_raw_scene *raw, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Notes that the file which the scene calls `name` cannot be had. `what` is such as "texture". */
void bn_raw_note_missing(bn_raw_scene *raw, const char *what, const char *name,
                         const bn_error *why);

/* A length that no unit could have is passed over. */
void bn_raw_declare_unit(bn_raw_scene *raw, double metres);
/* From the file's coordinates to metres with Y up. */
bn_affine bn_convention_to_world(bn_convention convention);

/* Counts triangles against their limit. Call it before spending time or memory on them. */
bool bn_raw_expect_triangles(bn_raw_scene *raw, uint64_t count, bn_error *err);
uint32_t bn_raw_add_mesh(bn_raw_scene *raw, bn_raw_mesh geometry);
bool bn_raw_place(bn_raw_scene *raw, bn_placement placement, bn_error *err);
/* Counts a lamp, a camera or a copy of a group against the limit on instances. */
bool bn_raw_expect_instance(bn_raw_scene *raw, bn_error *err);

/* Names are made printable and unique; an empty or NULL one is made up. */

/* Returns the index for its placements. A name that is taken is tried as "GROUP/NAME" before it is
 * numbered, since numbers shift when a twin is added. `group` may be NULL. */
uint32_t bn_raw_add_object(bn_raw_scene *raw, const char *name, const char *group);
const char *bn_raw_add_variant(bn_raw_scene *raw, const char *name); /* Returns its name. */
/* Returns the index of a new white material with glTF's defaults, whose fields can be assigned
 * without setting their has_ flags. */
uint32_t bn_raw_add_material(bn_raw_scene *raw, const char *name);
/* Both stand at the origin of `frame` and face its -Z. A camera has its +Y as up. */
Bn__Lamp *bn_raw_add_lamp(bn_raw_scene *raw, const char *name, const bn_affine *frame);
Bn__Camera *bn_raw_add_camera(bn_raw_scene *raw, const char *name, const bn_affine *frame);
/* For formats that give a lamp only a colour of any strength. NULL if that is black. */
Bn__Lamp *bn_raw_add_unitless_lamp(bn_raw_scene *raw, const char *name, const bn_affine *frame,
                                   bn_vec3 color);

#define BN_USUAL_ASPECT (16.0 / 9) /* For a camera that gives only its width. */

static inline double bn_yfov_deg(double xfov_deg, double aspect) {
    return atan(tan(xfov_deg * M_PI / 360) / aspect) * 360 / M_PI;
}

/* Copies the name, and borrows the data. The same file or data gives the same index. */
int32_t bn_raw_add_image(bn_raw_scene *raw, bn_image_source source);
/* As for a material, the result's fields can simply be assigned. */
Bn__TextureUse *bn_raw_use_texture(bn_raw_scene *raw, bn_recipe recipe);
void bn_raw_transform_texture(bn_raw_scene *raw, Bn__TextureUse *use, const float rows[6]);
