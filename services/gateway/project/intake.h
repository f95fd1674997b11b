/* intake.h: files entering and leaving the library, with the projects kept in step. A file enters
 * only once it has imported well. Each call blocks for as long as that takes. */
#pragma once

#include "services/gateway/library/uploads.h"
#include "services/gateway/project/project.h"

/* Clear it even after a failure. */
typedef struct {
    bn_item item;
    bn_compiled *compiled;
    bn_project *project; /* Of a scene. */
} bn_entered;

void bn_entered_clear(bn_entered *entered);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_entered, bn_entered_clear)

bool bn_intake_upload(bn_projects *projects, const bn_arrival *arrival, bn_entered *out,
                      bn_error *err);
/* A scene on this machine. The same path again gives the same item a new revision. */
bool bn_intake_path(bn_projects *projects, const char *path, bn_entered *out, bn_error *err);
/* The same without a copy, for the file that the imports have borrowed. */
bool bn_intake_borrowed(bn_projects *projects, const char *path, bn_entered *out, bn_error *err);
/* Gives a scene a revision that also has this file, such as a texture that it lacked. */
bool bn_intake_extra_file(bn_projects *projects, const bn_item *scene, const char *name,
                          bn_spool *file, bn_entered *out, bn_error *err);
bool bn_intake_restore(bn_projects *projects, const bn_item *item, const char *revision,
                       bn_entered *out, bn_error *err);

/* Deletes a scene with its design, or an asset that no option and no set-up uses. */
bool bn_intake_remove(bn_projects *projects, const bn_item *item, bn_error *err);
