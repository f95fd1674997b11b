#include "shared/simd/simd.h"

static const size_t LANES_OF[BN_ISA_COUNT] = {1, 4, 8, BN_MAX_LANES};

static bn_isa limit = BN_ISA_AVX512;

bool bn_isa_supported(bn_isa isa) {
#ifdef __x86_64__
    if (isa == BN_ISA_AVX512)
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw");
    if (isa == BN_ISA_AVX2) return __builtin_cpu_supports("avx2");
#endif
    return isa <= BN_ISA_BASELINE;
}

bn_isa bn_isa_for(size_t count) {
    bn_isa isa = limit;
    while (isa > BN_ISA_SCALAR && (LANES_OF[isa] > count || !bn_isa_supported(isa))) isa--;
    return isa;
}

bn_isa bn_isa_in_use(void) { return bn_isa_for(BN_MAX_LANES); }

void bn_isa_limit(bn_isa widest) { limit = widest; }
