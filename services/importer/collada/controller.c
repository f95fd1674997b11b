/* Morphs at their weights, and skins with their joints where the nodes put them. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/collada/document.h"

bn_dae_shape bn_dae_shape_of(const bn_dae *dae, const xmlNode *instance) {
    bn_dae_shape shape = {0};
    const char *url = bn_xml_attribute(instance, "url");
    if (bn_xml_is(instance, "instance_controller")) {
        shape.skin = bn_xml_child(bn_dae_find(dae, "controller", url), "skin");
        if (shape.skin) url = bn_xml_attribute(shape.skin, "source");
        shape.morph = bn_xml_child(bn_dae_find(dae, "controller", url), "morph");
        if (shape.morph) url = bn_xml_attribute(shape.morph, "source");
    }
    shape.geometry = bn_dae_find(dae, "geometry", url);
    return shape;
}

void bn_dae_morph(const bn_dae *dae, const xmlNode *morph, bn_vertices *vertices) {
    const xmlNode *targets = bn_xml_child(morph, "targets");
    g_auto(GStrv) names = bn_dae_read_names(bn_dae_input(dae, targets, "MORPH_TARGET"));
    bn_dae_array weights = bn_dae_read_array(dae, bn_dae_input(dae, targets, "MORPH_WEIGHT"), 1);
    bool are_offsets = strcmp(bn_xml_attribute(morph, "method"), "RELATIVE") == 0;
    size_t count = vertices->positions.count;
    g_autofree bn_point *base = g_memdup2(vertices->positions.items, count * sizeof *base);
    for (size_t i = 0; i < weights.count && names[i]; i++) {
        double weight = weights.values[i * weights.stride];
        if (weight == 0) continue;
        bn_dae_array target = bn_dae_read_positions(dae, bn_dae_find(dae, "geometry", names[i]));
        for (size_t k = 0; k < count && k < target.count; k++)
            for (int axis = 0; axis < 3; axis++)
                vertices->positions.items[k].at[axis] +=
                    weight * (target.values[k * target.stride + axis] -
                              (are_offsets ? 0 : base[k].at[axis]));
        free(target.values);
    }
    free(weights.values);
}

static bn_affine world_transform(const xmlNode *node) {
    bn_affine world = BN_AFFINE_IDENTITY;
    for (; bn_xml_is(node, "node"); node = node->parent) {
        bn_affine local = bn_dae_local_transform(node);
        world = bn_affine_multiply(&local, &world);
    }
    return world;
}

static void index_joints(GHashTable *by_sid, const xmlNode *root) {
    for (const xmlNode *at = root; at; at = bn_xml_following(at, root))
        if (bn_xml_is(at, "node"))
            g_hash_table_insert(by_sid, (char *)bn_xml_attribute(at, "sid"), (void *)at);
}

/* For each joint, from the bound shape to the world. One that is not found leaves it as it is. */
static bn_affine *read_joints(const bn_dae *dae, const xmlNode *skin, const xmlNode *instance,
                              size_t *count) {
    g_autoptr(GHashTable) by_sid = g_hash_table_new(g_str_hash, g_str_equal);
    BN_XML_EACH (skeleton, instance, "skeleton")
        index_joints(by_sid, bn_dae_find(dae, "node", bn_xml_text(skeleton)));
    if (g_hash_table_size(by_sid) == 0) index_joints(by_sid, dae->scene);

    const xmlNode *inputs = bn_xml_child(skin, "joints");
    g_auto(GStrv) names = bn_dae_read_names(bn_dae_input(dae, inputs, "JOINT"));
    bn_dae_array binds = bn_dae_read_array(dae, bn_dae_input(dae, inputs, "INV_BIND_MATRIX"), 16);
    *count = g_strv_length(names);
    bn_affine *joints = bn_alloc(*count, sizeof *joints);
    for (size_t i = 0; i < *count; i++) {
        const xmlNode *node =
            g_hash_table_lookup(by_sid, names[i]) ?: bn_dae_find(dae, "node", names[i]);
        bn_affine world = world_transform(node);
        bn_affine bind = node && i < binds.count ? bn_dae_matrix(&binds.values[i * binds.stride])
                                                 : BN_AFFINE_IDENTITY;
        joints[i] = bn_affine_multiply(&world, &bind);
    }
    free(binds.values);
    return joints;
}

void bn_dae_skin(const bn_dae *dae, const xmlNode *skin, const xmlNode *instance,
                 bn_vertices *vertices) {
    const xmlNode *influences = bn_xml_child(skin, "vertex_weights");
    size_t joint_count = 0, vertex_count = 0, index_count = 0, joint_offset = 0;
    g_autofree bn_affine *joints = read_joints(dae, skin, instance, &joint_count);
    g_autofree double *sizes = bn_xml_array(bn_xml_child(influences, "vcount"), &vertex_count);
    g_autofree double *pairs = bn_xml_array(bn_xml_child(influences, "v"), &index_count);
    bn_dae_array weights = bn_dae_read_array(dae, bn_dae_input(dae, influences, "WEIGHT"), 1);
    BN_XML_EACH (input, influences, "input")
        if (strcmp(bn_xml_attribute(input, "semantic"), "JOINT") == 0)
            joint_offset = *bn_xml_attribute(input, "offset") == '1';
    double rows[16];
    bn_affine bound = bn_xml_numbers(bn_xml_child(skin, "bind_shape_matrix"), rows, 16)
                          ? bn_dae_matrix(rows)
                          : BN_AFFINE_IDENTITY;

    vertices->poses = bn_alloc(vertices->positions.count, sizeof *vertices->poses);
    for (size_t i = 0, at = 0; i < vertices->positions.count; i++) {
        bn_blend blend = {0};
        for (size_t left = i < vertex_count ? bn_index_of(sizes[i]) : 0;
             left > 0 && at + 2 <= index_count; left--, at += 2) {
            uint32_t joint = bn_index_of(pairs[at + joint_offset]),
                     weight = bn_index_of(pairs[at + 1 - joint_offset]);
            if (weight < weights.count)
                bn_blend_add(&blend, joint < joint_count ? &joints[joint] : &BN_AFFINE_IDENTITY,
                             weights.values[weight * weights.stride]);
        }
        bn_affine pose = bn_blend_mean(&blend, &BN_AFFINE_IDENTITY);
        vertices->poses[i] = bn_affine_multiply(&pose, &bound);
    }
    free(weights.values);
}
