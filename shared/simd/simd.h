/* simd.h: loops that the compiler vectorises once for each instruction set, chosen at run time.
 * A kernel is plain C with no branch that a select cannot replace. Its scalar twin is therefore its
 * own source, and without contraction every instruction set gives the same bits. */
#pragma once

#include <stdint.h>

typedef enum { BN_LANES_BASELINE, BN_LANES_AVX2, BN_LANES_AVX512 } bn_lanes;

/* The widest set that this processor has, within the limit. */
bn_lanes bn_lanes_in_use(void);
/* For comparing the sets. Call it while nothing is traced. */
void bn_lanes_limit(bn_lanes widest);

/* Kernels run over whole vectors, so their arrays are padded to this length. */
static inline uint32_t bn_lanes_padded(uint32_t count) { return (count + 15) & ~15u; }

/* For what a kernel calls, since a loop with a call in it is not vectorised; and for what only
 * prefetches, which the compiler would drop as having no effect. */
#define BN_INLINE static inline __attribute__((always_inline))

/* Starts the definition of `static void name(parameter)`; `argument` is the parameter's name. */
#ifdef __x86_64__
#define BN_KERNEL(name, parameter, argument)                                                       \
    BN_INLINE void name##_source(parameter);                                                       \
    __attribute__((                                                                                \
        flatten,                                                                                   \
        target("avx512f,avx512vl,avx512dq,avx512bw"))) static void name##_avx512(parameter) {      \
        name##_source(argument);                                                                   \
    }                                                                                              \
    __attribute__((flatten, target("avx2"))) static void name##_avx2(parameter) {                  \
        name##_source(argument);                                                                   \
    }                                                                                              \
    __attribute__((flatten)) static void name(parameter) {                                         \
        switch (bn_lanes_in_use()) {                                                               \
        case BN_LANES_AVX512: name##_avx512(argument); break;                                      \
        case BN_LANES_AVX2: name##_avx2(argument); break;                                          \
        case BN_LANES_BASELINE: name##_source(argument); break;                                    \
        }                                                                                          \
    }                                                                                              \
    BN_INLINE void name##_source(parameter)
#else
#define BN_KERNEL(name, parameter, argument) __attribute__((flatten)) static void name(parameter)
#endif
