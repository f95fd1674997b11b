/* stages.h: the stages of integrator.h. Each has a file of its name. */
#pragma once

#include "shared/render/path/batch.h"

void bn_launch(bn_batch *batch, const bn_packet *packets, uint32_t count); /* To first vertices. */
/* The same from given camera rays, whose array is padded to whole packets. Ray i has slot i. */
void bn_launch_rays(bn_batch *batch, const bn_span *spans, uint32_t count);
void bn_plan(bn_batch *batch);       /* Decides what each vertex is worth, and where it aims. */
void bn_illuminate(bn_batch *batch); /* Adds the light that is sampled at the vertices. */
void bn_scatter(bn_batch *batch);    /* From vertices to rays. */
void bn_advance(bn_batch *batch);    /* From rays to vertices. */
