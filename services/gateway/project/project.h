/* project.h: one scene's design, shared by all who open the scene. A change is prepared and stored
 * first and shown last, so that a failure or a crash leaves everything as it was.
 * Ownership: counted references. A project is in memory only while somebody holds it.
 * Threads:   any call, from any thread. Unless they say otherwise they take the project's lock, and
 *            so may wait for the disk or for an import of this scene. */
#pragma once

#include "services/gateway/project/edited_scene.h"

typedef struct bn_projects bn_projects;
typedef struct bn_project bn_project;

typedef struct {
    const bn_folder *folder;
    bn_library *library;
    bn_imports *imports;
    /* Called after each change, with no lock held, before the call that made it returns. */
    void (*changed)(void *context, bn_project *project);
    void *context;
} bn_projects_config;

bn_projects *bn_projects_create(const bn_projects_config *config);
void bn_projects_destroy(bn_projects *projects); /* Accepts NULL. */

/* The calls in this group never wait. Getting a project reads nothing, and so cannot fail. */
bn_project *bn_projects_get(bn_projects *projects, const char *scene_id);
bn_project *bn_project_retain(bn_project *project); /* Accepts NULL. */
void bn_project_release(bn_project *project);       /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bn_project, bn_project_release)
const char *bn_project_id(const bn_project *project);
/* Rises with each change of anything that bn_project_scene depends on. */
uint64_t bn_project_version(const bn_project *project);
bool bn_project_is_importing(const bn_project *project);

/* These fail with BN_ERR_GONE once the scene is deleted. */

bool bn_project_read(bn_project *project, bn_design *out, bn_error *err);
/* The current revision under an option, with a set-up applied unless that is NULL. If the file
 * cannot be imported, the result has no model and says why. */
bn_edited_scene *bn_project_scene(bn_project *project, const char *option, const char *setup,
                                  bn_error *err);

/* Changes a copy of the design, under the project's lock. For options, see editing.h. */
typedef bool bn_design_change(bn_design *design, void *context, bn_error *err);
bool bn_project_change(bn_project *project, bn_design_change *change, void *context, bn_error *err);

/* Says that the library has another revision of the item, which the projects may use. */
void bn_projects_follow(bn_projects *projects, const bn_item *item);
