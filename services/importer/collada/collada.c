/* The file as a whole, and its tree of nodes. */
#include "services/importer/collada/collada.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/collada/document.h"
#include "services/importer/input/number.h"

/* The meshes that were made of a shape. */
typedef struct {
    bn_dae_part *parts;
    size_t count;
} made_shape;

/* Where in the tree a node is. */
typedef struct {
    bn_affine world;
    uint32_t depth;
    const char *group;  /* The name of the nearest node above that has one. */
    const char *placer; /* The name of the node whose <instance_node> leads here, or NULL. */
} position;

static made_shape *make_shape(bn_dae *dae, bn_dae_shape shape, const xmlNode *instance,
                              GHashTable *bindings, bn_error *err) {
    bn_dae_geometry geometry = {0};
    bool ok = bn_dae_read_geometry(dae, shape.geometry, bindings, &geometry, err);
    if (ok && shape.morph) bn_dae_morph(dae, shape.morph, &geometry.vertices);
    if (ok && shape.skin) bn_dae_skin(dae, shape.skin, instance, &geometry.vertices);
    made_shape *made = bn_raw_alloc(dae->raw, 1, sizeof *made);
    *made = (made_shape){bn_raw_own(dae->raw, geometry.parts.items), geometry.parts.count};
    for (size_t i = 0; i < made->count; i++) {
        if (ok)
            made->parts[i].mesh =
                bn_faces_finish(dae->raw, &made->parts[i].faces, &geometry.vertices);
        bn_faces_free(&made->parts[i].faces);
    }
    bn_vertices_free(&geometry.vertices);
    return ok ? made : NULL;
}

static bool place_shape(bn_dae *dae, const xmlNode *instance, bn_placement placement,
                        bn_error *err) {
    bn_dae_shape shape = bn_dae_shape_of(dae, instance);
    if (!shape.geometry) {
        bn_raw_note(dae->raw, "The mesh %s is left out: it is not in this file.",
                    bn_xml_attribute(instance, "url"));
        return true;
    }
    g_autoptr(GHashTable) bindings = bn_dae_read_bindings(dae, instance);
    /* Each instance of a skin has joints of its own. */
    void **kept = shape.skin ? &(void *){NULL} : &(shape.morph ?: shape.geometry)->_private;
    const made_shape *made = *kept = *kept ?: make_shape(dae, shape, instance, bindings, err);
    if (shape.skin) placement.transform = BN_AFFINE_IDENTITY;
    for (size_t i = 0; made && i < made->count; i++) {
        placement.mesh = made->parts[i].mesh;
        placement.material = bn_dae_material_for(dae, bindings, made->parts[i].symbol);
        if (!bn_raw_place(dae->raw, placement, err)) return false;
    }
    return made != NULL;
}

static const char *attribute_or(const xmlNode *node, const char *first, const char *second) {
    return bn_xml_attribute(node, *bn_xml_attribute(node, first) ? first : second);
}

static bool add_contents(bn_dae *dae, const xmlNode *node, const position *at, bn_error *err) {
    uint32_t object = BN_NO_INDEX;
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (!bn_xml_is(child, "instance_geometry") && !bn_xml_is(child, "instance_controller"))
            continue;
        if (object == BN_NO_INDEX) {
            const char *own = attribute_or(node, "name", "id");
            g_autofree char *name =
                at->placer && *at->placer ? g_strconcat(at->placer, "/", own, NULL) : g_strdup(own);
            object = bn_raw_add_object(dae->raw, name, at->placer ? NULL : at->group);
        }
        if (!place_shape(dae, child, (bn_placement){.transform = at->world, .object = object}, err))
            return false;
    }
    /* Stored edits know lamps by their ids. */
    const char *name = attribute_or(node, "id", "name");
    BN_XML_EACH (light, node, "instance_light") {
        if (!bn_raw_expect_instance(dae->raw, err)) return false;
        bn_dae_add_lamp(dae, bn_dae_find(dae, "light", bn_xml_attribute(light, "url")), name,
                        &at->world);
    }
    BN_XML_EACH (camera, node, "instance_camera") {
        if (!bn_raw_expect_instance(dae->raw, err)) return false;
        bn_dae_add_camera(dae, bn_dae_find(dae, "camera", bn_xml_attribute(camera, "url")), name,
                          &at->world);
    }
    return true;
}

static bool is_hidden(const xmlNode *node) {
    BN_XML_EACH (extra, node, "extra") {
        const xmlNode *visibility = bn_xml_descendant(extra, "visibility");
        if (bn_xml_number(visibility, 1) == 0 || strstr(bn_xml_text(visibility), "false"))
            return true;
    }
    return false;
}

static bool add_tree(bn_dae *dae, const xmlNode *node, position at, bn_error *err) {
    if (!bn_limit_check(dae->raw->options, BN_LIMIT_NESTING, at.depth++, err)) return false;
    if (is_hidden(node)) {
        bn_raw_note(dae->raw, BN_NOTE_HIDDEN);
        return true;
    }
    bn_affine local = bn_dae_local_transform(node);
    at.world = bn_affine_multiply(&at.world, &local);
    if (!add_contents(dae, node, &at, err)) return false;

    const char *name = attribute_or(node, "name", "id");
    if (*name && node != dae->scene) at.group = name;
    BN_XML_EACH (child, node, "node")
        if (!add_tree(dae, child, at, err)) return false;
    at.placer = name;
    BN_XML_EACH (instance, node, "instance_node") {
        const xmlNode *shared = bn_dae_find(dae, "node", bn_xml_attribute(instance, "url"));
        if (!shared)
            bn_raw_note(dae->raw, "The component %s is left out: it is not in this file.",
                        bn_xml_attribute(instance, "url"));
        /* Components that each place the next twice multiply, even if they hold nothing. */
        uint64_t before = dae->raw->instances;
        if (shared && !add_tree(dae, shared, at, err)) return false;
        if (dae->raw->instances == before && !bn_raw_expect_instance(dae->raw, err)) return false;
    }
    return true;
}

static void read_asset(bn_dae *dae, const xmlNode *asset) {
    g_autoptr(GString) tools = g_string_new(NULL);
    BN_XML_EACH (contributor, asset, "contributor")
        g_string_append_printf(tools, "%s\n",
                               bn_xml_text(bn_xml_child(contributor, "authoring_tool")));
    dae->habits = bn_habits_of(tools->str);

    bn_raw_scene *raw = dae->raw;
    const char *metres = bn_xml_attribute(bn_xml_child(asset, "unit"), "meter"),
               *up = bn_xml_text(bn_xml_child(asset, "up_axis"));
    double unit = 0;
    bn_numbers_read(&metres, &unit, 1);
    bn_raw_declare_unit(raw, unit);
    if (strcasestr(up, "Z_UP")) raw->convention.up = BN_UP_Z;
    raw->format_1 = raw->convention;
    if (strcasestr(up, "X_UP")) raw->convention.up = BN_UP_X;
}

static bool read_document(bn_dae *dae, const xmlNode *root, bn_error *err) {
    if (!bn_xml_is(root, "COLLADA")) return bn_fail(err, "this is XML but not COLLADA");
    read_asset(dae, bn_xml_child(root, "asset"));
    bn_dae_index(dae, root);
    dae->scene =
        bn_dae_find(dae, "visual_scene",
                    bn_xml_attribute(bn_xml_child(root, "scene/instance_visual_scene"), "url"))
            ?: bn_xml_child(root, "library_visual_scenes/visual_scene");
    if (bn_xml_child(root, "library_animations/animation"))
        bn_raw_note(dae->raw, BN_NOTE_ANIMATIONS);
    dae->raw->cameras_may_be_stray = true;
    bool ok = dae->scene
                  ? add_tree(dae, dae->scene, (position){BN_AFFINE_IDENTITY}, err)
                  : bn_fail(err, "the file has no <visual_scene>, so nothing in it is placed");
    g_hash_table_destroy(dae->by_id);
    return ok;
}

bool bn_collada_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    xmlDoc *document = bn_xml_parse(file, raw->options, err);
    bool ok = document && read_document(&(bn_dae){raw, .plain_material = BN_NO_INDEX},
                                        xmlDocGetRootElement(document), err);
    xmlFreeDoc(document);
    return ok;
}
