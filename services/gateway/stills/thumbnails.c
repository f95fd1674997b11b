#include "services/gateway/stills/thumbnails.h"

#include "services/gateway/base/locked.h"
#include "services/gateway/edits/premix.h"
#include "services/gateway/stills/snapshot.h"
#include "services/gateway/workspace/framing.h"
#include "services/gateway/workspace/look.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

#define WORKSPACE "thumbnail/view"

enum { LONGER_SIDE = 256, SAMPLES = 4, REMEMBERED = 500 };

struct bn_view_thumbnails {
    bn_renderer *renderer;
    atomic_uint_fast64_t *epochs;
    pthread_mutex_t lock;
    GHashTable *jpegs; /* Of GBytes, by subject and size. */
};

bn_view_thumbnails *bn_view_thumbnails_create(bn_renderer *renderer, atomic_uint_fast64_t *epochs) {
    bn_view_thumbnails *thumbnails = bn_alloc(1, sizeof *thumbnails);
    *thumbnails = (bn_view_thumbnails){
        renderer, epochs, PTHREAD_MUTEX_INITIALIZER,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
    return thumbnails;
}

void bn_view_thumbnails_destroy(bn_view_thumbnails *thumbnails) {
    if (thumbnails) g_hash_table_unref(thumbnails->jpegs);
    free(thumbnails);
}

static bool render(bn_view_thumbnails *thumbnails, const bn_snapshot *snapshot, bn_bytes *out,
                   bn_error *err) {
    Bn__RenderSpec *spec = bn_spec_make(
        &(bn_spec_parts){WORKSPACE, snapshot->scene, &snapshot->camera, &snapshot->settings});
    bn_spec_premix(spec, snapshot->scene->model->manifest);
    bn_spec_succeed(spec, NULL, thumbnails->epochs);
    bn_renderer_show(thumbnails->renderer, spec);
    bn_message_free(spec);
    Bn__ImageRequest request = BN__IMAGE_REQUEST__INIT;
    request.workspace = WORKSPACE;
    request.format = BN__IMAGE_REQUEST__FORMAT__JPEG;
    BN_SET(&request, finished, true);
    bool ok = bn_renderer_image(thumbnails->renderer, &request, out, err);
    bn_renderer_drop(thumbnails->renderer, WORKSPACE);
    return ok;
}

bool bn_view_thumbnail(bn_view_thumbnails *thumbnails, const bn_workspace_state *now,
                       const char *view, bn_bytes *out, bn_error *err) {
    bn_framing framing;
    if (!bn_framing_of(now, (bn_choice){view}, &framing, err)) return false;
    g_auto(bn_snapshot)
        snapshot = {bn_framing_scene(now, &framing, err), framing.camera,
                    bn_settings_for_glance(&framing.settings, LONGER_SIDE, SAMPLES)};
    if (!snapshot.scene) return false;
    snapshot.settings.quality = BN__GOAL__QUALITY__PREVIEW;
    json_auto_t *json = bn_snapshot_json(&snapshot);
    g_autofree char *key = g_strdup_printf("%s %ux%u", bn_snapshot_subject(json).text,
                                           snapshot.settings.width, snapshot.settings.height);

    BN_LOCKED(&thumbnails->lock);
    GBytes *known = g_hash_table_lookup(thumbnails->jpegs, key);
    if (known) {
        out->data = g_bytes_unref_to_data(g_bytes_ref(known), &out->size);
        return true;
    }
    if (!render(thumbnails, &snapshot, out, err)) return false;
    if (g_hash_table_size(thumbnails->jpegs) >= REMEMBERED)
        g_hash_table_remove_all(thumbnails->jpegs);
    g_hash_table_insert(thumbnails->jpegs, g_steal_pointer(&key),
                        g_bytes_new(out->data, out->size));
    return true;
}
