#include "services/gateway/workspace/thumbnail.h"

#include <stdlib.h>
#include <turbojpeg.h>

#include "services/gateway/workspace/private.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { WIDTH = 320, QUALITY = 85, EIGHTHS = 8, PAUSE_S = 10 };

bn_bytes bn_thumbnail_make(bn_bytes jpeg) {
    tjhandle decoder = tjInitDecompress(), encoder = tjInitCompress();
    int width = 0, height = 0, sampling = 0, colors = 0;
    bool ok = tjDecompressHeader3(decoder, jpeg.data, jpeg.size, &width, &height, &sampling,
                                  &colors) == 0;
    tjscalingfactor scale = {1, EIGHTHS}; /* The decoder scales by eighths almost for free. */
    while (scale.num < EIGHTHS && TJSCALED(width, scale) < WIDTH) scale.num++;
    width = TJSCALED(width, scale);
    height = TJSCALED(height, scale);
    g_autofree uint8_t *rgb = bn_alloc((size_t)width * (size_t)height, 3);
    uint8_t *small = NULL;
    unsigned long size = 0;
    ok = ok &&
         tjDecompress2(decoder, jpeg.data, jpeg.size, rgb, width, 0, height, TJPF_RGB, 0) == 0 &&
         tjCompress2(encoder, rgb, width, 0, height, TJPF_RGB, &small, &size, TJSAMP_420, QUALITY,
                     0) == 0;
    bn_bytes thumbnail = ok ? (bn_bytes){g_memdup2(small, size), size} : (bn_bytes){0};
    tjFree(small);
    tjDestroy(encoder);
    tjDestroy(decoder);
    return thumbnail;
}

static bool is_due(const bn_workspace *workspace, const bn_progress *progress) {
    const bn_workspace_state *now = &progress->now;
    bool taken = now->epoch == workspace->thumbnail_epoch &&
                 now->display_revision == workspace->thumbnail_revision;
    bool too_soon = workspace->thumbnail_epoch >= now->scene_epoch &&
                    bn_now_s() - workspace->thumbnail_s < PAUSE_S;
    return workspace->kind != BN_WORKSPACE_PASSING && now->settings.pass == BN__PASS__BEAUTY &&
           progress->shown && !taken && !too_soon;
}

void bn_thumbnail_update(bn_workspace *workspace, const bn_progress *progress) {
    if (!is_due(workspace, progress)) return;
    const bn_workspaces_config *config = &workspace->context->config;
    const bn_workspace_state *now = &progress->now;
    bn_bytes frame = bn_stream_copy_frame(workspace->stream, now->epoch);
    if (!frame.size) return;
    bn_bytes small = bn_thumbnail_make(frame);
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, now->scene_id.text, BN_THUMBNAIL_FILE);
    if (small.size && bn_folder_write(config->folder, file, small.data, small.size, &(bn_error){0}))
        bn_library_note_change(config->library);
    workspace->thumbnail_s = bn_now_s();
    workspace->thumbnail_epoch = now->epoch;
    workspace->thumbnail_revision = progress->phase == BN_CONVERGED ? now->display_revision : 0;
    free(small.data);
    free(frame.data);
}
