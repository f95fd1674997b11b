/* finish.h: what an edit lays on a material in place of its own surface: a built-in finish, or
 * uploaded maps. An `edit` is a material's, and may be NULL. */
#pragma once

#include <stdbool.h>

#include "proto/spec.pb-c.h"
#include "services/gateway/edits/files.h"
#include "shared/base/vec.h"

#define BN_FINISH_WORDS "paint|oak|stone|tile|steel|fabric|glass"

typedef enum { BN_COLOR_MAP, BN_ROUGHNESS_MAP, BN_NORMAL_MAP, BN_FINISH_MAPS } bn_finish_map;

typedef struct {
    const char *name, *title;
    bn_vec3 color;
    float roughness, metallic, transmission; /* Factors on its maps. */
    float size_m;
    const char *maps[BN_FINISH_MAPS]; /* Textures' names, or NULL. */
} bn_finish;

const bn_finish *bn_finish_named(const char *name); /* NULL if there is none. */
bool bn_finish_has_texture(const char *name); /* Whether one of them uses a texture of that name. */
json_t *bn_finishes_describe(void);

/* The material before the edit's own factors: `original` as far as the edit leaves it. */
bn_finish bn_finish_of(const Bn__Material *original, const json_t *edit);
/* For bn_message_free. NULL if the material keeps its maps. */
Bn__FinishTextures *bn_finish_textures(const json_t *edit, bn_edits_files files);
/* Adds what the edit says of maps to a material's description. */
void bn_finish_describe(const Bn__Material *original, const json_t *edit, json_t *description);
void bn_finish_each_file(const json_t *edit,
                         void (*visit)(void *context, bn_edits_file_kind kind, const char *name),
                         void *context);

/* Takes out of `edit` what `change` does not set and would spoil, such as a colour that was chosen
 * for the last finish. */
void bn_finish_drop_overridden(json_t *edit, const json_t *change);
