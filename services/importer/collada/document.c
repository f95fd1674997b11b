#include "services/importer/collada/document.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/path.h"

/* By kind too, since some exporters give a material and its effect the same id. */
static char *key_of(const char *kind, const char *id) { return g_strconcat(kind, " ", id, NULL); }

void bn_dae_index(bn_dae *dae, const xmlNode *root) {
    dae->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (xmlNode *at = bn_xml_following(root, root); at; at = bn_xml_following(at, root))
        if (*bn_xml_attribute(at, "id"))
            g_hash_table_insert(dae->by_id,
                                key_of((const char *)at->name, bn_xml_attribute(at, "id")), at);
}

xmlNode *bn_dae_find(const bn_dae *dae, const char *kind, const char *url) {
    g_autofree char *id = g_strstrip(g_strdup(url)), *key = key_of(kind, id + (*id == '#'));
    xmlNode *found = g_hash_table_lookup(dae->by_id, key);
    bn_path_unescape(key);
    return found ?: g_hash_table_lookup(dae->by_id, key);
}

xmlNode *bn_dae_input(const bn_dae *dae, const xmlNode *parent, const char *semantic) {
    BN_XML_EACH (input, parent, "input")
        if (strcmp(bn_xml_attribute(input, "semantic"), semantic) == 0)
            return bn_dae_find(dae, "source", bn_xml_attribute(input, "source"));
    return NULL;
}

bn_dae_array bn_dae_read_array(const bn_dae *dae, const xmlNode *source, size_t width) {
    const xmlNode *accessor = bn_xml_child(source, "technique_common/accessor");
    const xmlNode *numbers = bn_xml_child(source, "float_array") ?: bn_xml_child(source, "int_array") ?: bn_dae_find(dae, "float_array", bn_xml_attribute(accessor, "source"));
    size_t total = 0, offset = strtoul(bn_xml_attribute(accessor, "offset"), NULL, 10);
    bn_dae_array array = {bn_xml_array(numbers, &total),
                          .stride =
                              strtoul(bn_xml_attribute(accessor, "stride"), NULL, 10) ?: width};
    if (array.stride < width || offset >= total || total - offset < width) return array;
    memmove(array.values, array.values + offset, (total - offset) * sizeof *array.values);
    array.count = (total - offset - width) / array.stride + 1;
    return array;
}

char **bn_dae_read_names(const xmlNode *source) {
    const char *text =
        bn_xml_text(bn_xml_child(source, "Name_array") ?: bn_xml_child(source, "IDREF_array"));
    char **names = g_strsplit_set(text, " \t\r\n", -1), **kept = names;
    for (char **name = names; *name; name++)
        if (**name)
            *kept++ = *name;
        else
            g_free(*name);
    *kept = NULL;
    return names;
}

bn_affine bn_dae_matrix(const double rows[16]) {
    bn_affine matrix;
    memcpy(matrix.m, rows, sizeof matrix.m);
    return matrix;
}

/* From the eye, the point of interest and the up direction. */
static bn_affine look_at(const bn_point points[3]) {
    bn_point back = bn_point_of(bn_unit_or_zero(bn_point_between(points[1], points[0])));
    bn_point right = bn_point_of(bn_unit_or_zero(bn_point_cross(points[2], back)));
    const bn_point columns[4] = {right, bn_point_cross(back, right), back, points[0]};
    bn_affine frame;
    for (int i = 0; i < 12; i++) frame.m[i / 4][i % 4] = columns[i % 4].at[i / 4];
    return frame;
}

bn_affine bn_dae_local_transform(const xmlNode *node) {
    bn_affine whole = BN_AFFINE_IDENTITY;
    for (const xmlNode *at = node->children; at; at = at->next) {
        union {
            double numbers[16];
            bn_point points[3];
        } given;
        bn_affine step;
        if (bn_xml_is(at, "matrix") && bn_xml_numbers(at, given.numbers, 16))
            step = bn_dae_matrix(given.numbers);
        else if (bn_xml_is(at, "translate") && bn_xml_numbers(at, given.numbers, 3))
            step = bn_affine_translation(given.points[0]);
        else if (bn_xml_is(at, "rotate") && bn_xml_numbers(at, given.numbers, 4))
            step = bn_affine_rotation(given.points[0], given.numbers[3]);
        else if (bn_xml_is(at, "scale") && bn_xml_numbers(at, given.numbers, 3))
            step = bn_affine_scaling(given.points[0]);
        else if (bn_xml_is(at, "lookat") && bn_xml_numbers(at, given.numbers, 9))
            step = look_at(given.points);
        else
            continue;
        whole = bn_affine_multiply(&whole, &step);
    }
    return whole;
}
