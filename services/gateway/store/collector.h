/* collector.h: removes what nothing refers to. Documents and holds keep originals and the records
 * of imports alive, and those records keep blobs alive. If anything that might hold a reference
 * cannot be read, nothing is removed. */
#pragma once

#include "services/gateway/store/folder.h"

/* Call it after bn_holds_begin_collection. */
bool bn_collect_originals_and_imports(const bn_folder *folder, bn_error *err);
/* No importer may be running. */
bool bn_collect_blobs(const bn_folder *folder, bn_error *err);
