/* design.h: what designers made of one scene, as it is stored.
 * Ownership: a design holds a reference to each member. Those values never change; bn_json_put
 * replaces one with a changed copy. */
#pragma once

#include <glib.h>

#include "services/gateway/base/json.h"
#include "services/gateway/base/transform.h"

#define BN_DESIGN_FILE "design.json"
#define BN_MAIN_OPTION "main" /* Every scene has it. */

enum { BN_MAX_NAMED = 500 }; /* Of options, of views and of set-ups. */

typedef struct {
    json_t *options;   /* By name: edits. */
    json_t *histories; /* By option. */
    json_t *views;     /* By name: {"camera": ...}. */
    json_t *setups;    /* By name: {"light": the edits that concern light}. */
    json_t *placement; /* Of the model that its positions refer to; NULL until there was one. */
    /* All the moves of the model so far. Whatever keeps a position outside the design keeps this
     * with it, and can then catch up at any time. */
    bn_transform frame;
} bn_design;

bn_design bn_design_empty(void);
bn_design bn_design_copy(const bn_design *design);
void bn_design_clear(bn_design *design); /* Accepts a zeroed one. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_design, bn_design_clear)

/* A bn_document_check. */
bool bn_design_check(const json_t *document, bn_error *err);
/* `document` has passed the check. */
bn_design bn_design_read(const json_t *document);
json_t *bn_design_json(const bn_design *design);

/* The entry of that name in the options, views or set-ups, borrowed. `noun` is for the error. */
json_t *bn_design_find(const json_t *named, const char *noun, const char *name, bn_error *err);
/* Whether an entry of that name may be stored there. */
bool bn_design_has_room(const json_t *named, const char *noun, const char *name, bn_error *err);

/* Has all its positions follow the model. */
void bn_design_move(bn_design *design, bn_transform move);

/* Views and set-ups serve every option, so all options agree on which model of the file it is, and
 * on its unit and axis. */
bool bn_design_same_model(const json_t *edits, const json_t *others);
/* A copy of `edits` that agrees with `others`. */
json_t *bn_design_with_model_of(const json_t *edits, const json_t *others);
/* Makes every option agree with `edits`. */
void bn_design_share_model(bn_design *design, const json_t *edits);

/* An HTTP entity tag, in quotes, for `value` as the part `what` of that scene. */
typedef struct {
    char text[40];
} bn_tag;
bn_tag bn_design_tag(const char *scene_id, const char *what, const json_t *value);
bn_tag bn_design_edits_tag(const char *scene_id, const char *option, const json_t *edits);
/* Fails with BN_ERR_STALE unless `if_match`, an If-Match header, is NULL or names the tag. */
bool bn_design_check_tag(bn_tag tag, const char *if_match, bn_error *err);
