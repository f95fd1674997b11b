/* backup.h: all that a data folder holds but its cache, as one tar file. The label comes last, so a
 * file that is cut short is never taken for a whole one. `file` may be "-", for standard output or
 * input. */
#pragma once

#include "services/gateway/store/folder.h"

/* The folder as it is at one moment, while a gateway may go on changing it. It writes nothing
 * there, and replaces `file` only with a whole backup. */
bool bn_backup_write(const bn_folder *folder, const char *file, bn_error *err);
/* Into a folder that is absent or empty, or in which a restore was cut short. */
bool bn_backup_restore(bn_folder *folder, const char *file, bn_error *err);
