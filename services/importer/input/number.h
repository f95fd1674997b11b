/* number.h: numbers in text, quickly, since a model is mostly made of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads the number at *at, and moves past it. False, with *at unmoved, if there is none. With
 * `comma_is_point`, "0,5" is a half. Windows' "1.#INF" and "-1.#IND" are NaN. */
bool bn_number_read(const char **at, bool comma_is_point, double *out);

/* Reads up to `most` words off *at, as long as they are numbers, with a point or a comma. Returns
 * how many, and leaves *at at the next word. */
size_t bn_numbers_read(const char **at, double *out, size_t most);
