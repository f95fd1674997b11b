/* furniture.h: the demo's pieces. Each stands on the origin of `pose`, and faces its +Z. */
#pragma once

#include "services/importer/demo/shapes.h"

void bn_add_seat(bn_shape_builder *builder, bn_affine pose, uint32_t fabric, int places);
void bn_add_cushion(bn_shape_builder *builder, bn_affine pose, uint32_t fabric);
void bn_add_coffee_table(bn_shape_builder *builder, bn_affine pose);
void bn_add_sideboard(bn_shape_builder *builder, bn_affine pose);
void bn_add_floor_lamp(bn_shape_builder *builder, bn_affine pose);
void bn_add_plant(bn_shape_builder *builder, bn_affine pose);
/* These two hang with their middle there. */
void bn_add_mirror(bn_shape_builder *builder, bn_affine pose);
void bn_add_painting(bn_shape_builder *builder, bn_affine pose);
