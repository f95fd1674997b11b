#include "services/gateway/project/editing.h"

#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/project/follow.h"
#include "services/gateway/project/placement.h"
#include "services/gateway/project/private.h"

typedef struct {
    bn_project *project;
    const bn_edit_terms *terms;
    bn_edits_maker *make;
    void *context;
    bn_direction direction;
    const json_t *edits;
    const char *like;
} change;

static bool same_import(const json_t *a, const json_t *b) {
    const char *first[BN_MAX_IMPORT_FLAGS], *second[BN_MAX_IMPORT_FLAGS];
    bn_edits_import_flags(a, first);
    bn_edits_import_flags(b, second);
    return g_strv_equal(first, second);
}

static bool is_choosable(bn_projects *projects, const bn_asset *asset, bn_error *err) {
    BN_LOCKED(&projects->lock);
    g_auto(bn_item) item = {0};
    if (!bn_library_find(projects->config.library, asset->kind, asset->name.text, &item, err))
        return bn_fail(err, "%s", err->text);
    return !g_hash_table_contains(projects->leaving, item.id) ||
           bn_refuse(err, BN_ERR_CONFLICT, "'%s' is being deleted", item.name);
}

/* An asset that has gone since it was chosen does not stand in the way of other edits. */
static bool check_assets(bn_project *project, const json_t *before, const json_t *edits,
                         bn_error *err) {
    g_autoptr(GArray) old = bn_assets_named_by(before);
    g_autoptr(GArray) named = bn_assets_named_by(edits);
    for (guint i = 0; i < named->len; i++) {
        const bn_asset *asset = &g_array_index(named, bn_asset, i);
        if (!bn_asset_is_built_in(asset) && !bn_assets_have(old, asset->kind, asset->name.text) &&
            !is_choosable(project->owner, asset, err))
            return false;
    }
    return true;
}

/* If `edits` need another import than `before`, makes it, and has the design follow the model. */
static bool remodel(bn_project *project, bn_design *design, const json_t *before,
                    const json_t *edits, bn_error *err) {
    if (same_import(before, edits)) return true;
    g_auto(bn_item) item = {0};
    if (!bn_project_load(project, &item, err)) return false;
    g_autoptr(bn_compiled) model = bn_project_compile(project, &item, edits, err);
    if (!model) return false;
    json_t *placement = bn_placement_of(model, bn_json_string_at(item.source, "id"));
    bn_design_move(design, bn_placement_move(design->placement, placement, model));
    bn_json_replace(&design->placement, placement);
    bn_design_share_model(design, edits);
    return true;
}

static bool replace_edits(const change *self, bn_design *design, json_t *before, json_t *edits,
                          bn_error *err) {
    if (json_equal(edits, before)) return true;
    const char *option = self->terms->option;
    bn_history_step step = {before, design->frame, !bn_design_same_model(before, edits)};
    if (!check_assets(self->project, before, edits, err) ||
        !remodel(self->project, design, before, edits, err))
        return false;
    bn_transform move = bn_transform_between(step.frame, design->frame);
    const json_t *history = json_object_get(design->histories, option);
    bn_json_put(&design->histories, option, bn_history_record(history, step, self->terms->gesture));
    bn_json_put(&design->options, option, bn_follow_edits(edits, before, move));
    return true;
}

/* The option's edits, as a new reference, if the terms hold. */
static json_t *present_edits(const change *self, const bn_design *design, bn_error *err) {
    const bn_edit_terms *terms = self->terms;
    json_t *edits = bn_design_find(design->options, "option", terms->option, err);
    if (!edits || !terms->if_match) return json_incref(edits);
    bn_tag tag = bn_design_edits_tag(self->project->id.text, terms->option, edits);
    return bn_design_check_tag(tag, terms->if_match, err) ? json_incref(edits) : NULL;
}

static bool edit(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    json_auto_t *before = present_edits(self, design, err);
    json_auto_t *edits = before ? self->make(before, design, self->context, err) : NULL;
    return edits && replace_edits(self, design, before, edits, err);
}

bool bn_project_edit(bn_project *project, const bn_edit_terms *terms, bn_edits_maker *make,
                     void *context, bn_error *err) {
    return bn_project_change(project, edit, &(change){project, terms, make, context}, err);
}

static bool take_step(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *option = self->terms->option;
    json_auto_t *before = present_edits(self, design, err);
    if (!before) return false;
    json_auto_t *history = json_incref(json_object_get(design->histories, option));
    bn_history_step to = bn_history_peek(history, self->direction);
    if (!to.edits)
        return bn_refuse(err, BN_ERR_CONFLICT, "there is nothing to %s",
                         self->direction == BN_UNDO ? "undo" : "redo");
    if (!bn_edits_check(to.edits, err)) return false;

    /* The unit may have changed since, in another option or with another export. */
    json_auto_t *edits = bn_design_with_model_of(to.edits, to.moves_model ? to.edits : before);
    bn_history_step present = {before, design->frame, to.moves_model};
    if (!remodel(self->project, design, before, edits, err)) return false;
    bn_json_put(&design->histories, option, bn_history_take(history, self->direction, present));
    bn_json_put(&design->options, option,
                bn_follow_edits(edits, NULL, bn_transform_between(to.frame, design->frame)));
    return true;
}

bool bn_project_step(bn_project *project, const bn_edit_terms *terms, bn_direction direction,
                     bn_error *err) {
    return bn_project_change(project, take_step, &(change){project, terms, .direction = direction},
                             err);
}

bn_tag bn_design_options_tag(const char *scene_id, const bn_design *design) {
    json_auto_t *names = json_array();
    const char *name = NULL;
    json_t *edits = NULL;
    json_object_foreach (design->options, name, edits)
        json_array_append_new(names, json_string(name));
    return bn_design_tag(scene_id, "options", names);
}

static bool check_option_terms(const change *self, const bn_design *design, bn_error *err) {
    const char *id = self->project->id.text, *option = self->terms->option;
    const char *if_match = self->terms->if_match;
    const json_t *edits = json_object_get(design->options, option);
    return bn_design_check_tag(bn_design_options_tag(id, design), if_match, err) ||
           (edits && bn_design_check_tag(bn_design_edits_tag(id, option, edits), if_match, err));
}

static bool put_option(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *option = self->terms->option;
    json_auto_t *like = json_incref(bn_design_find(design->options, "option", self->like, err));
    if (!like || !check_option_terms(self, design, err) ||
        !bn_design_has_room(design->options, "option", option, err))
        return false;
    json_auto_t *edits = bn_design_with_model_of(self->edits ? self->edits : like, like);
    json_auto_t *before = json_incref(json_object_get(design->options, option));
    if (before) return replace_edits(self, design, before, edits, err);
    bn_json_put(&design->options, option, json_incref(edits));
    return check_assets(self->project, like, edits, err);
}

bool bn_project_put_option(bn_project *project, const bn_edit_terms *terms, const json_t *edits,
                           const char *like, bn_error *err) {
    return bn_project_change(project, put_option,
                             &(change){project, terms, .edits = edits, .like = like}, err);
}

static bool delete_option(bn_design *design, void *context, bn_error *err) {
    const change *self = context;
    const char *option = self->terms->option;
    if (!check_option_terms(self, design, err) ||
        !bn_design_find(design->options, "option", option, err))
        return false;
    if (strcmp(option, BN_MAIN_OPTION) == 0)
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "every scene keeps the option '" BN_MAIN_OPTION "': reset it instead");
    bn_json_put(&design->options, option, NULL);
    bn_json_put(&design->histories, option, NULL);
    return true;
}

bool bn_project_delete_option(bn_project *project, const bn_edit_terms *terms, bn_error *err) {
    return bn_project_change(project, delete_option, &(change){project, terms}, err);
}
