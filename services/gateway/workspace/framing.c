#include "services/gateway/workspace/framing.h"

#include <math.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/look.h"
#include "shared/base/limits.h"

static const char *const SIZE_FIELDS[] = {"width", "height", NULL};
static const char *const NAME_FIELDS[] = {"option", "setup", NULL};

/* An option or a set-up that has been deleted since is forgotten. */
static const char *remembered(const json_t *view, const char *key, const json_t *existing) {
    const char *name = bn_json_string_at(view, key);
    return name && json_object_get(existing, name) ? name : NULL;
}

static bool apply_view(const json_t *view, bn_framing *framing, bn_error *err) {
    json_auto_t *size = bn_json_pick(view, SIZE_FIELDS);
    const json_t *look = json_object_get(view, "look");
    if (look) bn_settings_set_look(&framing->settings, look);
    return bn_viewpoint_read(json_object_get(view, "camera"), &framing->camera, err) &&
           bn_settings_change(&framing->settings, size, BN_MAX_PICTURE_PIXELS, err);
}

bool bn_framing_of(const bn_workspace_state *now, bn_choice choice, bn_framing *out,
                   bn_error *err) {
    const bn_design *design = &now->scene->design;
    *out = (bn_framing){choice, now->camera, now->settings};
    const json_t *view =
        choice.view ? bn_design_find(design->views, "view", choice.view, err) : NULL;
    if (choice.view && !(view && apply_view(view, out, err))) return false;
    if (choice.option && !bn_design_find(design->options, "option", choice.option, err))
        return false;
    if (choice.setup && !bn_design_find(design->setups, "set-up", choice.setup, err)) return false;

    const char *own_setup = remembered(view, "setup", design->setups);
    out->names.option = choice.option ?: remembered(view, "option", design->options) ?: now->option.text;
    out->names.setup = choice.setup ?: own_setup;
    bool keeps_own_look =
        json_object_get(view, "look") && g_strcmp0(out->names.setup, own_setup) == 0;
    if (out->names.setup && !keeps_own_look)
        bn_settings_enter_setup(&out->settings, design, out->names.setup);
    if (view || !g_str_equal(out->names.option, now->option.text))
        out->settings.exposure_hold = NAN;
    return true;
}

bn_edited_scene *bn_framing_scene(const bn_workspace_state *now, const bn_framing *framing,
                                  bn_error *err) {
    if (!framing->names.setup && g_str_equal(framing->names.option, now->option.text))
        return bn_edited_scene_retain(now->scene);
    bn_edited_scene *scene =
        bn_project_scene(now->project, framing->names.option, framing->names.setup, err);
    if (!scene || scene->model) return scene;
    bn_error_raise(err, BN_ERR_CONFLICT, "%s", scene->problem.text);
    bn_edited_scene_release(scene);
    return NULL;
}

/* The camera's fields stand beside the others, or in a "camera" as a GET gives them. */
static bool read_camera(const bn_workspace_state *now, const json_t *rest, bn_viewpoint *camera,
                        bn_error *err) {
    static const bn_field nested[] = {
        {"camera", BN_FIELD_OBJECT}, {"name", BN_FIELD_READ_ONLY}, {0}};
    const json_t *inner = json_object_get(rest, "camera");
    return (!inner || bn_fields_check(nested, rest, err)) &&
           bn_viewpoint_change(camera, inner ?: rest, now->scene->model->manifest, err);
}

static bool read_names(const bn_workspace_state *now, const json_t *given, bn_choice *names,
                       bn_error *err) {
    static const bn_field fields[] = {{"option", BN_FIELD_NAME, .nullable = true},
                                      {"setup", BN_FIELD_NAME, .nullable = true, .label = "set-up"},
                                      {0}};
    const char *in_use = bn_design_setup_in_use(&now->scene->design, now->scene->edits);
    names->option =
        json_object_get(given, "option") ? bn_json_string_at(given, "option") : now->option.text;
    names->setup = json_object_get(given, "setup") ? bn_json_string_at(given, "setup") : in_use;
    return bn_fields_check(fields, given, err);
}

json_t *bn_view_make(const bn_workspace_state *now, const json_t *changes, bn_error *err) {
    json_auto_t *rest = changes ? json_copy((json_t *)changes) : json_object();
    json_auto_t *given = bn_json_take(rest, NAME_FIELDS), *size = bn_json_take(rest, SIZE_FIELDS),
                *look = bn_json_take(rest, bn_look_fields);
    bn_choice names = {0};
    bn_framing framing;
    if (!read_names(now, given, &names, err) || !bn_framing_of(now, names, &framing, err))
        return NULL;
    if (g_strcmp0(names.setup, bn_design_setup_in_use(&now->scene->design, now->scene->edits)) == 0)
        framing.settings = now->settings;
    json_object_update(look, size);
    if (!bn_settings_change(&framing.settings, look, BN_MAX_PICTURE_PIXELS, err) ||
        !read_camera(now, rest, &framing.camera, err))
        return NULL;
    return json_pack("{so ss* ss* so si si}", "camera", bn_viewpoint_json(&framing.camera),
                     "option", names.option, "setup", names.setup, "look",
                     bn_settings_look(&framing.settings), "width", (int)framing.settings.width,
                     "height", (int)framing.settings.height);
}

json_t *bn_view_describe(const char *name, const json_t *view) {
    bn_viewpoint camera;
    const json_t *stored = json_object_get(view, "camera");
    bool whole = bn_viewpoint_read(stored, &camera, &(bn_error){0});
    json_t *described =
        json_pack("{ss so ss? ss?}", "name", name, "camera",
                  whole ? bn_viewpoint_json(&camera) : json_incref((json_t *)stored), "option",
                  bn_json_string_at(view, "option"), "setup", bn_json_string_at(view, "setup"));
    json_object_update_new(described, bn_json_pick(view, SIZE_FIELDS));
    json_object_update_new(described, bn_json_pick(json_object_get(view, "look"), bn_look_fields));
    return described;
}
