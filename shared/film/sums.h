/* sums.h: checking and adding runs of sums. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool bn_sums_within(const float *values, size_t count, float low, float high);
void bn_sums_add(float *sums, const float *more, size_t count); /* Stops short of infinity. */
