/* The kernels in plain floats: for pictures narrower than a vector, and the oracle of the tests. */
#define LANES 1
#define TARGET
#define KERNELS bn_kernels_scalar
#include "shared/gather/simd/define_kernels.h"
