#include "services/gateway/project/project.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/project/placement.h"
#include "services/gateway/project/private.h"
#include "services/gateway/store/document.h"
#include "shared/base/memory.h"

/* A new export whose size is nearer than this to the last one's is taken as it comes. */
static const double SUSPICIOUS_MISFIT = 0.3;

bn_projects *bn_projects_create(const bn_projects_config *config) {
    bn_projects *projects = bn_alloc(1, sizeof *projects);
    *projects =
        (bn_projects){*config, PTHREAD_MUTEX_INITIALIZER, g_hash_table_new(g_str_hash, g_str_equal),
                      g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL)};
    return projects;
}

void bn_projects_destroy(bn_projects *projects) {
    if (!projects) return;
    g_hash_table_destroy(projects->by_id);
    g_hash_table_destroy(projects->leaving);
    free(projects);
}

bn_project *bn_projects_get(bn_projects *projects, const char *scene_id) {
    bn_id id = bn_id_of(scene_id);
    BN_LOCKED(&projects->lock);
    bn_project *project = g_hash_table_lookup(projects->by_id, id.text);
    if (!project) {
        project = bn_alloc(1, sizeof *project);
        *project = (bn_project){projects, id, .lock = PTHREAD_MUTEX_INITIALIZER};
        g_hash_table_insert(projects->by_id, project->id.text, project);
    }
    project->users++;
    return project;
}

bn_project *bn_project_retain(bn_project *project) {
    return project ? bn_projects_get(project->owner, project->id.text) : NULL;
}

void bn_project_release(bn_project *project) {
    if (!project) return;
    BN_LOCKED(&project->owner->lock);
    if (--project->users) return;
    g_hash_table_remove(project->owner->by_id, project->id.text);
    bn_design_clear(&project->design);
    free(project);
}

const char *bn_project_id(const bn_project *project) { return project->id.text; }
uint64_t bn_project_version(const bn_project *project) { return project->version; }
bool bn_project_is_importing(const bn_project *project) { return project->imports; }

void bn_project_announce(bn_project *project) {
    project->version++;
    project->owner->config.changed(project->owner->config.context, project);
}

void bn_projects_follow(bn_projects *projects, const bn_item *item) {
    g_autoptr(GPtrArray) affected = g_ptr_array_new();
    pthread_mutex_lock(&projects->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, projects->by_id);
    for (gpointer value; g_hash_table_iter_next(&each, NULL, &value);) {
        bn_project *project = value;
        if (item->kind == BN_ITEM_SCENE && strcmp(item->id, project->id.text) != 0) continue;
        project->users++;
        g_ptr_array_add(affected, project);
    }
    pthread_mutex_unlock(&projects->lock);
    for (guint i = 0; i < affected->len; i++) {
        bn_project_announce(affected->pdata[i]);
        bn_project_release(affected->pdata[i]);
    }
}

/* The functions up to the next comment need the project's lock. */

bool bn_project_load(bn_project *project, bn_item *item, bn_error *err) {
    const bn_projects_config *config = &project->owner->config;
    if (!bn_library_find_id(config->library, BN_ITEM_SCENE, project->id.text, item, err))
        return err->kind == BN_ERR_MISSING && bn_refuse(err, BN_ERR_GONE, "%s", err->text);
    if (project->design.options) return true;
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, project->id.text, BN_DESIGN_FILE);
    json_auto_t *stored = NULL;
    if (!bn_document_load(config->folder, file, bn_design_check, &stored, err))
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "the edits of '%s' cannot be read now: %s",
                         item->name, err->text);
    project->design = stored ? bn_design_read(stored) : bn_design_empty();
    return true;
}

static bool save(const bn_project *project, const bn_design *design, bn_error *err) {
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, project->id.text, BN_DESIGN_FILE);
    json_auto_t *document = bn_design_json(design);
    return bn_document_save(project->owner->config.folder, file, document, err);
}

bn_compiled *bn_project_compile(bn_project *project, const bn_item *item, const json_t *edits,
                                bn_error *err) {
    project->imports++;
    bn_compiled *model =
        bn_model_compile(project->owner->config.imports, item->source, edits, NULL, err);
    project->imports--;
    return model;
}

static double misfit_of(const bn_project *project, const bn_compiled *model) {
    json_auto_t *placement = bn_placement_of(model, "");
    return bn_placement_misfit(project->design.placement, placement);
}

/* An export that corrects its unit or axis makes the designer's own correction wrong. */
static void drop_if_stale(bn_project *project, const bn_item *item, const char *option,
                          const char *key, const char *noun, bn_compiled **model) {
    const json_t *edits = json_object_get(project->design.options, option);
    const json_t *chosen = json_object_get(edits, "model");
    if (!json_object_get(chosen, key) || misfit_of(project, *model) < SUSPICIOUS_MISFIT) return;
    json_auto_t *rest = bn_json_with(chosen, key, NULL);
    json_auto_t *without = bn_json_with(edits, "model", rest);
    g_autoptr(bn_compiled) trial = bn_project_compile(project, item, without, &(bn_error){0});
    if (!trial || misfit_of(project, trial) >= misfit_of(project, *model) / 2) return;
    bn_error_set(&project->notice,
                 "%s%sThis export has the right %s by itself, so your choice of '%s' was dropped.",
                 project->notice.text, *project->notice.text ? " " : "", noun,
                 bn_json_string_at(chosen, key));
    bn_design_share_model(&project->design, without);
    bn_compiled_release(*model);
    *model = g_steal_pointer(&trial);
}

/* Has the design follow its model, which another export or a better importer may have put
 * elsewhere. If that cannot be stored, the next run comes to the same result. */
static void settle(bn_project *project, const bn_item *item, const char *option,
                   bn_compiled **model) {
    bn_design *design = &project->design;
    const char *revision = bn_json_string_at(item->source, "id");
    json_auto_t *placement = bn_placement_of(*model, revision);
    if (json_equal(placement, design->placement)) return;
    bool is_minor = design->placement && json_object_get(item->source, "amended");
    project->notice = (bn_error){0};
    if (bn_placement_is_reexport(design->placement, placement) && !is_minor) {
        drop_if_stale(project, item, option, "unit", "unit", model);
        drop_if_stale(project, item, option, "up", "up axis", model);
        bn_json_replace(&placement, bn_placement_of(*model, revision));
    }
    bn_transform move = bn_placement_move(design->placement, placement, *model);
    bn_design_move(design, move);
    bn_json_replace(&design->placement, json_incref(placement));
    if (!is_minor || !bn_transform_is_identity(move)) save(project, design, &(bn_error){0});
}

/* These take the lock. */

bool bn_project_read(bn_project *project, bn_design *out, bn_error *err) {
    BN_LOCKED(&project->lock);
    g_auto(bn_item) item = {0};
    if (!bn_project_load(project, &item, err)) return false;
    *out = bn_design_copy(&project->design);
    return true;
}

static bool start_scene(bn_project *project, const char *option, const char *setup,
                        bn_edited_scene *scene, bn_error *err) {
    BN_LOCKED(&project->lock);
    const bn_design *design = &project->design;
    scene->version = project->version; /* First, so that it never promises too much. */
    g_auto(bn_item) item = {0};
    if (!bn_project_load(project, &item, err) ||
        !bn_design_find(design->options, "option", option, err) ||
        (setup && !bn_design_find(design->setups, "set-up", setup, err)))
        return false;

    scene->model = bn_project_compile(project, &item, json_object_get(design->options, option),
                                      &scene->problem);
    if (scene->model) {
        scene->problem = (bn_error){0};
        settle(project, &item, option, &scene->model);
        if (strcmp(option, BN_MAIN_OPTION) == 0)
            bn_library_note_import(project->owner->config.library, &item, scene->model);
    } else {
        bn_error_prefix(&scene->problem, "'%s' cannot be imported", item.name);
    }
    json_t *edits = json_object_get(design->options, option);
    const json_t *light =
        setup ? json_object_get(json_object_get(design->setups, setup), "light") : NULL;
    scene->edits = light ? bn_edits_with_setup(edits, light) : json_incref(edits);
    scene->scene_id = project->id;
    scene->revision = bn_id_of(bn_json_string_at(item.source, "id"));
    scene->name = bn_name_of(item.name);
    scene->option = bn_name_of(option);
    scene->design = bn_design_copy(design);
    scene->notice = project->notice;
    return true;
}

bn_edited_scene *bn_project_scene(bn_project *project, const char *option, const char *setup,
                                  bn_error *err) {
    const bn_projects_config *config = &project->owner->config;
    bn_edited_scene start = {0};
    if (!start_scene(project, option, setup, &start, err)) return NULL;
    return bn_edited_scene_create(&start, config->imports, config->library);
}

static bool is_unchanged(const bn_design *a, const bn_design *b) {
    return bn_json_same(a->options, b->options) && bn_json_same(a->histories, b->histories) &&
           bn_json_same(a->views, b->views) && bn_json_same(a->setups, b->setups);
}

static bool commit(bn_project *project, bn_design_change *change, void *context, bn_error *err) {
    BN_LOCKED(&project->lock);
    g_auto(bn_item) item = {0};
    if (!bn_project_load(project, &item, err)) return false;
    g_auto(bn_design) next = bn_design_copy(&project->design);
    if (!change(&next, context, err)) return false;
    if (is_unchanged(&next, &project->design)) return true;
    if (!save(project, &next, err)) return false;
    bn_design_clear(&project->design);
    project->design = bn_design_copy(&next);
    return true;
}

bool bn_project_change(bn_project *project, bn_design_change *change, void *context,
                       bn_error *err) {
    if (!commit(project, change, context, err)) return false;
    bn_project_announce(project);
    return true;
}
