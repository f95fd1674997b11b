#include "shared/film/sums.h"
#include "shared/simd/lanes.h"

/* Twice this is still a float. */
static const float LARGEST_SUM = 1e38f;

BN_VECTOR_KERNEL(bool, bn_sums_within, (const float *values, size_t count, float low, float high),
                 (values, count, low, high), count) {
    ints outside = {0};
    FOR_LANES(i, count) {
        floats value = load(values + i);
        outside |= ((value >= low) & (value <= high)) == 0;
    }
    return !any(outside);
}

BN_INLINE floats sum_at(const float *sums, const float *more, size_t i) {
    return at_least(at_most(load(sums + i) + load(more + i), LARGEST_SUM), -LARGEST_SUM);
}

BN_VECTOR_KERNEL(void, bn_sums_add, (float *sums, const float *more, size_t count),
                 (sums, more, count), count) {
    /* The last step overlaps the others, so it reads before they write. */
    floats last = sum_at(sums, more, count - LANES);
    for (size_t i = 0; i + LANES < count; i += LANES) store(sums + i, sum_at(sums, more, i));
    store(sums + count - LANES, last);
}
