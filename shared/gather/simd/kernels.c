#include "shared/gather/simd/kernels.h"

const bn_kernels *bn_kernels_for(size_t count) {
#ifdef __x86_64__
    if (count >= bn_kernels_avx512.lanes && __builtin_cpu_supports("avx512dq"))
        return &bn_kernels_avx512;
    if (count >= bn_kernels_avx2.lanes && __builtin_cpu_supports("avx2")) return &bn_kernels_avx2;
#endif
    return count >= bn_kernels_baseline.lanes ? &bn_kernels_baseline : &bn_kernels_scalar;
}
