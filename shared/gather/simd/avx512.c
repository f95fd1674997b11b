/* The kernels for AVX-512. */
#ifdef __x86_64__
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define KERNELS bn_kernels_avx512
#include "shared/gather/simd/define_kernels.h"
#endif
