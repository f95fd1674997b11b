/* Objects: pieces of a mesh and a material, each placed once or many times. */
#include <string.h>

#include "services/importer/document/sections.h"

enum { MATRIX_NUMBERS = 16 };

static bool read_matrix(const json_t *numbers, const char *field, bn_affine *out, bn_error *err) {
    double columns[MATRIX_NUMBERS];
    if (!bn_document_numbers(numbers, field, columns, MATRIX_NUMBERS, err)) return false;
    *out = bn_affine_from_columns(columns);
    return true;
}

static bool place_within(bn_raw_scene *raw, bn_placement placement, bn_affine inner,
                         bn_error *err) {
    placement.transform = bn_affine_multiply(&placement.transform, &inner);
    return bn_raw_place(raw, placement, err);
}

static bool place_from_part(bn_document *doc, bn_placement placement, const json_t *hash,
                            bn_error *err) {
    const bn_blob *part = bn_document_part(doc, hash, "instances", err);
    if (!part) return false;
    float floats[MATRIX_NUMBERS];
    if (part->size % sizeof floats)
        return bn_fail(err, "a part of instances must be matrices of %d floats", MATRIX_NUMBERS);
    for (size_t at = 0; at < part->size; at += sizeof floats) {
        double columns[MATRIX_NUMBERS];
        memcpy(floats, part->data + at, sizeof floats);
        for (int i = 0; i < MATRIX_NUMBERS; i++) columns[i] = floats[i];
        if (!place_within(doc->raw, placement, bn_affine_from_columns(columns), err)) return false;
    }
    return true;
}

static bool place_piece(bn_document *doc, const json_t *piece, bn_placement placement,
                        bn_error *err) {
    if (!bn_document_allow(piece, "mesh|material|instances", err)) return false;
    const char *material = json_string_value(json_object_get(piece, "material"));
    if (!material || !bn_name_index_find(doc->materials, material, &placement.material))
        return bn_fail(err, "material must be the name of one of the document's materials");
    bn_name_index_find(doc->meshes, json_string_value(json_object_get(piece, "mesh")),
                       &placement.mesh);
    const json_t *instances = json_object_get(piece, "instances");
    if (!instances) return bn_raw_place(doc->raw, placement, err);
    if (!json_is_array(instances)) return place_from_part(doc, placement, instances, err);
    for (size_t i = 0; i < json_array_size(instances); i++) {
        bn_affine inner;
        if (!read_matrix(json_array_get(instances, i), "each of instances", &inner, err) ||
            !place_within(doc->raw, placement, inner, err))
            return false;
    }
    return true;
}

bool bn_document_object(bn_document *doc, const char *name, const json_t *entry, bn_error *err) {
    bn_placement placement = {.transform = BN_AFFINE_IDENTITY};
    const json_t *matrix = json_object_get(entry, "matrix");
    const json_t *pieces = json_object_get(entry, "pieces");
    if (!bn_document_allow(entry, "matrix|pieces", err) ||
        (matrix && !read_matrix(matrix, "matrix", &placement.transform, err)))
        return false;
    if (!json_is_array(pieces)) return bn_fail(err, "pieces must be a list");
    placement.object = bn_raw_add_object(doc->raw, name, NULL);
    for (size_t i = 0; i < json_array_size(pieces); i++)
        if (!place_piece(doc, json_array_get(pieces, i), placement, err)) return false;
    return true;
}
