/* simd.h: kernels, compiled once for each instruction set, of which one is chosen at run time.
 * A kernel is either plain C that the compiler vectorises (BN_KERNEL), or is written in the vectors
 * of lanes.h. Either way it has one source, and without contraction every set gives the same bits.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of 1, 4, 8 and 16 lanes. The baseline is SSE2 on x86-64, and Neon on arm64. */
typedef enum { BN_ISA_SCALAR, BN_ISA_BASELINE, BN_ISA_AVX2, BN_ISA_AVX512, BN_ISA_COUNT } bn_isa;
enum { BN_MAX_LANES = 16 };

bool bn_isa_supported(bn_isa isa);
/* The widest set that this processor has, within the limit. */
bn_isa bn_isa_in_use(void);
/* The same, among those whose vectors hold at most `count` floats. */
bn_isa bn_isa_for(size_t count);
/* For comparing the sets. Call it while no kernel runs. */
void bn_isa_limit(bn_isa widest);

/* Kernels run over whole vectors, so their arrays are padded to this length. */
static inline uint32_t bn_lanes_padded(uint32_t count) { return (count + 15) & ~15u; }

/* For what a kernel calls, since a loop with a call in it is not vectorised; and for what only
 * prefetches, which the compiler would drop as having no effect. */
#define BN_INLINE static inline __attribute__((always_inline))

/* Starts the definition of `static void name(parameter)`; `argument` is the parameter's name.
 * Its loops may have no branch that a select cannot replace. */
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
        switch (bn_isa_in_use()) {                                                                 \
        case BN_ISA_AVX512: name##_avx512(argument); break;                                        \
        case BN_ISA_AVX2: name##_avx2(argument); break;                                            \
        default: name##_source(argument); break;                                                   \
        }                                                                                          \
    }                                                                                              \
    BN_INLINE void name##_source(parameter)
#else
#define BN_KERNEL(name, parameter, argument) __attribute__((flatten)) static void name(parameter)
#endif
