/* document.h: Bounce's own format, a JSON document that names parts by their hashes
 * (docs/documents.md). Parts that were compiled before are not compiled again. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_document_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
