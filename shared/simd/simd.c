#include "shared/simd/simd.h"

static bn_lanes limit = BN_LANES_AVX512;

bn_lanes bn_lanes_in_use(void) {
#ifdef __x86_64__
    if (limit >= BN_LANES_AVX512 && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return BN_LANES_AVX512;
    if (limit >= BN_LANES_AVX2 && __builtin_cpu_supports("avx2")) return BN_LANES_AVX2;
#endif
    return BN_LANES_BASELINE;
}

void bn_lanes_limit(bn_lanes widest) { limit = widest; }
