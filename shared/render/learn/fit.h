/* fit.h: from the records of training paths to what is learned. Each call fills its part of
 * *learned, and depends only on the records and their order. */
#pragma once

#include "shared/render/learn/learned.h"
#include "shared/render/learn/record.h"

/* New cells void all that was learned for the old ones. */
void bn_fit_cells(bn_learned *learned, bn_records records);
/* Gives the records their cells, which the rest need. */
void bn_fit_find_cells(const bn_learned *learned, bn_records records);
/* `even_radiance` is the environment's mean. */
void bn_fit_openings(bn_learned *learned, bn_records records, float even_radiance);
void bn_fit_bright(bn_learned *learned, bn_records records);
/* Needs the openings. */
void bn_fit_sheltered(bn_learned *learned, bn_records records);
