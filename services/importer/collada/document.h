/* document.h: what the parts of the COLLADA reader share. A reference that leads nowhere is passed
 * over, since exporters leave many. What has been made of an element is kept in its _private. */
#pragma once

#include "services/importer/collada/xml.h"
#include "services/importer/polygon/faces.h"
#include "services/importer/raw/habits.h"

typedef struct {
    bn_raw_scene *raw;
    const bn_habits *habits;
    GHashTable *by_id;
    const xmlNode *scene;
    uint32_t plain_material; /* BN_NO_INDEX until something has no material. */
} bn_dae;

/* ---- References, arrays and transforms (document.c) ---- */

void bn_dae_index(bn_dae *dae, const xmlNode *root);
/* The element of that kind that "#id" or "id" names, or NULL. */
xmlNode *bn_dae_find(const bn_dae *dae, const char *kind, const char *url);
/* The <source> of the <input> with that semantic. */
xmlNode *bn_dae_input(const bn_dae *dae, const xmlNode *parent, const char *semantic);

/* The numbers of a <source>: item i has `stride` of them, from values[i * stride]. */
typedef struct {
    double *values; /* For free(). */
    size_t count, stride;
} bn_dae_array;

/* It has no items if they would have fewer than `width` numbers. */
bn_dae_array bn_dae_read_array(const bn_dae *dae, const xmlNode *source, size_t width);
char **bn_dae_read_names(const xmlNode *source); /* For g_strfreev. */

bn_affine bn_dae_matrix(const double rows[16]);
bn_affine bn_dae_local_transform(const xmlNode *node);

/* ---- Materials (material.c) ---- */

typedef struct {
    uint32_t material;
    long uv_set; /* The set that its textures use, or -1 for the first. */
} bn_dae_binding;

/* Maps the symbols under an instance's <bind_material> to bindings. */
GHashTable *bn_dae_read_bindings(bn_dae *dae, const xmlNode *instance);

/* A symbol without a binding may be a material's own id. Else the faces get a plain one. */
uint32_t bn_dae_material_for(bn_dae *dae, GHashTable *bindings, const char *symbol);

/* ---- Meshes (geometry.c, controller.c) ---- */

typedef struct {
    const char *symbol; /* Of its material. */
    bn_faces faces;
    uint32_t mesh; /* Once the faces are finished. */
} bn_dae_part;

typedef struct {
    bn_vertices vertices;
    BN_LIST(bn_dae_part) parts;
} bn_dae_geometry;

/* Fills *out, which is zeroed, even if it fails. */
bool bn_dae_read_geometry(bn_dae *dae, const xmlNode *geometry, GHashTable *bindings,
                          bn_dae_geometry *out, bn_error *err);
bn_dae_array bn_dae_read_positions(const bn_dae *dae, const xmlNode *geometry);

/* What an <instance_controller> or an <instance_geometry> shows. Any of the three may be NULL. */
typedef struct {
    xmlNode *geometry, *morph, *skin;
} bn_dae_shape;

bn_dae_shape bn_dae_shape_of(const bn_dae *dae, const xmlNode *instance);
void bn_dae_morph(const bn_dae *dae, const xmlNode *morph, bn_vertices *vertices);
/* Sets the poses, which take the vertices to the world. */
void bn_dae_skin(const bn_dae *dae, const xmlNode *skin, const xmlNode *instance,
                 bn_vertices *vertices);

/* ---- Lamps and cameras (lamp.c, camera.c) ---- */

void bn_dae_add_lamp(bn_dae *dae, const xmlNode *light, const char *name, const bn_affine *world);
void bn_dae_add_camera(bn_dae *dae, const xmlNode *camera, const char *name,
                       const bn_affine *world);
