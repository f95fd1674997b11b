/* document.h: what the parts of the FBX reader share: objects, their properties, and the links
 * between them. A link to something that is not there is passed over. */
#pragma once

#include "services/importer/fbx/records.h"
#include "services/importer/polygon/faces.h"
#include "services/importer/raw/phong.h"

typedef struct bn_fbx_object bn_fbx_object;

typedef struct {
    bn_fbx_object *object;
    const char *property; /* That it is plugged into, or "". */
} bn_fbx_input;

/* A model's place in the world. */
typedef struct {
    bn_affine world;
    /* For children that inherit scale in another way: the place without its own, and that scale. */
    bn_affine unscaled;
    bn_point scale;
} bn_fbx_place;

struct bn_fbx_object {
    const bn_fbx_record *record; /* Its name is the kind of object, such as "Model". */
    const char *name, *subtype;
    GHashTable *defaults; /* The properties of its kind's template, or NULL. */
    BN_LIST(bn_fbx_input) inputs;
    bn_fbx_object *parent; /* Of a model. */
    bn_fbx_place *place;   /* Of a model, once it is known. */
    bool on_hidden_layer;
    void *made; /* What the reader has made of it, if anything. */
};

typedef struct {
    bn_raw_scene *raw;
    bn_fbx_tree tree;
    const bn_habits *habits;
    BN_LIST(bn_fbx_object) objects; /* The first is the root of the models. */
    GHashTable *templates;
    GHashTable *embedded;        /* The Video objects that hold an image, by its file name. */
    uint32_t plain_materials[2]; /* Grey and white; BN_NO_INDEX until something has no material. */
} bn_fbx;

/* ---- Objects (document.c) ---- */

void bn_fbx_link_objects(bn_fbx *fbx);
void bn_fbx_free_objects(bn_fbx *fbx);

bool bn_fbx_is(const bn_fbx_object *object, const char *kind, const char *subtype); /* NULL: any. */
bn_fbx_object *bn_fbx_first_input(const bn_fbx_object *object, const char *kind,
                                  const char *subtype);

/* A property is a record "P" whose values start at this index, after its name, types and flags. */
enum { BN_FBX_FIRST_VALUE = 4 };

const bn_fbx_record *bn_fbx_own_property(const bn_fbx_record *owner, const char *name);
/* These fall back on the template. */
const bn_fbx_record *bn_fbx_property(const bn_fbx_object *object, const char *name);
double bn_fbx_scalar(const bn_fbx_object *object, const char *name, double absent);
bn_point bn_fbx_vector(const bn_fbx_object *object, const char *name, double absent);
bn_point bn_fbx_vector_of(const bn_fbx_record *property,
                          double absent); /* One number gives three. */

/* ---- Transforms (transform.c) ---- */

bn_fbx_place bn_fbx_place_of(const bn_fbx_object *model, const bn_fbx_place *parent);
/* From a model's mesh to the model. Its children do not inherit this. */
bn_affine bn_fbx_geometric_transform(const bn_fbx_object *model);

/* ---- Materials (texture.c, material.c) ---- */

typedef struct {
    uint32_t index;
    const char *uv_set; /* The name of the one that its textures use, or "". */
    bool has_color_map;
} bn_fbx_material;

const bn_fbx_material *bn_fbx_read_material(bn_fbx *fbx, bn_fbx_object *material);

void bn_fbx_find_embedded_images(bn_fbx *fbx);
/* Leaves *map as it is if the texture has no image. Returns the name of its UV set, or "". */
const char *bn_fbx_read_texture(bn_fbx *fbx, const bn_fbx_object *texture, bn_phong_map *map);

/* ---- Meshes (mesh.c, deform.c) ---- */

/* Places a model's geometry, in the model's materials. */
bool bn_fbx_add_mesh(bn_fbx *fbx, const bn_fbx_object *model, bn_fbx_object *geometry,
                     uint32_t object, bn_error *err);
/* Applies shape keys. With a skin it also sets the poses, which take the vertices to the world. */
bool bn_fbx_deform(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *geometry,
                   bn_vertices *vertices, bn_error *err);

/* ---- Lamps and cameras (lamp_and_camera.c) ---- */

void bn_fbx_add_lamp(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *light);
void bn_fbx_add_camera(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *lens);
