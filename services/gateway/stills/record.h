/* record.h: one still, as a JSON value that never changes; a changed copy replaces it.
 *
 *   {id, name, scene, scene_id, view, option, setup, ordered_s, epoch, snapshot, subject,
 *    goal: {spp, seconds, clean, wait_for_workers}, workers, passes, state, problem, hidden,
 *    look, version, bytes, result: {spp, load_s, render_s, exposure_stops, white_k}}
 *
 * `look` holds the changes made since the order, and `version` counts them. Its folder, stills/ID,
 * has still.json and, once it is done, light.exr, NAME.jpg, and two smaller JPEGs in small/. */
#pragma once

#include "services/gateway/stills/snapshot.h"

typedef enum { BN_STILL_QUEUED, BN_STILL_DONE, BN_STILL_FAILED } bn_still_state;

/* "thumbnail", "preview" and "picture", up to a NULL. */
extern const char *const bn_still_sizes[];

/* A bn_document_check. */
bool bn_still_check(const json_t *record, bn_error *err);
const char *bn_still_id(const json_t *record);
bool bn_still_is(const json_t *record, bn_still_state state);
json_t *bn_still_state_json(bn_still_state state);
/* Deleted from the gallery, but still awaited by a link. */
bool bn_still_is_hidden(const json_t *record);
bool bn_still_has_passes(const json_t *record);
/* One of the settings of its snapshot that are numbers. */
double bn_still_setting(const json_t *record, const char *name);
double bn_still_pixels(const json_t *record);
/* On the disk: as measured once it is done, and until then a generous guess. */
double bn_still_bytes(const json_t *record);

/* "kitchen - Island - Oak - Evening": safe as a file's name on any system. The last three may be
 * NULL. */
bn_name bn_still_name_of(const char *scene, const char *view, const char *option,
                         const char *setup);

/* Names in the data folder, which the caller frees. A NULL file gives the still's folder. */
char *bn_still_file(const json_t *record, const char *file);
char *bn_still_jpeg_file(const json_t *record, const char *size);
#define BN_STILL_RECORD "still.json"
#define BN_STILL_LIGHT "light.exr"

/* Of its workspace in the direct process, and of its checkpoint. */
bn_name bn_still_workspace(const json_t *record);
bn_name bn_still_checkpoint(const json_t *record);
#define BN_STILL_CHECKPOINTS "still-"

/* What renders it, for bn_message_free. It is the same in every run of the gateway. */
Bn__RenderSpec *bn_still_spec(const json_t *record, bn_edited_scene *scene, bool with_checkpoint);
