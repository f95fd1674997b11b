#include "shared/gather/oidn_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "shared/gather/gather.h"

#define LIBRARY "libOpenImageDenoise.so.2"

static pthread_once_t loading = PTHREAD_ONCE_INIT;
static bn_oidn_functions functions;
static bn_error problem;

static void *open_library(void) {
    const char *chosen = getenv("BOUNCE_OIDN");
    if (chosen && *chosen) return dlopen(chosen, RTLD_NOW);
    /* The loader takes $ORIGIN for the folder of the running program. */
    void *library = dlopen("$ORIGIN/../lib/bounce/oidn/lib/" LIBRARY, RTLD_NOW);
    return library ? library : dlopen(LIBRARY, RTLD_NOW);
}

static bool find_functions(void *library) {
#define FIND(name) (functions.name = (__typeof__(functions.name))dlsym(library, "oidn" #name))
    return FIND(NewDevice) && FIND(SetDeviceInt) && FIND(SetDeviceBool) && FIND(CommitDevice) &&
           FIND(GetDeviceError) && FIND(ReleaseDevice) && FIND(NewFilter) &&
           FIND(SetSharedFilterImage) && FIND(SetFilterInt) && FIND(SetFilterBool) &&
           FIND(SetFilterProgressMonitorFunction) && FIND(CommitFilter) && FIND(ExecuteFilter) &&
           FIND(ReleaseFilter);
#undef FIND
}

static void load(void) {
    void *library = open_library();
    if (!library || !find_functions(library))
        bn_error_set(&problem,
                     "Open Image Denoise 2 is not available (%s): fetch it with `make oidn`, or "
                     "set BOUNCE_OIDN to the path of libOpenImageDenoise.so",
                     dlerror());
}

const char *bn_oidn_problem(void) {
    pthread_once(&loading, load);
    return problem.text[0] ? problem.text : NULL;
}

const bn_oidn_functions *bn_oidn_library(void) { return bn_oidn_problem() ? NULL : &functions; }
