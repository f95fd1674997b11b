/* The file as a whole, and its tree of models. */
#include "services/importer/fbx/fbx.h"

#include <stdlib.h>

#include "services/importer/fbx/document.h"
#include "services/importer/fbx/parse.h"

enum { OLDEST_VERSION = 7000 };

static bn_fbx_object *child_at(const bn_fbx_object *parent, size_t input) {
    bn_fbx_object *child = parent->inputs.items[input].object;
    return child->parent == parent && !*parent->inputs.items[input].property ? child : NULL;
}

/* Every model is placed before any is shown, since bones and targets may come later, or be hidden.
 */
static bool place_children(bn_fbx *fbx, const bn_fbx_object *parent, uint32_t depth,
                           bn_error *err) {
    if (!bn_limit_check(fbx->raw->options, BN_LIMIT_NESTING, depth, err)) return false;
    for (size_t i = 0; i < parent->inputs.count; i++) {
        bn_fbx_object *child = child_at(parent, i);
        if (!child || child->place) continue;
        child->place = bn_alloc(1, sizeof *child->place);
        *child->place = bn_fbx_place_of(child, parent->place);
        if (!place_children(fbx, child, depth + 1, err)) return false;
    }
    return true;
}

static bool add_contents(bn_fbx *fbx, const bn_fbx_object *model, bn_error *err) {
    uint32_t object = BN_NO_INDEX;
    bool ok = true;
    for (size_t i = 0; ok && i < model->inputs.count; i++) {
        bn_fbx_object *held = model->inputs.items[i].object;
        if (bn_fbx_is(held, "Geometry", "Mesh")) {
            if (object == BN_NO_INDEX)
                object = bn_raw_add_object(fbx->raw, model->name, model->parent->name);
            ok = bn_fbx_add_mesh(fbx, model, held, object, err);
        } else if (bn_fbx_is(held, "Geometry", NULL)) {
            bn_raw_note(fbx->raw, "Curves and NURBS surfaces are ignored; export them as meshes.");
        } else if (bn_fbx_is(held, "NodeAttribute", "Light")) {
            bn_fbx_add_lamp(fbx, model, held);
            ok = bn_raw_expect_instance(fbx->raw, err);
        }
    }
    return ok;
}

static bool has_contents(const bn_fbx_object *model) {
    return bn_fbx_first_input(model, "Geometry", NULL) ||
           bn_fbx_first_input(model, "NodeAttribute", "Light");
}

/* A hidden camera still works: designers hide them to tidy the viewport. */
static bool show_children(bn_fbx *fbx, const bn_fbx_object *parent, bool parent_hidden,
                          bn_error *err) {
    bool has_levels_of_detail = bn_fbx_is(parent, "Model", "LodGroup");
    for (size_t i = 0; i < parent->inputs.count; i++) {
        bn_fbx_object *model = child_at(parent, i);
        if (!model || model->made) continue;
        model->made = model;
        bool hidden = model->on_hidden_layer || bn_fbx_scalar(model, "Visibility", 1) == 0 ||
                      bn_fbx_scalar(model, "Show", 1) == 0 ||
                      (parent_hidden && bn_fbx_scalar(model, "Visibility Inheritance", 1) != 0);
        const bn_fbx_object *lens = bn_fbx_first_input(model, "NodeAttribute", "Camera");
        if (lens) bn_fbx_add_camera(fbx, model, lens);
        if (hidden && has_contents(model)) bn_raw_note(fbx->raw, BN_NOTE_HIDDEN);
        if ((!hidden && !add_contents(fbx, model, err)) || !show_children(fbx, model, hidden, err))
            return false;
        if (has_levels_of_detail) break;
    }
    return true;
}

static const bn_habits *habits_of(const bn_fbx_record *root) {
    const bn_fbx_record *header = bn_fbx_child(root, "FBXHeaderExtension"),
                        *info = bn_fbx_child(header, "SceneInfo");
    g_autofree char *statement = g_strjoin(
        " ", bn_fbx_text(bn_fbx_child(header, "Creator"), 0),
        bn_fbx_text(bn_fbx_child(root, "Creator"), 0),
        bn_fbx_text(bn_fbx_own_property(info, "LastSaved|ApplicationName"), BN_FBX_FIRST_VALUE),
        bn_fbx_text(bn_fbx_own_property(info, "Original|ApplicationName"), BN_FBX_FIRST_VALUE),
        NULL);
    return bn_habits_of(statement);
}

static double setting(const bn_fbx_record *settings, const char *name, double absent) {
    return bn_fbx_number(bn_fbx_own_property(settings, name), BN_FBX_FIRST_VALUE, absent);
}

static bn_vec3 axis_of(const bn_fbx_record *settings, const char *name, const char *sign,
                       int absent) {
    double axis = setting(settings, name, absent);
    return bn_scale(bn_v3(axis == 0, axis == 1, axis == 2),
                    setting(settings, sign, 1) < 0 ? -1 : 1);
}

static void read_settings(bn_raw_scene *raw, const bn_fbx_record *settings) {
    bn_vec3 right = axis_of(settings, "CoordAxis", "CoordAxisSign", 0),
            up = axis_of(settings, "UpAxis", "UpAxisSign", 1);
    bn_vec3 front = axis_of(settings, "FrontAxis", "FrontAxisSign", 2);
    bn_raw_declare_unit(raw, setting(settings, "UnitScaleFactor", 1) / 100);
    raw->format_1 = (bn_convention){raw->convention.unit_metres, up.z != 0 ? BN_UP_Z : BN_UP_Y};

    /* Axes that are mirrored, or make no frame, say only which way is up. */
    bool has_front = bn_dot(bn_cross(right, up), front) > 0;
    for (bn_up_axis axis = BN_UP_Y; axis <= BN_UP_MINUS_X; axis++)
        for (int turns = 0; turns < (has_front ? 4 : 1); turns++) {
            bn_convention candidate = {raw->convention.unit_metres, axis, turns};
            bn_affine to_world = bn_convention_to_world(candidate);
            if (bn_affine_direction(&to_world, up).y > 0.5f &&
                (!has_front || bn_affine_direction(&to_world, front).z > 0.5f))
                raw->convention = candidate;
        }
}

static bool read_scene(bn_fbx *fbx, bn_error *err) {
    const bn_fbx_record *root = fbx->tree.root;
    if (!bn_fbx_child(root, "Objects"))
        return bn_fail(err, "the file is truncated or not an FBX: it has no Objects");
    if (!bn_fbx_child(root, "Connections"))
        return bn_fail(err, "the file is truncated: it has no Connections");
    fbx->habits = habits_of(root);
    fbx->raw->cameras_may_be_stray = true;
    read_settings(fbx->raw, bn_fbx_child(root, "GlobalSettings"));
    if (bn_fbx_child(bn_fbx_child(root, "Objects"), "AnimationCurve"))
        bn_raw_note(fbx->raw, BN_NOTE_ANIMATIONS);

    bn_fbx_link_objects(fbx);
    fbx->embedded = g_hash_table_new(g_str_hash, g_str_equal);
    bn_fbx_find_embedded_images(fbx);
    bn_fbx_object *top = fbx->objects.items;
    top->place = bn_alloc(1, sizeof *top->place);
    *top->place = (bn_fbx_place){BN_AFFINE_IDENTITY, BN_AFFINE_IDENTITY, {{1, 1, 1}}};
    bool ok = place_children(fbx, top, 0, err) && show_children(fbx, top, false, err);
    bn_fbx_free_objects(fbx);
    g_hash_table_destroy(fbx->embedded);
    return ok;
}

bool bn_fbx_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    bn_fbx fbx = {raw, .plain_materials = {BN_NO_INDEX, BN_NO_INDEX}};
    bn_fbx_tree_init(&fbx.tree, raw->options);
    bool ok = bn_fbx_is_binary(file) ? bn_fbx_parse_binary(&fbx.tree, file, err)
                                     : bn_fbx_parse_text(&fbx.tree, file, err);
    uint32_t version = fbx.tree.version;
    if (version > 0 && version < OLDEST_VERSION)
        ok = bn_fail(err,
                     "this is FBX %u.%u, from before 2011, which Bounce does not read; export it "
                     "again as FBX 2011 or later, or as glTF",
                     version / 1000, version / 100 % 10);
    ok = ok && read_scene(&fbx, err);
    bn_fbx_tree_free(&fbx.tree);
    return ok;
}
