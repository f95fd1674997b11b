#include "services/gateway/project/design.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/base/name.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/follow.h"
#include "services/gateway/store/originals.h"
#include "shared/base/memory.h"

static const char *const COMMON_TO_OPTIONS[] = {"file", "unit", "up"};

bn_design bn_design_empty(void) {
    return (bn_design){json_pack("{s{}}", BN_MAIN_OPTION), json_object(), json_object(),
                       json_object(), .frame = BN_IDENTITY};
}

bn_design bn_design_copy(const bn_design *design) {
    return (bn_design){json_incref(design->options),   json_incref(design->histories),
                       json_incref(design->views),     json_incref(design->setups),
                       json_incref(design->placement), design->frame};
}

void bn_design_clear(bn_design *design) {
    json_decref(design->options);
    json_decref(design->histories);
    json_decref(design->views);
    json_decref(design->setups);
    json_decref(design->placement);
    *design = (bn_design){0};
}

bool bn_design_check(const json_t *document, bn_error *err) {
    static const bn_field fields[] = {{"options", BN_FIELD_OBJECT, .required = true},
                                      {"views", BN_FIELD_OBJECT, .required = true},
                                      {"setups", BN_FIELD_OBJECT, .required = true},
                                      {"histories", BN_FIELD_OBJECT},
                                      {"placement", BN_FIELD_OBJECT},
                                      {"frame", BN_FIELD_VECTOR, .length = 12},
                                      {0}};
    if (!bn_fields_check(fields, document, err)) return false;
    const char *name = NULL;
    json_t *options = json_object_get(document, "options"), *entry = NULL;
    json_object_foreach (options, name, entry)
        if (!bn_name_check(name, err) || !bn_edits_check(entry, err)) return false;
    json_object_foreach (json_object_get(document, "setups"), name, entry)
        if (!bn_edits_check(json_object_get(entry, "light"), err)) return false;
    json_object_foreach (json_object_get(document, "views"), name, entry)
        if (!json_is_object(json_object_get(entry, "camera")))
            return bn_fail(err, "the view '%s' has no camera", name);
    return bn_design_find(options, "option", BN_MAIN_OPTION, err);
}

bn_design bn_design_read(const json_t *document) {
    json_t *histories = json_object_get(document, "histories");
    return (bn_design){json_incref(json_object_get(document, "options")),
                       histories ? json_incref(histories) : json_object(),
                       json_incref(json_object_get(document, "views")),
                       json_incref(json_object_get(document, "setups")),
                       json_incref(json_object_get(document, "placement")),
                       bn_transform_read(json_object_get(document, "frame"))};
}

json_t *bn_design_json(const bn_design *design) {
    return json_pack("{sO sO sO sO* so sO}", "options", design->options, "views", design->views,
                     "setups", design->setups, "placement", design->placement, "frame",
                     bn_transform_json(design->frame), "histories", design->histories);
}

json_t *bn_design_find(const json_t *named, const char *noun, const char *name, bn_error *err) {
    json_t *entry = json_object_get(named, name);
    if (!entry) bn_error_raise(err, BN_ERR_MISSING, "this scene has no %s called '%s'", noun, name);
    return entry;
}

bool bn_design_has_room(const json_t *named, const char *noun, const char *name, bn_error *err) {
    if (!json_object_get(named, name) && json_object_size(named) >= BN_MAX_NAMED)
        return bn_refuse(err, BN_ERR_CONFLICT, "the limit of %d %ss a scene is reached: delete one",
                         BN_MAX_NAMED, noun);
    return bn_name_check(name, err);
}

void bn_design_move(bn_design *design, bn_transform move) {
    if (bn_transform_is_identity(move)) return;
    design->frame = bn_transform_then(design->frame, move);
    bn_json_replace(&design->options, json_copy(design->options));
    bn_json_replace(&design->views, json_deep_copy(design->views));
    bn_json_replace(&design->setups, json_deep_copy(design->setups));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (design->options, name, entry)
        json_object_set_new(design->options, name, bn_follow_edits(entry, NULL, move));
    json_object_foreach (design->views, name, entry)
        json_object_set_new(entry, "camera",
                            bn_follow_camera(json_object_get(entry, "camera"), move));
    json_object_foreach (design->setups, name, entry)
        json_object_set_new(entry, "light",
                            bn_follow_edits(json_object_get(entry, "light"), NULL, move));
}

bool bn_design_same_model(const json_t *edits, const json_t *others) {
    const json_t *a = json_object_get(edits, "model"), *b = json_object_get(others, "model");
    bool same = true;
    for (size_t i = 0; i < BN_COUNT(COMMON_TO_OPTIONS); i++)
        same &= bn_json_same(json_object_get(a, COMMON_TO_OPTIONS[i]),
                             json_object_get(b, COMMON_TO_OPTIONS[i]));
    return same;
}

json_t *bn_design_with_model_of(const json_t *edits, const json_t *others) {
    if (bn_design_same_model(edits, others)) return json_incref((json_t *)edits);
    json_auto_t *model = json_incref(json_object_get(edits, "model"));
    for (size_t i = 0; i < BN_COUNT(COMMON_TO_OPTIONS); i++) {
        json_t *value = json_object_get(json_object_get(others, "model"), COMMON_TO_OPTIONS[i]);
        bn_json_put(&model, COMMON_TO_OPTIONS[i], json_incref(value));
    }
    return bn_json_with(edits, "model", json_object_size(model) ? model : NULL);
}

void bn_design_share_model(bn_design *design, const json_t *edits) {
    json_t *options = json_object(), *own = NULL;
    const char *name = NULL;
    json_object_foreach (design->options, name, own)
        json_object_set_new(options, name, bn_design_with_model_of(own, edits));
    bn_json_replace(&design->options, options);
}

bn_tag bn_design_tag(const char *scene_id, const char *what, const json_t *value) {
    json_auto_t *whole = json_pack("[ssO]", scene_id, what, value);
    bn_bytes text = bn_json_print(whole);
    bn_hash_text hash = bn_hash_text_of(text.data, text.size);
    free(text.data);
    bn_tag tag;
    snprintf(tag.text, sizeof tag.text, "\"%.32s\"", hash.text);
    return tag;
}

bn_tag bn_design_edits_tag(const char *scene_id, const char *option, const json_t *edits) {
    g_autofree char *what = bn_format("options/%s", option);
    return bn_design_tag(scene_id, what, edits);
}

/* A proxy that compresses marks tags as weak, so W/ is overlooked. */
bool bn_design_check_tag(bn_tag tag, const char *if_match, bn_error *err) {
    return !if_match || strcmp(if_match, "*") == 0 || strstr(if_match, tag.text) ||
           bn_refuse(err, BN_ERR_STALE,
                     "somebody else has changed this, or opened another scene, since you read it: "
                     "nothing was changed, so look again and retry");
}
