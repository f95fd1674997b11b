#include "services/importer/ply/ply.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/number.h"
#include "services/importer/input/text.h"
#include "services/importer/ply/table.h"
#include "services/importer/polygon/faces.h"
#include "services/importer/raw/phong.h"

#define TEXTURE_COMMENT "TextureFile"

typedef struct {
    bn_raw_scene *raw;
    bn_ply ply;
    bn_vertices vertices;
    BN_LIST(const char *) textures;
    bn_faces *faces; /* For each texture, or one if there is none. */
    /* What the faces have of their own, in place of their vertices'. */
    bool face_uvs, face_colors;
} reading;

/* Properties that belong together, such as x, y and z. Unless all are there, none is. */
typedef struct {
    const bn_ply_property *parts[3];
} vector;

static vector find_vector(const bn_ply_element *element, const char *x, const char *y,
                          const char *z) {
    vector v = {{bn_ply_property_named(element, x), bn_ply_property_named(element, y),
                 bn_ply_property_named(element, z)}};
    return v.parts[0] && v.parts[1] && v.parts[2] ? v : (vector){0};
}

static vector find_color(const bn_ply_element *element) {
    return find_vector(element, "red r diffuse_red", "green g diffuse_green",
                       "blue b diffuse_blue");
}

static double value_of(const bn_ply_property *property) {
    return property && property->values.count ? property->values.items[0] : 0;
}

static bn_point point_of(vector v) {
    return (bn_point){{value_of(v.parts[0]), value_of(v.parts[1]), value_of(v.parts[2])}};
}

/* Whole numbers run to 255, or to 65,535 in two bytes; real ones to 1, unless they show otherwise.
 */
static void add_color(reading *r, vector color) {
    const bn_ply_type *type = color.parts[0]->type;
    bn_vec3 value = bn_point_narrow(point_of(color));
    bool to_one = type->kind == BN_PLY_REAL && bn_max_component(value) <= 1.5f;
    bn_vertices_add_srgb(
        &r->vertices,
        bn_scale(value, to_one ? 1 : 1.0f / (type->bytes == 2 ? UINT16_MAX : UINT8_MAX)));
}

static bool read_vertices(reading *r, bn_ply_element *element, bn_error *err) {
    vector position = find_vector(element, "x", "y", "z"), color = find_color(element);
    vector normal = find_vector(element, "nx normal_x", "ny normal_y", "nz normal_z");
    vector uv =
        find_vector(element, "s u texture_u texture_s tx", "t v texture_v texture_t ty", "x");
    if (!position.parts[0]) return bn_fail(err, "its vertices have no x, y and z");
    for (uint64_t row = 0; row < element->rows; row++) {
        if (!bn_ply_next_row(&r->ply, element, err)) return false;
        BN_LIST_APPEND(r->vertices.positions, point_of(position));
        if (normal.parts[0]) BN_LIST_APPEND(r->vertices.normals, bn_point_narrow(point_of(normal)));
        if (uv.parts[0] && !r->face_uvs)
            BN_LIST_APPEND(r->vertices.uvs,
                           ((bn_vec2){(float)value_of(uv.parts[0]), (float)value_of(uv.parts[1])}));
        if (color.parts[0] && !r->face_colors) add_color(r, color);
    }
    return true;
}

static const bn_ply_property *find_corners(const bn_ply_element *element) {
    return bn_ply_property_named(element, "vertex_indices vertex_index");
}

static bn_corner corner_at(double vertex) {
    uint32_t index = bn_index_of(vertex);
    return (bn_corner){index, index, index, index};
}

static bool read_faces(reading *r, bn_ply_element *element, bn_error *err) {
    const bn_ply_property *corners = find_corners(element),
                          *uvs = bn_ply_property_named(element, "texcoord");
    const bn_ply_property *texture = bn_ply_property_named(element, "texnumber");
    vector color = find_color(element);
    for (uint64_t row = 0; row < element->rows; row++) {
        if (!bn_ply_next_row(&r->ply, element, err)) return false;
        uint32_t number = bn_index_of(value_of(texture));
        bn_faces *faces = &r->faces[number < r->textures.count ? number : 0];
        if (color.parts[0]) add_color(r, color);
        for (size_t i = 0; i < corners->values.count; i++) {
            bn_corner corner = corner_at(corners->values.items[i]);
            if (color.parts[0]) corner.color = (uint32_t)r->vertices.colors.count - 1;
            if (uvs)
                corner.uv =
                    2 * i + 1 < uvs->values.count ? (uint32_t)r->vertices.uvs.count : BN_NO_INDEX;
            if (uvs && corner.uv != BN_NO_INDEX)
                BN_LIST_APPEND(r->vertices.uvs, ((bn_vec2){(float)uvs->values.items[2 * i],
                                                           (float)uvs->values.items[2 * i + 1]}));
            BN_LIST_APPEND(faces->corners, corner);
        }
        if (!bn_faces_end_face(r->raw, faces, 0, err)) return false;
    }
    return true;
}

/* A negative index starts the next strip. */
static bool read_strips(reading *r, bn_ply_element *element, bn_error *err) {
    const bn_ply_property *strip = find_corners(element);
    for (uint64_t row = 0; row < element->rows; row++) {
        if (!bn_ply_next_row(&r->ply, element, err)) return false;
        const double *at = strip->values.items;
        for (size_t i = 0, length = 0; i < strip->values.count; i++) {
            length = at[i] < 0 ? 0 : length + 1;
            if (length < 3) continue;
            BN_LIST_APPEND(r->faces->corners, corner_at(at[i - 1 - length % 2]));
            BN_LIST_APPEND(r->faces->corners, corner_at(at[i - 2 + length % 2]));
            BN_LIST_APPEND(r->faces->corners, corner_at(at[i]));
            if (!bn_faces_end_face(r->raw, r->faces, 0, err)) return false;
        }
    }
    return true;
}

static bool read_element(reading *r, bn_ply_element *element, bn_error *err) {
    if (bn_text_is(element->name, "vertex")) return read_vertices(r, element, err);
    if (bn_text_is(element->name, "face") && find_corners(element))
        return read_faces(r, element, err);
    if (bn_text_is(element->name, "tristrips") && find_corners(element))
        return read_strips(r, element, err);
    for (uint64_t row = 0; element->properties.count > 0 && row < element->rows; row++)
        if (!bn_ply_next_row(&r->ply, element, err)) return false;
    return true;
}

static void read_comments(reading *r) {
    for (size_t i = 0; i < r->ply.comments.count; i++) {
        const char *comment = r->ply.comments.items[i], *file = comment + strlen(TEXTURE_COMMENT);
        if (strncasecmp(comment, TEXTURE_COMMENT, strlen(TEXTURE_COMMENT)) == 0) {
            BN_LIST_APPEND(r->textures, file + strspn(file, " \t"));
            continue;
        }
        bn_raw_declare_unit(r->raw, bn_unit_in_comment(comment));
        if (bn_habits_of(comment)->ply_has_z_up)
            r->raw->convention.up = r->raw->format_1.up = BN_UP_Z;
    }
}

/* The header tells what cannot be shown, which spares reading a scan of millions of points. */
static bool look_over_faces(reading *r, bn_error *err) {
    double faces = 0;
    for (size_t i = 0; i < r->ply.elements.count; i++) {
        const bn_ply_element *element = &r->ply.elements.items[i];
        if (!find_corners(element)) continue;
        faces += (double)element->rows;
        r->face_uvs |= bn_ply_property_named(element, "texcoord") != NULL;
        r->face_colors |= find_color(element).parts[0] != NULL;
    }
    if (faces == 0)
        return bn_fail(err,
                       "the file holds only points, with no surface to light; make a mesh of the "
                       "point cloud, in MeshLab or the scanner's program, and export that");
    return bn_limit_check(r->raw->options, BN_LIMIT_TRIANGLES, faces, err);
}

static uint32_t add_material(reading *r, const char *texture) {
    bn_phong paint = bn_phong_blank("Default", NULL);
    paint.roughness = 0.5f;
    if (r->vertices.colors.count > 0) paint.diffuse = bn_splat(1);
    if (texture)
        paint.maps[BN_PHONG_COLOR].image = bn_raw_add_image(r->raw, (bn_image_source){texture});
    return bn_phong_add(r->raw, &paint);
}

static bool place_faces(reading *r, bn_error *err) {
    bool textured = r->textures.count > 0 && r->vertices.uvs.count > 0;
    /* Colours beside a texture are a coarse copy of it. */
    if (textured && bn_files_has(r->raw->files, r->textures.items[0])) r->vertices.colors.count = 0;
    uint32_t object = bn_raw_add_object(r->raw, NULL, NULL);
    for (size_t i = 0; i == 0 || i < r->textures.count; i++) {
        bn_placement placement = {bn_faces_finish(r->raw, &r->faces[i], &r->vertices),
                                  add_material(r, textured ? r->textures.items[i] : NULL),
                                  BN_AFFINE_IDENTITY, object};
        if (!bn_raw_place(r->raw, placement, err)) return false;
    }
    return true;
}

bool bn_ply_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    reading r = {raw};
    bool ok = bn_ply_open(&r.ply, file, err) && look_over_faces(&r, err);
    if (ok) read_comments(&r);
    r.faces = bn_alloc(r.textures.count + 1, sizeof *r.faces);
    for (size_t i = 0; ok && i < r.ply.elements.count; i++)
        ok = read_element(&r, &r.ply.elements.items[i], err);
    if (ok && r.ply.format == BN_PLY_TEXT &&
        bn_numbers_read((const char **)&r.ply.at, &(double){0}, 1))
        bn_raw_note(
            raw, "The file has more numbers than its header describes, so the model may be wrong.");
    ok = ok && place_faces(&r, err);

    for (size_t i = 0; i <= r.textures.count; i++) bn_faces_free(&r.faces[i]);
    free(r.faces);
    free(r.textures.items);
    bn_vertices_free(&r.vertices);
    bn_ply_close(&r.ply);
    return ok;
}
