/* setups.c: the lighting set-ups that designers save with a scene. */
#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/editing.h"
#include "services/gateway/workspace/look.h"
#include "services/gateway/workspace/saving.h"

#define NOUN "set-up"

static bn_tag tag_of(const char *scene_id, const bn_design *design) {
    return bn_design_tag(scene_id, "setups", design->setups);
}

static const json_t *light_of(const json_t *setup) { return json_object_get(setup, "light"); }

/* The names of the added lamps that are in no set-up, and so go when any is applied. */
static json_t *unsaved_lamps(const json_t *edits, const bn_design *design) {
    json_t *names = json_array(), *lamp = NULL, *setup = NULL;
    const char *name = NULL, *setup_name = NULL;
    json_object_foreach (json_object_get(edits, "lamps"), name, lamp) {
        bool saved = !json_object_get(lamp, "type");
        json_object_foreach (design->setups, setup_name, setup)
            saved = saved || json_object_get(json_object_get(light_of(setup), "lamps"), name);
        if (!saved) json_array_append_new(names, json_string(name));
    }
    return names;
}

static bn_reply reply_with_list(const bn_edited_scene *scene) {
    json_auto_t *present = bn_edits_setup(scene->edits);
    json_auto_t *drops = unsaved_lamps(scene->edits, &scene->design);
    json_t *list = json_array(), *setup = NULL;
    const char *name = NULL;
    bool saved = json_object_size(present) == 0;
    json_object_foreach (scene->design.setups, name, setup) {
        bool current = json_equal(light_of(setup), present);
        saved |= current;
        json_array_append_new(list,
                              json_pack("{ss sb sO sO?}", "name", name, "current", current, "drops",
                                        drops, "look", json_object_get(setup, "look")));
    }
    return bn_api_reply_tagged(json_pack("{so sb}", "setups", list, "unsaved", !saved),
                               tag_of(scene->scene_id.text, &scene->design));
}

bn_reply bn_get_setups(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    return bn_api_read(workspace, request, &now, &err) ? reply_with_list(now.scene)
                                                       : bn_reply_error(&err);
}

typedef struct {
    const bn_request *request;
    const bn_workspace_state *now;
    json_t *dropped;
} change;

static bool check_tag(const change *self, const bn_design *design, bn_error *err) {
    const char *if_match = self->request->headers.if_match;
    return !if_match ||
           bn_design_check_tag(tag_of(self->now->scene_id.text, design), if_match, err);
}

static bool put_setup(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *name = self->request->parameters[0];
    const json_t *edits = bn_design_find(design->options, "option", self->now->option.text, err);
    if (!edits || !check_tag(self, design, err) ||
        !bn_design_has_room(design->setups, NOUN, name, err))
        return false;
    bn_json_put(&design->setups, name,
                json_pack("{so so}", "light", bn_edits_setup(edits), "look",
                          bn_settings_look(&self->now->settings)));
    return true;
}

static bool delete_setup(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *name = self->request->parameters[0];
    if (!check_tag(self, design, err) || !bn_design_find(design->setups, NOUN, name, err))
        return false;
    bn_json_put(&design->setups, name, NULL);
    return true;
}

static bn_reply change_setups(bn_workspace *workspace, const bn_request *request,
                              bn_design_change *how) {
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    if (!bn_api_read(workspace, request, &now, &err) ||
        !bn_project_change(now.project, how, &(change){request, &now}, &err))
        return bn_reply_error(&err);
    g_autoptr(bn_edited_scene) after = bn_api_scene_after(workspace, &now, &(uint64_t){0}, &err);
    return after ? reply_with_list(after) : bn_reply_error(&err);
}

bn_reply bn_put_setup(bn_workspace *workspace, const bn_request *request) {
    return change_setups(workspace, request, put_setup);
}

bn_reply bn_delete_setup(bn_workspace *workspace, const bn_request *request) {
    return change_setups(workspace, request, delete_setup);
}

/* It changes the edits, so If-Match may have their tag as well as that of the set-ups. */
static bool check_either_tag(const change *self, const json_t *edits, const bn_design *design,
                             bn_error *err) {
    const bn_workspace_state *now = self->now;
    return check_tag(self, design, err) ||
           bn_design_check_tag(bn_design_edits_tag(now->scene_id.text, now->option.text, edits),
                               self->request->headers.if_match, err);
}

static json_t *with_setup(const json_t *before, const bn_design *design, void *name,
                          bn_error *err) {
    const json_t *setup = bn_design_find(design->setups, NOUN, name, err);
    if (!setup) return NULL;
    json_auto_t *edits = bn_edits_with_setup(before, light_of(setup));
    if (bn_edits_check(edits, err)) return json_incref(edits);
    err->kind = BN_ERR_CONFLICT;
    return NULL;
}

bool bn_api_apply_setup(bn_project *project, const char *option, const char *setup, bn_error *err) {
    return bn_project_edit(project, &(bn_edit_terms){option}, with_setup, (void *)setup, err);
}

static json_t *apply(const json_t *before, const bn_design *design, void *context, bn_error *err) {
    change *self = context;
    json_auto_t *edits = with_setup(before, design, self->request->parameters[0], err);
    if (!edits || !check_either_tag(self, before, design, err)) return NULL;
    self->dropped = unsaved_lamps(before, design);
    return json_incref(edits);
}

/* A change of light brings the look by itself, but the light may have been this set-up's already.
 */
static bool take_look(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                      const void *context, bn_error *err) {
    const change *self = context;
    if (now->scene && now->project == self->now->project)
        bn_settings_enter_setup(settings, &now->scene->design, self->request->parameters[0]);
    return true;
}

bn_reply bn_post_apply_setup(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = {0};
    change self = {request, &now};
    bn_edit_terms terms = {now.option.text,
                           .gesture = bn_json_string_at(request->query, "gesture")};
    bn_error err;
    bool ok = bn_api_read(workspace, request, &now, &err) &&
              bn_project_edit(now.project, &terms, apply, &self, &err) &&
              bn_workspace_steer(workspace, take_look, &self, NULL, &err);
    if (ok) bn_workspace_save(workspace);
    json_auto_t *dropped = self.dropped;
    return ok ? bn_api_reply_edits(workspace, &now, json_pack("{sO}", "dropped", dropped))
              : bn_reply_error(&err);
}
