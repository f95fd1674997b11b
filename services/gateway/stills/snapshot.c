#include "services/gateway/stills/snapshot.h"

#include "services/gateway/workspace/look.h"
#include "shared/base/limits.h"

void bn_snapshot_clear(bn_snapshot *snapshot) {
    bn_edited_scene_release(g_steal_pointer(&snapshot->scene));
}

json_t *bn_snapshot_json(const bn_snapshot *snapshot) {
    return json_pack("{so so so}", "scene", bn_edited_scene_freeze(snapshot->scene), "camera",
                     bn_viewpoint_json(&snapshot->camera), "settings",
                     bn_settings_json(&snapshot->settings));
}

static bool read_into(const json_t *json, bn_snapshot *out, bn_error *err) {
    *out = (bn_snapshot){.settings = bn_settings_default()};
    return bn_viewpoint_read(json_object_get(json, "camera"), &out->camera, err) &&
           bn_settings_change(&out->settings, json_object_get(json, "settings"),
                              BN_MAX_PICTURE_PIXELS, err);
}

bool bn_snapshot_check(const json_t *json, bn_error *err) {
    if (json_unpack((json_t *)json, "{s{} s{} s{}}", "scene", "camera", "settings") != 0)
        return bn_fail(err, "its snapshot lacks a scene, a camera or settings");
    return read_into(json, &(bn_snapshot){0}, err);
}

bn_snapshot bn_snapshot_read(const json_t *json) {
    bn_snapshot snapshot;
    read_into(json, &snapshot, &(bn_error){0});
    return snapshot;
}

bool bn_snapshot_thaw(bn_imports *imports, const json_t *json, bn_snapshot *out, bn_error *err) {
    *out = bn_snapshot_read(json);
    out->scene = bn_edited_scene_thaw(imports, json_object_get(json, "scene"), err);
    return out->scene != NULL;
}

bn_id bn_snapshot_subject(const json_t *json) {
    const json_t *settings = json_object_get(json, "settings");
    json_auto_t *parts =
        json_pack("[o O o o]", bn_json_with(json_object_get(json, "scene"), "name", NULL),
                  json_object_get(json, "camera"), bn_json_pick(settings, bn_look_fields),
                  bn_json_pick(settings, (const char *[]){"exposure_hold", "pass", NULL}));
    g_autofree char *text = json_dumps(parts, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return bn_id_of(hash);
}

json_t *bn_snapshot_shape(const json_t *json) {
    json_t *shape =
        bn_json_pick(json_object_get(json, "settings"), (const char *[]){"width", "height", NULL});
    const char *projection = bn_json_string_at(json_object_get(json, "camera"), "projection");
    json_object_set_new(shape, "panorama", json_boolean(g_strcmp0(projection, "panorama") == 0));
    return shape;
}

json_t *bn_snapshot_of_still(const json_t *record) {
    const json_t *snapshot = json_object_get(record, "snapshot");
    json_auto_t *settings = json_copy(json_object_get(snapshot, "settings"));
    json_object_update(settings, json_object_get(record, "look"));
    return bn_json_with(snapshot, "settings", settings);
}
