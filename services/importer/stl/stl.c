/* Its normals are only those of its faces, so they are not read. */
#include "services/importer/stl/stl.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/number.h"
#include "services/importer/input/text.h"
#include "services/importer/polygon/faces.h"
#include "services/importer/raw/phong.h"

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, COLOR_FLAG = 0x8000 };

/* One solid at a time. */
typedef struct {
    bn_raw_scene *raw;
    bn_vertices vertices;
    bn_faces faces;
} reading;

static void add_corner(reading *r, bn_point position, uint32_t color) {
    BN_LIST_APPEND(r->faces.corners, ((bn_corner){(uint32_t)r->vertices.positions.count,
                                                  BN_NO_INDEX, BN_NO_INDEX, color}));
    BN_LIST_APPEND(r->vertices.positions, position);
}

static bool end_solid(reading *r, const char *name, bn_error *err) {
    if (r->faces.rings.count == 0) return true;
    if (r->raw->materials.count == 0) {
        bn_phong paint = bn_phong_blank("Default", NULL);
        paint.roughness = 0.5f;
        if (r->vertices.colors.count > 0) paint.diffuse = bn_splat(1);
        bn_phong_add(r->raw, &paint);
    }
    bn_placement placement = {bn_faces_finish(r->raw, &r->faces, &r->vertices), 0,
                              BN_AFFINE_IDENTITY, bn_raw_add_object(r->raw, name, NULL)};
    bn_vertices_free(&r->vertices);
    return bn_raw_place(r->raw, placement, err);
}

/* Five bits a channel. Materialise's programs give the solid a colour in the title, put red lowest,
 * and set the flag for "none"; the others put blue lowest, and set it for "there is one". */
static uint32_t read_color(reading *r, unsigned bits, const uint8_t *solid_color) {
    bn_vec3 own = bn_scale(bn_v3(bits & 31, bits >> 5 & 31, bits >> 10 & 31), 1.0f / 31);
    if (solid_color && bits & COLOR_FLAG)
        bn_vertices_add_srgb(
            &r->vertices,
            bn_scale(bn_v3(solid_color[0], solid_color[1], solid_color[2]), 1.0f / 255));
    else if (solid_color || bits & COLOR_FLAG)
        bn_vertices_add_srgb(&r->vertices, solid_color ? own : bn_v3(own.z, own.y, own.x));
    else
        return BN_NO_INDEX;
    return (uint32_t)r->vertices.colors.count - 1;
}

static uint64_t declared_facets(const bn_blob *file) {
    uint32_t count = 0;
    if (file->size >= HEADER_BYTES) memcpy(&count, file->data + TITLE_BYTES, sizeof count);
    return count;
}

static bool read_binary(reading *r, const bn_blob *file, bn_error *err) {
    uint64_t count = declared_facets(file);
    if (HEADER_BYTES + count * FACET_BYTES > file->size)
        return bn_fail(err, "the file is truncated, or not an STL");
    if (!bn_limit_check(r->raw->options, BN_LIMIT_TRIANGLES, (double)count, err)) return false;
    g_autofree char *title = g_strndup((const char *)file->data, TITLE_BYTES);
    bn_raw_declare_unit(r->raw, bn_unit_in_comment(title));
    const uint8_t *solid_color = memmem(file->data, TITLE_BYTES - 3, "COLOR=", 6);
    for (const uint8_t *facet = file->data + HEADER_BYTES; count-- > 0; facet += FACET_BYTES) {
        bn_vec3 normal_and_corners[4];
        memcpy(normal_and_corners, facet, sizeof normal_and_corners);
        uint32_t color =
            read_color(r, facet[48] | facet[49] << 8, solid_color ? solid_color + 6 : NULL);
        for (int i = 1; i <= 3; i++) add_corner(r, bn_point_of(normal_and_corners[i]), color);
        if (!bn_faces_end_face(r->raw, &r->faces, 0, err)) return false;
    }
    return end_solid(r, NULL, err);
}

static bool read_text(reading *r, char *text, bn_error *err) {
    const char *name = NULL;
    bool ok = true, in_facet = false, in_solid = false;
    for (char *rest; ok && (rest = bn_text_next_line(&text));)
        for (const char *word; ok && *(word = bn_text_next_word(&rest));) {
            in_facet = bn_text_is(word, "facet") || (in_facet && !bn_text_is(word, "endfacet"));
            if (bn_text_is(word, "vertex")) {
                bn_point position = {{NAN, NAN, NAN}};
                bn_numbers_read((const char **)&rest, position.at, 3);
                add_corner(r, position, BN_NO_INDEX);
            } else if (bn_text_is(word, "endloop")) {
                ok = bn_faces_end_face(r->raw, &r->faces, 0, err);
            } else if (bn_text_is(word, "solid") || bn_text_is(word, "endsolid")) {
                ok = end_solid(r, name, err);
                in_solid = bn_text_is(word, "solid");
                name = rest;
                if (!strcasestr(rest, "facet normal")) break; /* Or the file is all one line. */
                name = NULL;
            }
        }
    if (ok && in_facet) return bn_fail(err, "the file is truncated");
    if (in_solid) bn_raw_note(r->raw, "The file has no endsolid, so it may be truncated.");
    return ok && end_solid(r, name, err);
}

/* A binary file's title may start with "solid" too, and the file may have bytes to spare. */
bool bn_stl_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    raw->convention.up = raw->format_1.up = BN_UP_Z; /* As CAD programs and printers have it. */
    bool fits_binary = HEADER_BYTES + declared_facets(file) * FACET_BYTES == file->size;
    g_autofree char *text = fits_binary ? NULL : (char *)bn_text_of_file(file).data;
    bool is_text = text && strncasecmp(g_strchug(text), "solid", 5) == 0 &&
                   (strcasestr(text, "facet") || strcasestr(text, "endsolid"));
    reading r = {raw};
    bool ok = is_text ? read_text(&r, text, err) : read_binary(&r, file, err);
    bn_faces_free(&r.faces);
    bn_vertices_free(&r.vertices);
    return ok;
}
