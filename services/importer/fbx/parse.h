/* parse.h: the two ways in which an FBX file spells its records. */
#pragma once

#include "services/importer/fbx/records.h"

bool bn_fbx_is_binary(const bn_blob *file);
bool bn_fbx_parse_binary(bn_fbx_tree *tree, const bn_blob *file, bn_error *err);
bool bn_fbx_parse_text(bn_fbx_tree *tree, const bn_blob *file, bn_error *err);
