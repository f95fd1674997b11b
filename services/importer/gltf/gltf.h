/* gltf.h: the reader of glTF 2.0, as .gltf or .glb. */
#pragma once

#include "services/importer/draft/draft.h"

bool bn_gltf_read(bn_draft *draft, const bn_blob *file, bn_error *err);
