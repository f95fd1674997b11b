#include "shared/gather/oidn.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/gather/filter.h"
#include "shared/gather/oidn_library.h"

/* Larger pictures are denoised in tiles, which costs their overlap. */
enum { MEMORY_MB = 384 };
/* With fewer samples, the time of the large network is better spent on more of them. */
enum { SAMPLES_FOR_HIGH_QUALITY = 4 };

static bool not_cancelled(void *context, double progress) {
    return !bn_cancelled(((const bn_denoiser *)context)->cancel);
}

static bool check(const bn_oidn_functions *oidn, void *device, bn_error *err) {
    const char *message = NULL;
    if (oidn->GetDeviceError(device, &message) == 0) return true;
    return bn_fail(err, "Open Image Denoise: %s", message ? message : "unknown error");
}

static void share(const bn_oidn_functions *oidn, const bn_denoiser *d, const char *name,
                  bn_vec3 *pixels) {
    oidn->SetSharedFilterImage(d->filter, name, pixels, BN_OIDN_FORMAT_FLOAT3, d->width, d->height,
                               0, 0, 0);
}

static bool set_up(const bn_oidn_functions *oidn, bn_denoiser *d, bn_error *err) {
    d->device = oidn->NewDevice(BN_OIDN_DEVICE_CPU);
    if (!check(oidn, d->device, err)) return false;
    oidn->SetDeviceInt(d->device, "numThreads", (int)d->threads);
    oidn->SetDeviceBool(d->device, "setAffinity", false);
    oidn->CommitDevice(d->device);
    d->filter = oidn->NewFilter(d->device, "RT");
    if (!check(oidn, d->device, err)) return false;

    size_t pixels = (size_t)d->width * d->height;
    d->color = bn_alloc(3 * pixels, sizeof *d->color);
    d->albedo = d->color + pixels;
    d->normal = d->albedo + pixels;
    share(oidn, d, "color", d->color);
    share(oidn, d, "albedo", d->albedo);
    share(oidn, d, "normal", d->normal);
    share(oidn, d, "output", d->color);
    oidn->SetFilterBool(d->filter, "hdr", true);
    oidn->SetFilterInt(d->filter, "quality", d->fast ? BN_OIDN_QUALITY_FAST : BN_OIDN_QUALITY_HIGH);
    oidn->SetFilterInt(d->filter, "maxMemoryMB", MEMORY_MB);
    oidn->SetFilterProgressMonitorFunction(d->filter, not_cancelled, d);
    oidn->CommitFilter(d->filter);
    return check(oidn, d->device, err);
}

typedef struct {
    const bn_film *film;
    bn_denoiser *denoiser;
} interleaving;

static void interleave_row(void *context, size_t y, uint32_t thread) {
    const bn_film *film = ((const interleaving *)context)->film;
    bn_denoiser *d = ((const interleaving *)context)->denoiser;
    for (size_t i = y * film->width; i < (y + 1) * film->width; i++) {
        d->color[i] =
            bn_add(bn_add(bn_film_mean(film, BN_EMISSION, i), bn_film_mean(film, BN_DIRECT, i)),
                   bn_add(bn_film_mean(film, BN_DIFFUSE, i), bn_film_mean(film, BN_GLOSSY, i)));
        d->albedo[i] =
            bn_add(bn_film_mean(film, BN_ALBEDO, i), bn_film_mean(film, BN_GLOSSY_ALBEDO, i));
        d->normal[i] = bn_film_mean(film, BN_NORMAL, i);
    }
}

bool bn_denoise(bn_denoiser *denoiser, bn_pool *pool, const bn_film *film,
                const atomic_bool *cancel, bn_error *err) {
    const bn_oidn_functions *oidn = bn_oidn_library();
    if (!oidn) return bn_fail(err, "%s", bn_oidn_problem());
    uint32_t threads = bn_pool_threads(pool);
    bool fast = film->counts[BN_HALF_INDIRECT][0] < SAMPLES_FOR_HIGH_QUALITY;
    if (denoiser->fast != fast || denoiser->width != film->width ||
        denoiser->height != film->height || denoiser->threads != threads) {
        bn_denoiser_free(denoiser);
        *denoiser = (bn_denoiser){
            .width = film->width, .height = film->height, .threads = threads, .fast = fast};
        if (!set_up(oidn, denoiser, err)) {
            bn_denoiser_free(denoiser);
            return false;
        }
    }
    denoiser->cancel = cancel;
    bn_pool_run(pool, film->height, interleave_row, &(interleaving){film, denoiser});
    oidn->ExecuteFilter(denoiser->filter);
    return check(oidn, denoiser->device, err);
}

void bn_denoiser_free(bn_denoiser *denoiser) {
    if (denoiser->filter) bn_oidn_library()->ReleaseFilter(denoiser->filter);
    if (denoiser->device) bn_oidn_library()->ReleaseDevice(denoiser->device);
    free(denoiser->color);
    memset(denoiser, 0, sizeof *denoiser);
}
