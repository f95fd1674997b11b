/* steps.h: the steps of bn_compile, in their order. Each fills its part of the manifest. */
#pragma once

#include "services/importer/compile/context.h"

/* Leaves every mesh of the raw scene valid, or empty. */
void bn_compile_clean_meshes(bn_compiling *c);
/* Marks the materials that paint one side of a face whose other side has a face of its own. */
void bn_compile_find_doubled_faces(bn_compiling *c);
void bn_compile_show_inside_out_meshes(bn_compiling *c);
/* Settles the unit and the axes, takes the placements to the world, and sets the bounds. */
bool bn_compile_world(bn_compiling *c, bn_error *err);
/* Also the meshes, materials and objects that they use. */
bool bn_compile_instances(bn_compiling *c, bn_error *err);
void bn_compile_materials(bn_compiling *c);
bool bn_compile_textures(bn_compiling *c, bn_error *err);
void bn_compile_lights(bn_compiling *c);
void bn_compile_cameras(bn_compiling *c);
