/* oidn_library.h: the part of Open Image Denoise 2 that we call. The library is optional, so it is
 * loaded at run time, and its header is not needed to build. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    BN_OIDN_DEVICE_CPU = 1,
    BN_OIDN_FORMAT_FLOAT3 = 3,
    BN_OIDN_QUALITY_FAST = 4,
    BN_OIDN_QUALITY_HIGH = 6
};

/* Each has the name of the library's function, without its "oidn". */
typedef struct {
    void *(*NewDevice)(int type);
    void (*SetDeviceInt)(void *device, const char *name, int value);
    void (*SetDeviceBool)(void *device, const char *name, bool value);
    void (*CommitDevice)(void *device);
    int (*GetDeviceError)(void *device, const char **message);
    void (*ReleaseDevice)(void *device);
    void *(*NewFilter)(void *device, const char *type);
    void (*SetSharedFilterImage)(void *filter, const char *name, void *pixels, int format,
                                 size_t width, size_t height, size_t offset, size_t pixel_stride,
                                 size_t row_stride);
    void (*SetFilterInt)(void *filter, const char *name, int value);
    void (*SetFilterBool)(void *filter, const char *name, bool value);
    void (*SetFilterProgressMonitorFunction)(void *filter, bool (*go_on)(void *, double),
                                             void *context);
    void (*CommitFilter)(void *filter);
    void (*ExecuteFilter)(void *filter);
    void (*ReleaseFilter)(void *filter);
} bn_oidn_functions;

/* Loads it on the first call. NULL when bn_oidn_problem is not. Safe from any thread. */
const bn_oidn_functions *bn_oidn_library(void);
