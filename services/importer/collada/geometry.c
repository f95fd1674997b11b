/* A <mesh>: its sources, and its faces of every kind. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/collada/document.h"

enum { POSITION, NORMAL, UV, COLOR, ATTRIBUTE_COUNT };
enum { MAX_INPUTS = 64 };

static const char *const SEMANTICS[ATTRIBUTE_COUNT] = {"POSITION", "NORMAL", "TEXCOORD", "COLOR"};

/* Where a source's items lie in one of the vertices' lists. */
typedef struct {
    size_t first, count;
} span;

typedef struct {
    bn_dae *dae;
    const xmlNode *shared_inputs; /* The <vertices>, which one index picks from. */
    bn_dae_geometry *out;
    GHashTable *spans[ATTRIBUTE_COUNT]; /* By source. */

    /* Of the primitive in hand. A corner is `stride` indices, with each attribute's at its offset.
     */
    size_t stride, offsets[ATTRIBUTE_COUNT];
    span sources[ATTRIBUTE_COUNT];
    bn_faces *faces;
} reading;

static span load_source(reading *r, int attribute, const xmlNode *source) {
    const span *known = g_hash_table_lookup(r->spans[attribute], source);
    if (known) return *known;
    bn_vertices *v = &r->out->vertices;
    bn_dae_array array = bn_dae_read_array(r->dae, source, attribute == UV ? 2 : 3);
    const size_t so_far[ATTRIBUTE_COUNT] = {v->positions.count, v->normals.count, v->uvs.count,
                                            v->colors.count};
    for (size_t i = 0; i < array.count; i++) {
        const double *n = &array.values[i * array.stride];
        bn_point item = {{n[0], n[1], attribute == UV ? 0 : n[2]}};
        if (attribute == POSITION) BN_LIST_APPEND(v->positions, item);
        if (attribute == NORMAL) BN_LIST_APPEND(v->normals, bn_point_narrow(item));
        if (attribute == UV) BN_LIST_APPEND(v->uvs, ((bn_vec2){(float)n[0], (float)n[1]}));
        if (attribute == COLOR) bn_vertices_add_srgb(v, bn_point_narrow(item));
    }
    free(array.values);
    span loaded = {so_far[attribute], array.count};
    g_hash_table_insert(r->spans[attribute], (void *)source, g_memdup2(&loaded, sizeof loaded));
    return loaded;
}

static void read_inputs(reading *r, const xmlNode *primitive, long uv_set) {
    const xmlNode *sources[ATTRIBUTE_COUNT] = {0};
    size_t vertex_offset = 0;
    r->stride = 1;
    BN_XML_EACH (input, primitive, "input") {
        const char *semantic = bn_xml_attribute(input, "semantic");
        size_t offset = strtoul(bn_xml_attribute(input, "offset"), NULL, 10) % MAX_INPUTS;
        if (offset >= r->stride) r->stride = offset + 1;
        if (strcmp(semantic, "VERTEX") == 0) vertex_offset = offset;
        for (int a = NORMAL; a < ATTRIBUTE_COUNT; a++) {
            bool is_bound_set =
                a == UV && strtol(bn_xml_attribute(input, "set"), NULL, 10) == uv_set;
            if (strcmp(semantic, SEMANTICS[a]) != 0 || (sources[a] && !is_bound_set)) continue;
            sources[a] = bn_dae_find(r->dae, "source", bn_xml_attribute(input, "source"));
            r->offsets[a] = offset;
        }
    }
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        if (!sources[a]) r->offsets[a] = vertex_offset;
        r->sources[a] =
            load_source(r, a, sources[a] ?: bn_dae_input(r->dae, r->shared_inputs, SEMANTICS[a]));
    }
}

/* The indices of a <p> or an <h>. */
typedef struct {
    double *indices;
    size_t corners;
} index_list;

static index_list read_indices(const reading *r, const xmlNode *element) {
    index_list list = {0};
    list.indices = bn_xml_array(element, &list.corners);
    list.corners /= r->stride;
    return list;
}

static void add_corners(reading *r, index_list list, size_t first, size_t count) {
    for (size_t corner = first; corner < first + count; corner++) {
        uint32_t picked[ATTRIBUTE_COUNT];
        for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
            uint32_t index = bn_index_of(list.indices[corner * r->stride + r->offsets[a]]);
            picked[a] =
                index < r->sources[a].count ? (uint32_t)(r->sources[a].first + index) : BN_NO_INDEX;
        }
        BN_LIST_APPEND(r->faces->corners,
                       ((bn_corner){picked[POSITION], picked[NORMAL], picked[UV], picked[COLOR]}));
    }
}

/* Without `sizes`, every face has three corners. */
static bool add_faces(reading *r, index_list list, const xmlNode *sizes, bn_error *err) {
    size_t count = list.corners / 3;
    g_autofree double *corners = sizes ? bn_xml_array(sizes, &count) : NULL;
    for (size_t face = 0, first = 0; face < count; face++) {
        size_t size = corners ? bn_index_of(corners[face]) : 3;
        if (size > list.corners - first)
            return bn_fail(err, "a <polylist> has fewer corners than its <vcount> says");
        add_corners(r, list, first, size);
        first += size;
        if (!bn_faces_end_face(r->dae->raw, r->faces, 0, err)) return false;
    }
    return true;
}

static bool add_strip(reading *r, index_list list, bool is_fan, bn_error *err) {
    for (size_t i = 2; i < list.corners; i++) {
        add_corners(r, list, is_fan ? 0 : i - 2 + i % 2, 1);
        add_corners(r, list, is_fan ? i - 1 : i - 1 - i % 2, 1);
        add_corners(r, list, i, 1);
        if (!bn_faces_end_face(r->dae->raw, r->faces, 0, err)) return false;
    }
    return true;
}

static bool read_list(reading *r, const xmlNode *primitive, const xmlNode *element, bn_error *err) {
    index_list list = read_indices(r, element);
    bool ok = true;
    if (bn_xml_is(primitive, "polygons")) {
        add_corners(r, list, 0, list.corners);
        ok = bn_xml_is(element, "h") ? bn_faces_end_hole(r->dae->raw, r->faces, err)
                                     : bn_faces_end_face(r->dae->raw, r->faces, 0, err);
    } else if (bn_xml_is(primitive, "tristrips") || bn_xml_is(primitive, "trifans")) {
        ok = add_strip(r, list, bn_xml_is(primitive, "trifans"), err);
    } else {
        ok = add_faces(r, list, bn_xml_child(primitive, "vcount"), err);
    }
    free(list.indices);
    return ok;
}

static bool has_faces(const xmlNode *primitive) {
    static const char *const KINDS[] = {"triangles", "polylist", "polygons", "tristrips",
                                        "trifans"};
    for (size_t i = 0; i < BN_COUNT(KINDS); i++)
        if (bn_xml_is(primitive, KINDS[i])) return true;
    return false;
}

static bool read_primitives(reading *r, const xmlNode *mesh, GHashTable *bindings, bn_error *err) {
    g_autoptr(GHashTable) parts = bn_name_index_create();
    for (const xmlNode *primitive = mesh->children; primitive; primitive = primitive->next) {
        if (bn_xml_is(primitive, "lines") || bn_xml_is(primitive, "linestrips"))
            bn_raw_note(r->dae->raw, BN_NOTE_POINTS_AND_LINES);
        if (!has_faces(primitive)) continue;
        const char *symbol = bn_xml_attribute(primitive, "material");
        uint32_t part = (uint32_t)r->out->parts.count;
        if (!bn_name_index_find(parts, symbol, &part)) {
            bn_name_index_set(parts, symbol, part);
            BN_LIST_APPEND(r->out->parts, ((bn_dae_part){symbol}));
        }
        r->faces = &r->out->parts.items[part].faces;
        const bn_dae_binding *binding = g_hash_table_lookup(bindings, symbol);
        read_inputs(r, primitive, binding ? binding->uv_set : -1);
        /* A <ph> holds a face's outline, and then its holes. */
        for (const xmlNode *at = primitive; at; at = bn_xml_following(at, primitive))
            if ((bn_xml_is(at, "p") || bn_xml_is(at, "h")) && !read_list(r, primitive, at, err))
                return false;
    }
    return true;
}

bool bn_dae_read_geometry(bn_dae *dae, const xmlNode *geometry, GHashTable *bindings,
                          bn_dae_geometry *out, bn_error *err) {
    const xmlNode *mesh = bn_xml_child(geometry, "mesh");
    if (!mesh) {
        bn_raw_note(dae->raw,
                    "Curves and surfaces that are not meshes are ignored; export them as meshes.");
        return true;
    }
    reading r = {dae, bn_xml_child(mesh, "vertices"), out};
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        r.spans[a] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    bool ok = read_primitives(&r, mesh, bindings, err);
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) g_hash_table_destroy(r.spans[a]);
    return ok;
}

bn_dae_array bn_dae_read_positions(const bn_dae *dae, const xmlNode *geometry) {
    return bn_dae_read_array(
        dae, bn_dae_input(dae, bn_xml_child(geometry, "mesh/vertices"), "POSITION"), 3);
}
