/* editing.h: changing a project's options. Each change of one is a step that can be undone. One
 * that gives the model another unit or axis takes the whole design along. */
#pragma once

#include "services/gateway/project/history.h"
#include "services/gateway/project/project.h"

/* Returns the checked edits that follow `before`. It runs under the project's lock. */
typedef json_t *bn_edits_maker(const json_t *before, const bn_design *design, void *context,
                               bn_error *err);

typedef struct {
    const char *option;
    const char *if_match; /* Optional: the tag of the option's edits. */
    const char *gesture;  /* Optional: see history.h. */
} bn_edit_terms;

bool bn_project_edit(bn_project *project, const bn_edit_terms *terms, bn_edits_maker *make,
                     void *context, bn_error *err);
bool bn_project_step(bn_project *project, const bn_edit_terms *terms, bn_direction direction,
                     bn_error *err);

/* These take the tag of all the options, or of that one's edits. */

/* Adds or replaces an option. Its model becomes that of the others. `edits` are checked; NULL
 * copies the option `like`. */
bool bn_project_put_option(bn_project *project, const bn_edit_terms *terms, const json_t *edits,
                           const char *like, bn_error *err);
bool bn_project_delete_option(bn_project *project, const bn_edit_terms *terms, bn_error *err);
/* It covers their names, so that work on one option does not hold up adding another. */
bn_tag bn_design_options_tag(const char *scene_id, const bn_design *design);
