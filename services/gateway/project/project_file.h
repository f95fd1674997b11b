/* project_file.h: one scene with all that belongs to it, as a file that another installation can
 * take in: a tar of project.json and of the originals that this names. Both calls block. */
#pragma once

#include "services/gateway/project/intake.h"

#define BN_PROJECT_EXTENSION ".bounce-project"

/* Its revisions, its design, and the assets that its options and set-ups use. */
bool bn_project_file_write(bn_projects *projects, const bn_item *scene, int fd, bn_error *err);
/* It always becomes a new scene, and replaces no asset: where a name is taken, it is numbered. */
bool bn_project_file_read(bn_projects *projects, const bn_arrival *arrival, bn_entered *out,
                          bn_error *err);
