/* The kernels for AVX2. */
#ifdef __x86_64__
#define LANES 8
#define TARGET __attribute__((target("avx2")))
#define KERNELS bn_kernels_avx2
#include "shared/gather/simd/define_kernels.h"
#endif
