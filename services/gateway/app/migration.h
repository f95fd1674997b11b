/* migration.h: opening a data folder of any released format.
 *
 * Format 2 is written beside format 1, under other names and from nothing each time. Replacing the
 * label then switches from one to the other in one step, and only after that does format 1 go. So
 * after a crash at any point the folder is whole in one of them. */
#pragma once

#include "services/gateway/store/label.h"

/* Locks the folder, creating or upgrading it if need be. One of a newer format is left untouched.
 * Format 1's one picture becomes the workspace of that name. */
bool bn_migration_open(bn_folder *folder, const char *workspace, bn_label *out, bn_error *err);
