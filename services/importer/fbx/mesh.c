/* A geometry's faces, split by the material slots that its model fills. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/fbx/document.h"

/* A layer gives a value for each of these. */
typedef enum { CORNER, VERTEX, FACE, WHOLE, NOTHING } mapping;

typedef struct {
    const char *name;
    mapping per;
    bool indexed;
    bn_fbx_array indices;
    size_t first, count; /* Its values, in one of the vertices' lists. */
} layer;

typedef struct {
    uint32_t slot, mesh;
} part;

/* What is made of a geometry. */
typedef struct {
    BN_LIST(part) parts;
    bool painted, skinned;
} made_mesh;

typedef BN_LIST(const bn_fbx_material *) material_list;

typedef struct {
    bn_fbx *fbx;
    const material_list *materials;
    bn_vertices vertices;
    layer normals, colors, slots;
    BN_LIST(layer) uv_sets;
    BN_LIST(bn_faces) faces; /* For each slot. */
} reading;

static mapping mapping_of(const bn_fbx_record *element) {
    const char *type = bn_fbx_text(bn_fbx_child(element, "MappingInformationType"), 0);
    if (strcasecmp(type, "ByPolygonVertex") == 0) return CORNER;
    if (strcasecmp(type, "ByPolygon") == 0) return FACE;
    if (strcasecmp(type, "AllSame") == 0) return WHOLE;
    return strncasecmp(type, "ByVert", 6) == 0 || strcasecmp(type, "ByControlPoint") == 0 ? VERTEX
                                                                                          : NOTHING;
}

/* `width` tells what the values are: 2 for UVs, 3 for normals and 4 for colours. */
static bool read_layer(reading *r, const bn_fbx_record *element, const char *values,
                       const char *indices, size_t width, layer *out, bn_error *err) {
    bn_vertices *v = &r->vertices;
    *out = (layer){bn_fbx_text(bn_fbx_child(element, "Name"), 0), mapping_of(element),
                   .first = width == 2 ? v->uvs.count : 0};
    bn_fbx_array given = {0};
    bool ok = bn_fbx_read_array(&r->fbx->tree, element, indices, &out->indices, err) &&
              bn_fbx_read_array(&r->fbx->tree, element, values, &given, err);
    out->indexed = out->indices.count > 0 &&
                   strcasecmp(bn_fbx_text(bn_fbx_child(element, "ReferenceInformationType"), 0),
                              "Direct") != 0;
    out->count = given.count / width;
    for (size_t i = 0; i < out->count; i++) {
        const double *n = &given.values[i * width];
        if (width == 2) BN_LIST_APPEND(v->uvs, ((bn_vec2){(float)n[0], (float)n[1]}));
        if (width == 3) BN_LIST_APPEND(v->normals, bn_v3((float)n[0], (float)n[1], (float)n[2]));
        if (width == 4) bn_vertices_add_srgb(v, bn_v3((float)n[0], (float)n[1], (float)n[2]));
    }
    free(given.values);
    return ok;
}

static bool read_layers(reading *r, const bn_fbx_record *geometry, bn_error *err) {
    const bn_fbx_record *slots = bn_fbx_child(geometry, "LayerElementMaterial");
    /* A slot that the file's materials could not all fill is none. */
    r->slots = (layer){"", mapping_of(slots), true, .count = r->fbx->objects.count};
    bool ok = bn_fbx_read_array(&r->fbx->tree, slots, "Materials", &r->slots.indices, err) &&
              read_layer(r, bn_fbx_child(geometry, "LayerElementNormal"), "Normals", "NormalsIndex",
                         3, &r->normals, err) &&
              read_layer(r, bn_fbx_child(geometry, "LayerElementColor"), "Colors", "ColorIndex", 4,
                         &r->colors, err);
    BN_FBX_EACH (element, geometry, "LayerElementUV") {
        layer uvs = {0};
        ok = ok && read_layer(r, element, "UV", "UVIndex", 2, &uvs, err);
        BN_LIST_APPEND(r->uv_sets, uvs);
    }
    return ok;
}

/* `at` has the numbers of a corner, its vertex and its face, in the order of the mappings. */
static uint32_t look_up(const layer *l, const size_t at[NOTHING]) {
    if (!l || l->per == NOTHING) return BN_NO_INDEX;
    size_t index = at[l->per];
    if (l->indexed)
        index = index < l->indices.count ? bn_index_of(l->indices.values[index]) : BN_NO_INDEX;
    return index < l->count ? (uint32_t)(l->first + index) : BN_NO_INDEX;
}

static const bn_fbx_material *material_in(const material_list *materials, uint32_t slot) {
    return materials->count ? materials->items[slot < materials->count ? slot : 0] : NULL;
}

static const layer *uvs_for(const reading *r, const bn_fbx_material *material) {
    for (size_t i = 0; material && *material->uv_set && i < r->uv_sets.count; i++)
        if (strcmp(r->uv_sets.items[i].name, material->uv_set) == 0) return &r->uv_sets.items[i];
    return r->uv_sets.items;
}

/* A face's last index is written as its complement. */
static bool read_faces(reading *r, bn_fbx_array indices, bn_error *err) {
    size_t at[NOTHING] = {0};
    for (; at[CORNER] < indices.count; at[FACE]++) {
        uint32_t slot = look_up(&r->slots, at) == BN_NO_INDEX ? 0 : look_up(&r->slots, at);
        while (r->faces.count <= slot) BN_LIST_APPEND(r->faces, ((bn_faces){0}));
        bn_faces *faces = &r->faces.items[slot];
        const bn_fbx_material *material = material_in(r->materials, slot);
        /* Under a colour map, the vertices' colours are some other data. */
        const layer *uvs = uvs_for(r, material),
                    *colors = material && material->has_color_map ? NULL : &r->colors;
        for (bool last = false; !last && at[CORNER] < indices.count; at[CORNER]++) {
            double index = indices.values[at[CORNER]];
            last = index < 0;
            at[VERTEX] = bn_index_of(last ? -1 - index : index);
            BN_LIST_APPEND(faces->corners,
                           ((bn_corner){(uint32_t)at[VERTEX], look_up(&r->normals, at),
                                        look_up(uvs, at), look_up(colors, at)}));
        }
        if (!bn_faces_end_face(r->fbx->raw, faces, 0, err)) return false;
    }
    return true;
}

static made_mesh *make_mesh(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *geometry,
                            const material_list *materials, bn_error *err) {
    reading r = {fbx, materials};
    bn_fbx_array positions = {0}, indices = {0};
    bool ok = bn_fbx_read_array(&fbx->tree, geometry->record, "Vertices", &positions, err) &&
              bn_fbx_read_array(&fbx->tree, geometry->record, "PolygonVertexIndex", &indices, err);
    r.vertices.positions.items = (bn_point *)positions.values;
    r.vertices.positions.count = r.vertices.positions.capacity = positions.count / 3;
    ok = ok && read_layers(&r, geometry->record, err) && read_faces(&r, indices, err) &&
         bn_fbx_deform(fbx, model, geometry, &r.vertices, err);

    made_mesh *made = bn_raw_alloc(fbx->raw, 1, sizeof *made);
    *made = (made_mesh){.painted = r.colors.count > 0, .skinned = r.vertices.poses != NULL};
    for (uint32_t slot = 0; slot < r.faces.count; slot++) {
        bn_faces *faces = &r.faces.items[slot];
        if (ok && faces->rings.count > 0)
            BN_LIST_APPEND(made->parts,
                           ((part){slot, bn_faces_finish(fbx->raw, faces, &r.vertices)}));
        bn_faces_free(faces);
    }
    bn_raw_own(fbx->raw, made->parts.items);
    for (size_t i = 0; i < r.uv_sets.count; i++) free(r.uv_sets.items[i].indices.values);
    void *arrays[] = {indices.values,         r.normals.indices.values, r.colors.indices.values,
                      r.slots.indices.values, r.uv_sets.items,          r.faces.items};
    for (size_t i = 0; i < BN_COUNT(arrays); i++) free(arrays[i]);
    bn_vertices_free(&r.vertices);
    return ok ? made : NULL;
}

static uint32_t plain_material(bn_fbx *fbx, bool painted) {
    uint32_t *index = &fbx->plain_materials[painted];
    if (*index == BN_NO_INDEX) *index = bn_phong_add_plain(fbx->raw, "DefaultMaterial", painted);
    return *index;
}

bool bn_fbx_add_mesh(bn_fbx *fbx, const bn_fbx_object *model, bn_fbx_object *geometry,
                     uint32_t object, bn_error *err) {
    material_list materials = {0};
    for (size_t i = 0; i < model->inputs.count; i++)
        if (bn_fbx_is(model->inputs.items[i].object, "Material", NULL))
            BN_LIST_APPEND(materials, bn_fbx_read_material(fbx, model->inputs.items[i].object));
    made_mesh *made = geometry->made ?: make_mesh(fbx, model, geometry, &materials, err);
    if (made && !made->skinned) geometry->made = made;

    bn_affine geometric = bn_fbx_geometric_transform(model);
    bn_placement placement = {.transform = bn_affine_multiply(&model->place->world, &geometric),
                              .object = object};
    if (made && made->skinned) placement.transform = BN_AFFINE_IDENTITY;
    bool ok = made != NULL;
    for (size_t i = 0; ok && i < made->parts.count; i++) {
        const bn_fbx_material *material = material_in(&materials, made->parts.items[i].slot);
        placement.mesh = made->parts.items[i].mesh;
        placement.material = material ? material->index : plain_material(fbx, made->painted);
        ok = bn_raw_place(fbx->raw, placement, err);
    }
    free(materials.items);
    return ok;
}
