/* limits.h: the bounds that more than one program enforces. */
#pragma once

enum {
    BN_MAX_PICTURE_SIDE = 8192,
    BN_MAX_PICTURE_PIXELS = 8192 * 4320, /* 8K, for stills. */
    BN_MAX_LIVE_PIXELS = 3840 * 2160,
    BN_MAX_SAMPLES = 1 << 20, /* A pixel. Counts stay exact as floats. */
    BN_MAX_BOUNCES = 64,
    BN_MAX_WORKERS = 512,
    BN_MAX_THREADS = 1024,
    BN_MAX_GATHER_RADIUS_PX = 128,
};
