/* lane_sets.h: sets of a vector's lanes as bits, the first lane lowest, for kernels that search. */
#pragma once

#include "shared/simd/lanes.h"

BN_INLINE floats as_floats(ints bits) { return load((const float *)&bits); }

BN_INLINE ints as_ints(floats x) {
    ints bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

BN_INLINE ints lane_numbers(void) {
    static const int32_t NUMBERS[BN_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
    ints numbers;
    memcpy(&numbers, NUMBERS, sizeof numbers);
    return numbers;
}

/* The lanes in which a <= b. */
BN_INLINE uint32_t lanes_at_most(floats a, floats b) {
#if LANES == 1
    return a <= b;
#elif defined(__x86_64__) && LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#elif defined(__x86_64__)
    return (uint32_t)X86(movemask)((floats)(a <= b));
#else
    ints bits = (a <= b) & (1 << lane_numbers());
    uint32_t lanes = 0;
    UNROLLED for (size_t i = 0; i < LANES; i++) lanes |= (uint32_t)bits[i];
    return lanes;
#endif
}

BN_INLINE uint32_t lane_count(uint32_t lanes) {
    const uint64_t counts = 0x4332322132212110; /* Of each four bits. SSE2 has no instruction. */
    return LANES <= 4 ? counts >> 4 * lanes & 15 : (uint32_t)__builtin_popcount(lanes);
}

/* Stores those lanes one after the other, bit for bit. It may write LANES values. */
BN_INLINE void store_lanes(void *to, uint32_t lanes, floats x) {
#if defined(__x86_64__) && LANES == 16
    store(to, _mm512_mask_compress_ps(x, (__mmask16)lanes, x));
#else
    char *next = to;
    UNROLLED for (size_t i = 0; i < LANES; i++) {
        memcpy(next, (const float *)&x + i, sizeof(float));
        next += sizeof(float) * (lanes >> i & 1);
    }
#endif
}

/* In every lane. */
BN_INLINE floats least_of_lanes(floats x) {
#if LANES > 1
#define LANE_1_APART(i) ((i) ^ 1)
#define LANE_2_APART(i) ((i) ^ 2)
#define LANE_4_APART(i) (((i) ^ 4) % LANES)
#define LANE_8_APART(i) (((i) ^ 8) % LANES)
    if (LANES > 8) x = lesser(x, __builtin_shufflevector(x, x, EACH_LANE(LANE_8_APART)));
    if (LANES > 4) x = lesser(x, __builtin_shufflevector(x, x, EACH_LANE(LANE_4_APART)));
    x = lesser(x, __builtin_shufflevector(x, x, EACH_LANE(LANE_2_APART)));
    x = lesser(x, __builtin_shufflevector(x, x, EACH_LANE(LANE_1_APART)));
#endif
    return x;
}
