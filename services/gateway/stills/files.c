/* files.c: the files of a still: storing them, making them again under another look, and giving
 * them out. */
#include "services/gateway/stills/files.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/stills/develop.h"
#include "services/gateway/stills/panorama.h"
#include "services/gateway/stills/private.h"
#include "services/gateway/workspace/look.h"
#include "shared/base/limits.h"
#include "shared/base/message.h"

static const size_t MAX_JPEG_BYTES = (size_t)1 << 30;

static char *light_path(const bn_stills *stills, const json_t *record) {
    g_autofree char *name = bn_still_file(record, BN_STILL_LIGHT);
    return bn_folder_path(stills->config.folder, name);
}

static bn_snapshot snapshot_of(const json_t *record) {
    json_auto_t *json = bn_snapshot_of_still(record);
    return bn_snapshot_read(json);
}

static bool ask_direct(bn_stills *stills, const json_t *record, Bn__ImageRequest request,
                       bn_bytes *out, bn_error *err) {
    bn_name workspace = bn_still_workspace(record);
    request.workspace = workspace.text;
    bool floats = request.format == BN__IMAGE_REQUEST__FORMAT__EXR ||
                  request.format == BN__IMAGE_REQUEST__FORMAT__PFM;
    if (request.file || !floats)
        return bn_renderer_image(stills->config.renderer, &request, out, err);
    g_autofree char *scratch = bn_folder_path(stills->config.folder, BN_SCRATCH);
    g_autofree char *path = bn_renderer_image_file(stills->config.renderer, scratch, request, err);
    bool ok = path && bn_file_read(path, SSIZE_MAX, out, err);
    if (path) unlink(path);
    return ok;
}

static bool sync_file(const char *path, bn_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && fsync(fd) == 0) || bn_fail_system(err, "store %s", path);
    if (fd >= 0) close(fd);
    return ok;
}

/* Needs `storing`. Takes over `members`. */
static bool store_jpegs(bn_stills *stills, const json_t *record, const bn_still_jpegs *made,
                        json_t *members, bn_error *err) {
    json_auto_t *own = members;
    g_autofree char *light = light_path(stills, record);
    struct stat file;
    if (stat(light, &file) != 0) return bn_fail_system(err, "read %s", light);
    json_int_t bytes = file.st_size;
    for (size_t size = 0; size < BN_STILL_SIZES; size++) {
        g_autofree char *name = bn_still_jpeg_file(record, bn_still_sizes[size]);
        if (!bn_folder_write(stills->config.folder, name, made->jpegs[size].data,
                             made->jpegs[size].size, err))
            return false;
        bytes += (json_int_t)made->jpegs[size].size;
    }
    json_t *result = json_copy(json_object_get(own, "result") ?: json_object_get(record, "result"));
    json_object_set_new(result, "exposure_stops", bn_json_number(true, made->exposure_stops));
    json_object_set_new(result, "white_k", bn_json_number(true, made->white_k));
    json_object_update_new(own, json_pack("{so* sI}", "result", result, "bytes", bytes));
    return bn_stills_update(stills, record, json_incref(own), err);
}

static bool enter(bn_stills *stills, const char *id, const char *light, const bn_still_jpegs *made,
                  const json_t *result, bn_error *err) {
    BN_LOCKED(&stills->storing);
    json_auto_t *record = bn_stills_find(stills, id, err);
    if (!record) return true;
    json_auto_t *members =
        json_pack("{so sO}", "state", bn_still_state_json(BN_STILL_DONE), "result", result);
    if (!made) return bn_stills_update(stills, record, json_incref(members), err);
    g_autofree char *name = bn_still_file(record, BN_STILL_LIGHT);
    return bn_folder_move_in(stills->config.folder, light, name, err) &&
           store_jpegs(stills, record, made, json_incref(members), err);
}

static bool develop_and_enter(bn_stills *stills, const json_t *record, const char *light,
                              const json_t *result, bn_error *err) {
    BN_LOCKED(&stills->developing);
    bn_snapshot snapshot = snapshot_of(record);
    g_auto(bn_still_jpegs) made = {0};
    return bn_develop_jpegs(light, &snapshot, &made, err) &&
           enter(stills, bn_still_id(record), light, &made, result, err);
}

bool bn_stills_store_rendered(bn_stills *stills, const json_t *record, const json_t *result,
                              bn_error *err) {
    if (stills->config.in_memory)
        return enter(stills, bn_still_id(record), NULL, NULL, result, err);
    g_autofree char *file = g_strconcat(bn_still_checkpoint(record).text, ".exr", NULL);
    g_autofree char *path = g_build_filename(stills->config.folder->path, BN_SCRATCH, file, NULL);
    Bn__ImageRequest request = BN__IMAGE_REQUEST__INIT;
    request.format = BN__IMAGE_REQUEST__FORMAT__EXR;
    request.pass = snapshot_of(record).settings.pass;
    request.has_layers = request.layers = bn_still_has_passes(record);
    request.file = file;
    request.has_finished = request.finished = true;
    bool ok = ask_direct(stills, record, request, NULL, err) && sync_file(path, err) &&
              develop_and_enter(stills, record, path, result, err);
    unlink(path);
    return ok;
}

static json_t *find_stored(bn_stills *stills, const char *id, bn_error *err) {
    json_auto_t *record = bn_stills_find(stills, id, err);
    if (record && bn_still_is(record, BN_STILL_DONE) && !stills->config.in_memory)
        return json_incref(record);
    if (record)
        bn_error_raise(err, BN_ERR_CONFLICT, "%s",
                       bn_json_string_at(record, "problem") ?: "this still is not finished yet");
    return NULL;
}

static bool read_look(const json_t *changes, bn_settings *settings, bn_error *err) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)changes, key, value)
        if (!g_strv_contains(bn_look_fields, key))
            return bn_fail(
                err, "only the look of a finished still can change, and '%.100s' is no part of it",
                key);
    if (json_object_get(changes, "exposure")) settings->exposure_hold = NAN;
    return bn_settings_change(settings, changes, BN_MAX_PICTURE_PIXELS, err);
}

static bool store_look(bn_stills *stills, const char *id, const bn_settings *settings,
                       const bn_still_jpegs *made, bn_error *err) {
    BN_LOCKED(&stills->storing);
    json_auto_t *record = bn_stills_find(stills, id, err);
    if (!record) return false;
    json_t *look = bn_settings_look(settings);
    json_object_set_new(look, "exposure_hold", bn_json_number(true, settings->exposure_hold));
    int version = (int)bn_json_number_at(record, "version") + 1;
    return store_jpegs(stills, record, made, json_pack("{so si}", "look", look, "version", version),
                       err);
}

bool bn_stills_change_look(bn_stills *stills, const char *id, const json_t *changes,
                           bn_error *err) {
    BN_LOCKED(&stills->developing);
    json_auto_t *record = find_stored(stills, id, err);
    if (!record) return false;
    bn_snapshot snapshot = snapshot_of(record);
    g_autofree char *light = light_path(stills, record);
    g_auto(bn_still_jpegs) made = {0};
    return read_look(changes, &snapshot.settings, err) &&
           bn_develop_jpegs(light, &snapshot, &made, err) &&
           store_look(stills, id, &snapshot.settings, &made, err);
}

static char *jpeg_path(bn_stills *stills, const char *id, const char *size, bn_error *err) {
    json_auto_t *record = find_stored(stills, id, err);
    g_autofree char *name = record ? bn_still_jpeg_file(record, size) : NULL;
    return name ? bn_folder_path(stills->config.folder, name) : NULL;
}

bool bn_stills_read_jpeg(bn_stills *stills, const char *id, const char *size, bn_bytes *out,
                         bn_error *err) {
    g_autofree char *path = jpeg_path(stills, id, size, err);
    return path && bn_file_read(path, MAX_JPEG_BYTES, out, err);
}

int bn_stills_open_jpeg(bn_stills *stills, const char *id, const char *size, bn_error *err) {
    g_autofree char *path = jpeg_path(stills, id, size, err);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (path && fd < 0) bn_error_set_system(err, "read %s", path);
    return fd;
}

static bool image_from_disk(bn_stills *stills, const json_t *record,
                            const Bn__ImageRequest *request, bn_still_image *out, bn_error *err) {
    bn_snapshot snapshot = snapshot_of(record);
    bool as_ordered = (int)request->pass == snapshot.settings.pass;
    if (as_ordered && request->format == BN__IMAGE_REQUEST__FORMAT__JPEG)
        return bn_stills_read_jpeg(stills, bn_still_id(record), "picture", &out->bytes, err);
    g_autofree char *light = light_path(stills, record);
    if (request->layers && !bn_still_has_passes(record))
        return bn_refuse(err, BN_ERR_CONFLICT, "this still was ordered without its other passes");
    bool is_exr = request->format == BN__IMAGE_REQUEST__FORMAT__EXR;
    if (is_exr && (request->layers || (as_ordered && !bn_still_has_passes(record)))) {
        out->fd = open(light, O_RDONLY | O_CLOEXEC);
        return out->fd >= 0 || bn_fail_system(err, "read %s", light);
    }
    BN_LOCKED(&stills->developing);
    if (!is_exr) return bn_develop_file(light, &snapshot, request, &out->bytes, err);
    out->fd = bn_develop_exr(light, &snapshot, request->pass, err);
    return out->fd >= 0;
}

static bool image_from_direct(bn_stills *stills, const json_t *record,
                              const Bn__ImageRequest *request, bn_bytes *out, bn_error *err) {
    pthread_mutex_lock(&stills->lock);
    const bn_still_entry *entry = bn_stills_entry(stills, bn_still_id(record));
    bool waits = entry && entry->turn == BN_TURN_WAITING;
    pthread_mutex_unlock(&stills->lock);
    if (waits)
        return bn_refuse(err, BN_ERR_UNAVAILABLE,
                         "this still is in the queue, and has no picture yet");
    if (bn_still_is(record, BN_STILL_FAILED))
        return bn_refuse(err, BN_ERR_CONFLICT, "%s", bn_json_string_at(record, "problem"));
    if (!ask_direct(stills, record, *request, out, err)) return false;
    bn_snapshot snapshot = snapshot_of(record);
    if (snapshot.camera.projection == BN_PANORAMA)
        bn_panorama_tag(out, snapshot.settings.width, snapshot.settings.height);
    return true;
}

bool bn_stills_image(bn_stills *stills, const char *id, const Bn__ImageRequest *request,
                     bn_still_image *out, bn_error *err) {
    *out = (bn_still_image){.fd = -1};
    json_auto_t *record = bn_stills_find(stills, id, err);
    if (!record) return false;
    bool is_stored = bn_still_is(record, BN_STILL_DONE) && !stills->config.in_memory;
    if (!is_stored && image_from_direct(stills, record, request, &out->bytes, err)) return true;
    /* It may have left the direct process for the disk meanwhile. */
    json_auto_t *stored = find_stored(stills, id, &(bn_error){0});
    return stored && image_from_disk(stills, stored, request, out, err);
}
