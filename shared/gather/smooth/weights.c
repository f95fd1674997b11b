#include "shared/gather/smooth/network.h"

/* The file lists every float in order, without the braces of the arrays. */
#pragma GCC diagnostic ignored "-Wmissing-braces"

const bn_network bn_trained_networks[BN_NETWORKS] = {
#include "shared/gather/smooth/weights.inc"
};
