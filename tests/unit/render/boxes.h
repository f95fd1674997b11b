/* boxes.h: scenes made of boxes, written as OBJ and imported, and their mean light. */
#pragma once

#include <glib.h>

#include "shared/render/trace.h"

typedef struct {
    GString *text;
    uint32_t vertices;
    float turn; /* Of everything about +Y, in radians. */
} bn_boxes;

/* A spec and all that it points to. It must not be moved. */
typedef struct {
    Bn__RenderSpec spec;
    bn_hash hash;
    Bn__BlobRef scene;
    Bn__Lighting lighting;
    Bn__Environment environment;
    Bn__Sampling sampling;
    Bn__Camera camera;
    Bn__Vec3 position, target, up;
} bn_test_view;

/* A group's set-up and tear-down: they make and remove the folder for the scenes. */
int bn_boxes_begin(void **state);
int bn_boxes_end(void **state);
const char *bn_boxes_store(void);

bn_boxes bn_boxes_start(float turn);
void bn_boxes_add(bn_boxes *boxes, const char *object, bn_vec3 low, bn_vec3 high);
/* Four boxes around a hole that goes through the thinnest side of a slab. */
void bn_boxes_add_with_hole(bn_boxes *boxes, const char *object, bn_vec3 low, bn_vec3 high,
                            bn_vec3 hole_low, bn_vec3 hole_high);
bn_vec3 bn_boxes_turned(const bn_boxes *boxes, bn_vec3 point);
/* Frees the text, and sets up a 640 x 360 view of the boxes under the overcast sky. */
void bn_boxes_finish(bn_boxes *boxes, bn_vec3 position, bn_vec3 target, bn_test_view *view);

bn_prepared_scene *bn_test_prepare(const bn_test_view *view, bn_prepared_scene *previous);
/* The sums of a whole picture, for free(). */
float *bn_test_trace(bn_prepared_scene *prepared, const bn_test_view *view, const bn_job *job,
                     uint32_t threads);
