/* path_index.h: which of some files a scene means by a path that fits none of them exactly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct bn_path_index bn_path_index;

/* Borrows the paths. */
bn_path_index *bn_path_index_create(char *const *paths, size_t count);
void bn_path_index_destroy(bn_path_index *index); /* Accepts NULL. */

typedef struct {
    const char *path; /* NULL if none fits. */
    bool has_rival;   /* Another fits as well. */
} bn_path_match;

/* Of the files with the wanted name, whatever its case and accents, the one that shares most
 * folders with it, counting from the end; and of those the least deep. */
bn_path_match bn_path_index_find(const bn_path_index *index, const char *wanted);
/* The same for an image that a model site has converted: its extension may differ, and it may have
 * underscores for spaces. */
bn_path_match bn_path_index_find_converted(const bn_path_index *index, const char *wanted);
