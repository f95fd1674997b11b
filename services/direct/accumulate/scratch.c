#include "services/direct/accumulate/scratch.h"

#include <glib.h>
#include <stdlib.h>

#include "services/direct/accumulate/film_files.h"
#include "shared/base/memory.h"
#include "shared/wire/spec.h"

/* No checkpoint's name starts so. */
#define BANDS_PREFIX ".bands-"

typedef struct {
    bn_async_call async;
    char *path;
} removal;

static void remove_path(bn_async_call *async, bn_pool *pool) {
    bn_path_remove(((removal *)async)->path);
}

static void end_removal(bn_async_call *async) {
    free(((removal *)async)->path);
    free(async);
}

void bn_scratch_remove(bn_direct_context *context, char *path) {
    if (context->stopping) {
        free(path);
        return;
    }
    removal *call = bn_alloc(1, sizeof *call);
    *call = (removal){{remove_path, end_removal}, path};
    bn_direct_submit(context, BN_RUN_DISK, &call->async);
}

char *bn_scratch_checkpoint_folder(const bn_direct_context *context, const Bn__RenderSpec *spec) {
    const char *name = spec->share ? spec->share->checkpoint : NULL;
    return name ? bn_format("%s/%s", context->config.scratch, name) : NULL;
}

void bn_scratch_delete_checkpoint(bn_direct_context *context, const Bn__RenderSpec *spec) {
    char *folder = bn_scratch_checkpoint_folder(context, spec);
    if (folder) bn_scratch_remove(context, folder);
}

void bn_scratch_clear_bands(bn_direct_context *context) {
    g_autoptr(GDir) listing = g_dir_open(context->config.scratch, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, BANDS_PREFIX))
            bn_scratch_remove(context, bn_format("%s/%s", context->config.scratch, name));
}

uint32_t bn_scratch_saved_band_rows(const bn_direct_context *context, const Bn__RenderSpec *spec) {
    g_autofree char *folder = bn_scratch_checkpoint_folder(context, spec);
    return folder ? bn_film_files_band_rows(folder, bn_spec_samples_id(spec)) : 0;
}

char *bn_scratch_bands_folder(const bn_direct_context *context) {
    g_autofree char *unique = g_uuid_string_random();
    return bn_format("%s/" BANDS_PREFIX "%s", context->config.scratch, unique);
}
