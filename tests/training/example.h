/* example.h: a piece of a picture to learn from: its guides, noisy films, and a clean target. */
#pragma once

#include "shared/film/film.h"
#include "shared/film/guides.h"
#include "shared/film/picture.h"

enum { BN_EXAMPLE_FILMS = 11 };

/* The samples of one film. Those of a preview are not in the target. */
typedef struct {
    const char *name;
    uint32_t first_sample, samples;
    bool preview;
    uint32_t sparsity;
    uint32_t carried; /* Further sparse indirect samples, as a moving camera carries over. */
} bn_example_recipe;

extern const bn_example_recipe bn_example_recipes[BN_EXAMPLE_FILMS];

typedef struct {
    bn_guides *guides;
    bn_film *films[BN_EXAMPLE_FILMS];
    bn_picture target;
    float exposure; /* Brings the whole picture's log-average to middle grey. */
} bn_example;

bn_example bn_example_create(uint32_t width, uint32_t height);
/* A view in which that film and the target are copies, free to change. Valid until the next call.
 */
bn_example bn_example_variant(const bn_example *example, size_t film);
/* The file is a copy of memory, for this build alone. These two end the process on failure. */
void bn_example_save(bn_example *example, const char *path);
bn_example bn_example_load(const char *path);
void bn_example_free(bn_example *example);
