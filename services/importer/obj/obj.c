#include "services/importer/obj/obj.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/number.h"
#include "services/importer/input/text.h"
#include "services/importer/obj/mtl.h"
#include "services/importer/polygon/faces.h"
#include "services/importer/raw/phong.h"

/* Some exporters start a group for every face, and a renderer pays for every mesh. */
enum { MAX_NAMED_PARTS = 20000 };

/* The faces that one object has in one material. */
typedef struct {
    char *object, *material; /* The material is NULL before the first usemtl. */
    bn_faces faces;
} part;

typedef struct {
    bn_raw_scene *raw;
    const bn_habits *habits;
    double unit_metres; /* As the heading gives it, or 0. */
    bn_mtl_names materials;
    bn_name_index *libraries; /* The mtllib lines so far. */
    bn_vertices vertices;
    BN_LIST(part) parts;
    bn_name_index *part_numbers;

    const char *object, *group, *material;
    uint32_t part; /* The one that those three name, or BN_NO_INDEX until a face needs it. */
    uint32_t smoothing_group;
    enum { FACE, VERTEX, BROKEN } last_statement;
    bool has_lines, has_curves;
} reading;

/* What is missing is NaN, which drops the triangles that use it. */
static size_t read_vertex_numbers(reading *r, const char *rest, size_t least, double numbers[7]) {
    for (int i = 0; i < 7; i++) numbers[i] = NAN;
    size_t count = bn_numbers_read(&rest, numbers, 7);
    r->last_statement = count < least ? BROKEN : VERTEX;
    return count;
}

static void read_position(reading *r, const char *rest) {
    double n[7];
    size_t count = read_vertex_numbers(r, rest, 3, n);
    double w = count == 4 && n[3] != 0 ? n[3] : 1;
    bn_vertices *v = &r->vertices;
    BN_LIST_APPEND(v->positions, ((bn_point){{n[0] / w, n[1] / w, n[2] / w}}));
    if (count < 6) return;
    while (v->colors.count + 1 < v->positions.count) bn_vertices_add_srgb(v, bn_splat(1));
    bn_vec3 color = bn_v3((float)n[3], (float)n[4], (float)n[5]);
    bn_vertices_add_srgb(v, bn_max_component(color) > 1.5f ? bn_scale(color, 1.0f / 255) : color);
}

static bn_faces *current_faces(reading *r) {
    if (r->part != BN_NO_INDEX) return &r->parts.items[r->part].faces;
    const char *object = r->object ?: r->group ?: "";
    if (r->parts.count >= MAX_NAMED_PARTS) {
        bn_raw_note(r->raw,
                    "The file has very many groups, so the last ones are joined into one object.");
        object = "Other objects";
    }
    g_autofree char *key = g_strconcat(object, "\n", r->material, NULL);
    if (!bn_name_index_find(r->part_numbers, key, &r->part)) {
        bn_name_index_set(r->part_numbers, key, r->part = (uint32_t)r->parts.count);
        BN_LIST_APPEND(r->parts, ((part){g_strdup(object), g_strdup(r->material)}));
    }
    return &r->parts.items[r->part].faces;
}

/* From 1 up, or from -1 back from the latest of `count`. */
static uint32_t read_index(const char **at, size_t count) {
    double number = 0;
    if (!bn_number_read(at, false, &number)) return BN_NO_INDEX;
    return bn_index_of(number < 0 ? (double)count + number : number - 1);
}

static bool read_face(reading *r, const char *at, bn_error *err) {
    bn_faces *faces = current_faces(r);
    const bn_vertices *v = &r->vertices;
    size_t first = faces->corners.count;
    r->last_statement = FACE;
    for (; *at && *at != '#'; at += strspn(at, " \t\v\f")) {
        bn_corner c = {read_index(&at, v->positions.count), BN_NO_INDEX, BN_NO_INDEX};
        c.color = c.position;
        if (*at == '/') at++, c.uv = read_index(&at, v->uvs.count);
        if (*at == '/') at++, c.normal = read_index(&at, v->normals.count);
        at += strcspn(at, " \t\v\f#");
        BN_LIST_APPEND(faces->corners, c);
        bn_corner model = faces->corners.items[first];
        if ((c.uv == BN_NO_INDEX) != (model.uv == BN_NO_INDEX) ||
            (c.normal == BN_NO_INDEX) != (model.normal == BN_NO_INDEX))
            r->last_statement = BROKEN;
    }
    if (faces->corners.count < first + 3) r->last_statement = BROKEN;
    return bn_faces_end_face(r->raw, faces, r->smoothing_group, err);
}

static bool read_library(reading *r, const char *files, bn_error *err) {
    if (bn_name_index_find(r->libraries, files, &(uint32_t){0})) return true;
    bn_name_index_set(r->libraries, files, 0);
    return bn_mtl_read(r->raw, files, r->habits, &r->materials, err);
}

static void rename_part(reading *r, const char **name, const char *to) {
    *name = to;
    r->part = BN_NO_INDEX;
}

static bool read_statement(reading *r, char *rest, bn_error *err) {
    const char *keyword = bn_text_next_word(&rest);
    double n[7];
    if (bn_text_is(keyword, "v")) {
        read_position(r, rest);
    } else if (bn_text_is(keyword, "f")) {
        return read_face(r, rest, err);
    } else if (bn_text_is(keyword, "vt")) {
        size_t count = read_vertex_numbers(r, rest, 1, n);
        BN_LIST_APPEND(r->vertices.uvs, ((bn_vec2){(float)n[0], count > 1 ? (float)n[1] : 0}));
    } else if (bn_text_is(keyword, "vn")) {
        read_vertex_numbers(r, rest, 3, n);
        BN_LIST_APPEND(r->vertices.normals, bn_v3((float)n[0], (float)n[1], (float)n[2]));
    } else if (bn_text_is(keyword, "mtllib")) {
        return read_library(r, rest, err);
    } else if (bn_text_is(keyword, "s")) {
        r->smoothing_group = bn_text_is(rest, "on") ? 1 : (uint32_t)strtoul(rest, NULL, 10);
    } else if (bn_text_is(keyword, "usemtl")) {
        rename_part(r, &r->material, rest);
    } else if (bn_text_is(keyword, "o")) {
        rename_part(r, &r->object, *rest ? rest : NULL);
    } else if (bn_text_is(keyword, "g")) {
        rename_part(r, &r->group, rest);
    } else {
        r->has_lines |=
            bn_text_is(keyword, "l") || bn_text_is(keyword, "p") || bn_text_is(keyword, "curv");
        r->has_curves |= bn_text_is(keyword, "surf");
    }
    return true;
}

static void read_heading(reading *r, const char *text) {
    g_autofree char *heading = bn_text_heading(text);
    r->habits = bn_habits_of(heading);
    for (char *lines = heading, *line; (line = bn_text_next_line(&lines));)
        r->unit_metres = bn_unit_in_comment(line) ?: r->unit_metres;
}

/* A stock unit is not believed if it would make the model a trinket. */
static void declare_unit(const reading *r) {
    const double trinket_metres = 0.25;
    const bn_point *first = r->vertices.positions.items;
    bool believed = !r->habits->obj_unit_is_stock;
    for (size_t i = 0; !believed && i < r->vertices.positions.count; i++)
        believed = bn_length(bn_point_narrow(bn_point_between(*first, first[i]))) * r->unit_metres >
                   trinket_metres;
    if (believed) bn_raw_declare_unit(r->raw, r->unit_metres);
}

static bool has_unused_positions(const reading *r) {
    size_t count = r->vertices.positions.count;
    g_autofree bool *used = bn_alloc(count, sizeof *used);
    BN_LIST_EACH (p, r->parts)
        for (size_t i = 0; i < p->faces.corners.count; i++)
            if (p->faces.corners.items[i].position < count)
                used[p->faces.corners.items[i].position] = true;
    return memchr(used, false, count) != NULL;
}

/* The format has no mark for its end, but a cut leaves half a statement or vertices with no face.
 */
static void note_loose_ends(const reading *r, bool ends_its_line) {
    if (r->has_lines) bn_raw_note(r->raw, BN_NOTE_POINTS_AND_LINES);
    if (r->has_curves) bn_raw_note(r->raw, "NURBS surfaces are ignored; export them as meshes.");
    bool stops_short = r->last_statement == VERTEX || !ends_its_line;
    if (r->last_statement == BROKEN ||
        (stops_short && !r->has_lines && !r->has_curves && has_unused_positions(r)))
        bn_raw_note(r->raw, "The file seems to be truncated, so part of the model may be missing; "
                            "copy or export it again.");
}

static uint32_t material_for(reading *r, const char *wanted) {
    g_autofree char *name = bn_text_printable(wanted ?: "Default", SIZE_MAX),
                    *folded = bn_text_fold(name);
    uint32_t index = 0;
    if (bn_name_index_find(r->materials.exact, name, &index) ||
        bn_name_index_find(r->materials.folded, folded, &index))
        return index;
    if (wanted && g_hash_table_size(r->materials.folded) > 0)
        bn_raw_note(r->raw, "The material \"%s\" is not defined, so it is grey.", name);
    index = bn_phong_add_plain(r->raw, name, r->vertices.colors.count > 0);
    bn_name_index_set(r->materials.exact, name, index);
    return index;
}

static bool place_parts(reading *r, bn_error *err) {
    if (r->raw->triangles == 0 && r->has_curves)
        return bn_fail(err, "the file has only NURBS surfaces; export it with polygon meshes");
    if (r->raw->triangles == 0)
        return bn_fail(err, "the file has no faces: %s",
                       r->vertices.positions.count > 0
                           ? "it holds only points or lines, or is truncated"
                           : "it is truncated, or not an OBJ");
    g_autoptr(GHashTable) objects = bn_name_index_create();
    BN_LIST_EACH (p, r->parts) {
        bn_placement placement = {bn_faces_finish(r->raw, &p->faces, &r->vertices),
                                  material_for(r, p->material), BN_AFFINE_IDENTITY};
        /* Faces in no object make one for each material. */
        const char *name =
            *p->object ? p->object : r->raw->materials.items[placement.material]->name;
        if (!bn_name_index_find(objects, name, &placement.object))
            bn_name_index_set(objects, name,
                              placement.object = bn_raw_add_object(r->raw, name, NULL));
        if (!bn_raw_place(r->raw, placement, err)) return false;
    }
    return true;
}

bool bn_obj_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    reading r = {raw, .materials = {bn_name_index_create(), bn_name_index_create()},
                 .libraries = bn_name_index_create(), .part_numbers = bn_name_index_create(),
                 .part = BN_NO_INDEX};
    bn_bytes text = bn_text_of_file(file);
    bool ok = true, ends_its_line = text.size > 0 && strchr("\r\n", text.data[text.size - 1]);
    read_heading(&r, (char *)text.data);
    for (char *lines = (char *)text.data, *line; ok && (line = bn_text_next_line(&lines));)
        ok = read_statement(&r, line, err);
    free(text.data);
    declare_unit(&r);
    if (ok) note_loose_ends(&r, ends_its_line);
    ok = ok && place_parts(&r, err);

    BN_LIST_EACH (p, r.parts) {
        free(p->object);
        free(p->material);
        bn_faces_free(&p->faces);
    }
    free(r.parts.items);
    bn_vertices_free(&r.vertices);
    bn_name_index_destroy(r.materials.exact);
    bn_name_index_destroy(r.materials.folded);
    bn_name_index_destroy(r.libraries);
    bn_name_index_destroy(r.part_numbers);
    return ok;
}
