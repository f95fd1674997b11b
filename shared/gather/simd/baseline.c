/* The kernels for any processor: SSE2 on x86-64, Neon on arm64. */
#define LANES 4
#define TARGET
#define KERNELS bn_kernels_baseline
#include "shared/gather/simd/define_kernels.h"
