/* lanes.h: kernels in explicit vectors, for loops that the compiler would not vectorise well.
 * `floats` is LANES floats at once. The build compiles a file named *.simd.c once for each bn_isa,
 * with that set's LANES; with LANES 1 the types are plain scalars, which makes the scalar twin.
 * Every operation is exactly rounded, so all widths give the same bits. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "shared/simd/simd.h"

#ifndef LANES
#define LANES 1
#endif

/* Starts the definition of `type name parameters`, which runs in the widest vectors that hold at
 * most `count` floats. `arguments` repeats the parameters' names, and `count` may use them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own. */
#if LANES == 1
#define BN_VECTOR_KERNEL(type, name, parameters, arguments, count)                                 \
    type name##_4 parameters, name##_8 parameters, name##_16 parameters;                           \
    static type name##_1 parameters;                                                               \
    type name parameters {                                                                         \
        __typeof__(name) *const versions[BN_ISA_COUNT] = {name##_1, name##_4, name##_8,            \
                                                          name##_16};                              \
        return versions[bn_isa_for(count)] arguments;                                              \
    }                                                                                              \
    static type name##_1 parameters
#else
#define BN_JOIN(name, lanes) name##_##lanes
#define BN_VERSION_OF(name, lanes) BN_JOIN(name, lanes)
#define BN_VECTOR_KERNEL(type, name, parameters, arguments, count)                                 \
    type BN_VERSION_OF(name, LANES) parameters;                                                    \
    type BN_VERSION_OF(name, LANES) parameters
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* The same for a bn_task, whose body sees its context as `const Work *work`. */
#define BN_VECTOR_TASK(name, Work, work, index, count)                                             \
    BN_INLINE void name##_body(const Work *(work), size_t(index));                                 \
    BN_INLINE size_t name##_count(const Work *(work)) { return count; }                            \
    BN_VECTOR_KERNEL(void, name, (void *context, size_t i, uint32_t thread), (context, i, thread), \
                     name##_count(context)) {                                                      \
        name##_body(context, i);                                                                   \
    }                                                                                              \
    BN_INLINE void name##_body(const Work *(work), size_t(index))

#define UNROLLED _Pragma("GCC unroll 16")

/* Runs `x` over a row of at least LANES values. The last step overlaps the one before it rather
 * than pass the end, so a kernel must not write what it reads. */
#define FOR_LANES(x, count)                                                                        \
    for (size_t end_ = (count), next_ = 0, (x) = 0;                                                \
         next_<end_; next_ += LANES, (x) = next_ + LANES> end_ ? end_ - LANES : next_)

#if LANES == 1
typedef float floats;
typedef int32_t ints; /* Also what a comparison gives: a mask. */

BN_INLINE floats pick(ints mask, floats yes, floats no) { return mask ? yes : no; }
BN_INLINE bool any(ints mask) { return mask; }
BN_INLINE ints truncated(floats x) { return (ints)x; }
#else
typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));

BN_INLINE floats pick(ints mask, floats yes, floats no) {
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
}
BN_INLINE bool any(ints mask) {
    uint64_t pairs[LANES / 2], set = 0;
    memcpy(pairs, &mask, sizeof mask);
    UNROLLED for (size_t i = 0; i < LANES / 2; i++) set |= pairs[i];
    return set;
}
BN_INLINE ints truncated(floats x) { return __builtin_convertvector(x, ints); }
#endif

#if defined(__x86_64__) && LANES > 1
#include <immintrin.h>
#if LANES == 16
#define X86(operation) _mm512_##operation##_ps
#elif LANES == 8
#define X86(operation) _mm256_##operation##_ps
#else
#define X86(operation) _mm_##operation##_ps
#endif
BN_INLINE floats lesser(floats a, floats b) { return X86(min)(a, b); }
BN_INLINE floats greater(floats a, floats b) { return X86(max)(a, b); }
BN_INLINE floats root(floats x) { return X86(sqrt)(x); }
#else
/* Given a NaN, these two return `b`. */
BN_INLINE floats lesser(floats a, floats b) { return pick(a < b, a, b); }
BN_INLINE floats greater(floats a, floats b) { return pick(a > b, a, b); }
#if LANES == 1
BN_INLINE floats root(floats x) { return sqrtf(x); }
#else
BN_INLINE floats root(floats x) {
    UNROLLED for (size_t i = 0; i < LANES; i++) x[i] = sqrtf(x[i]);
    return x;
}
#endif
#endif

BN_INLINE floats all(float x) { return x - (floats){0}; }
BN_INLINE floats at_most(floats x, float high) { return lesser(x, all(high)); }
BN_INLINE floats at_least(floats x, float low) { return greater(x, all(low)); }
BN_INLINE floats squared(floats x) { return x * x; }
BN_INLINE floats where(ints mask, floats x) { return pick(mask, x, all(0)); }
/* 1 / x, or 0 for a count of none. */
BN_INLINE floats per(floats x) { return where(x > 0, 1 / at_least(x, 1e-30f)); }

/* Memory need not be aligned. */
BN_INLINE floats load(const float *from) {
    floats x;
    memcpy(&x, from, sizeof x);
    return x;
}
BN_INLINE void store(float *to, floats x) { memcpy(to, &x, sizeof x); }

/* Every other one of 2 * LANES floats; and each of LANES / 2 floats twice, though LANES are read.
 */
#if LANES == 1
BN_INLINE floats load_evens(const float *from) { return from[0]; }
BN_INLINE floats load_odds(const float *from) { return from[1]; }
BN_INLINE floats load_doubled(const float *from) { return from[0]; }
#else
#define FOUR_LANES(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#if LANES == 4
#define EACH_LANE(f) FOUR_LANES(f, 0)
#elif LANES == 8
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4)
#else
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4), FOUR_LANES(f, 8), FOUR_LANES(f, 12)
#endif
#define EVEN_LANE(i) (2 * (i))
#define ODD_LANE(i) (2 * (i) + 1)
#define HALF_LANE(i) ((i) / 2)
BN_INLINE floats load_evens(const float *from) {
    return __builtin_shufflevector(load(from), load(from + LANES), EACH_LANE(EVEN_LANE));
}
BN_INLINE floats load_odds(const float *from) {
    return __builtin_shufflevector(load(from), load(from + LANES), EACH_LANE(ODD_LANE));
}
BN_INLINE floats load_doubled(const float *from) {
    return __builtin_shufflevector(load(from), load(from), EACH_LANE(HALF_LANE));
}
#endif

/* A colour or a vector in each lane. */
typedef struct {
    floats x, y, z;
} triples;

BN_INLINE triples load_planes(float *const planes[3], size_t pixel) {
    return (triples){load(planes[0] + pixel), load(planes[1] + pixel), load(planes[2] + pixel)};
}
BN_INLINE void store_planes(float *const planes[3], size_t pixel, triples v) {
    store(planes[0] + pixel, v.x);
    store(planes[1] + pixel, v.y);
    store(planes[2] + pixel, v.z);
}
BN_INLINE triples load_strided(const float *from, size_t stride) {
    return (triples){load(from), load(from + stride), load(from + 2 * stride)};
}
BN_INLINE void store_strided(float *to, size_t stride, triples v) {
    store(to, v.x);
    store(to + stride, v.y);
    store(to + 2 * stride, v.z);
}

BN_INLINE triples grey(floats s) { return (triples){s, s, s}; }
BN_INLINE triples plus(triples a, triples b) { return (triples){a.x + b.x, a.y + b.y, a.z + b.z}; }
BN_INLINE triples minus(triples a, triples b) { return (triples){a.x - b.x, a.y - b.y, a.z - b.z}; }
BN_INLINE triples times(triples a, triples b) { return (triples){a.x * b.x, a.y * b.y, a.z * b.z}; }
BN_INLINE triples over(triples a, triples b) { return (triples){a.x / b.x, a.y / b.y, a.z / b.z}; }
BN_INLINE triples scaled(triples a, floats s) { return times(a, grey(s)); }
BN_INLINE triples blended(triples a, triples b, floats t) {
    return plus(a, scaled(minus(b, a), t));
}
BN_INLINE floats dot(triples a, triples b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BN_INLINE floats apart_squared(triples a, triples b) { return dot(minus(a, b), minus(a, b)); }
#define LUMINANCE_OF_GREEN 0.7152f
BN_INLINE floats luminance(triples c) {
    return c.x * 0.2126f + c.y * LUMINANCE_OF_GREEN + c.z * 0.0722f;
}
/* NaN becomes `low`. */
BN_INLINE triples clamped(triples a, float low, float high) {
    return (triples){at_most(at_least(a.x, low), high), at_most(at_least(a.y, low), high),
                     at_most(at_least(a.z, low), high)};
}
