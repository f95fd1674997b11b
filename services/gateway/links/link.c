#include "services/gateway/links/link.h"

#include <glib.h>
#include <sodium.h>
#include <string.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/base/name.h"
#include "services/gateway/stills/snapshot.h"

enum { SECRET_BYTES = 20 };

static const char *const NAMES[] = {"view", "option", "setup", NULL};

static json_t *pictures_of(const json_t *link) { return json_object_get(link, "pictures"); }
static json_t *comments_of(const json_t *link) { return json_object_get(link, "comments"); }

static bool has_text(const json_t *object, const char *key, const char *text) {
    return text && g_strcmp0(bn_json_string_at(object, key), text) == 0;
}

static json_t *copy_of(const json_t *object, const char *const *keys) {
    json_t *copy = json_object();
    for (; *keys; keys++)
        json_object_set(copy, *keys, json_object_get(object, *keys) ?: json_null());
    return copy;
}

bool bn_link_check(const json_t *link, bn_error *err) {
    const char *text = NULL;
    double time_s = 0;
    if (json_unpack((json_t *)link, "{ss ss ss sF s[] s[]}", "id", &text, "secret", &text, "title",
                    &text, "expires_s", &time_s, "pictures", "comments") != 0)
        return bn_fail(err, "it is no link");
    for (size_t i = 0; i < json_array_size(pictures_of(link)); i++) {
        const json_t *picture = json_array_get(pictures_of(link), i);
        if (!bn_json_string_at(picture, "id")) return bn_fail(err, "a picture has no id");
        if (!bn_snapshot_check(json_object_get(picture, "snapshot"), err)) return false;
    }
    return true;
}

json_t *bn_link_create(double now_s) {
    uint8_t random[SECRET_BYTES];
    char secret[2 * SECRET_BYTES + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(secret, sizeof secret, random, sizeof random);
    return json_pack("{ss ss sf s[] s[]}", "id", bn_id_random().text, "secret", secret, "created_s",
                     now_s, "pictures", "comments");
}

bool bn_link_has_expired(const json_t *link, double now_s) {
    return now_s >= bn_json_number_at(link, "expires_s");
}

json_t *bn_link_picture(const json_t *link, const char *id) {
    size_t index = 0;
    json_t *picture = NULL;
    json_array_foreach (pictures_of(link), index, picture)
        if (has_text(picture, "id", id)) return picture;
    return NULL;
}

bool bn_link_picture_is_ready(const json_t *picture) { return has_text(picture, "state", "ready"); }

json_t *bn_link_first_picture(const json_t *link) {
    size_t index = 0;
    json_t *picture = NULL;
    json_array_foreach (pictures_of(link), index, picture)
        if (bn_link_picture_is_ready(picture)) return picture;
    return json_array_get(pictures_of(link), 0);
}

/* The picture with the same view, option and set-up as a still or a comment. */
static json_t *picture_named_like(const json_t *link, const json_t *other) {
    size_t index = 0;
    json_t *picture = NULL;
    json_array_foreach (pictures_of(link), index, picture) {
        const char *const *key = NAMES;
        while (*key && bn_json_same(json_object_get(picture, *key), json_object_get(other, *key)))
            key++;
        if (!*key) return picture;
    }
    return NULL;
}

static json_t *picture_of(const json_t *named, const json_t *still, const char *state) {
    json_t *picture = copy_of(named, NAMES);
    json_object_update_new(picture, json_pack("{ss ss so}", "id", bn_id_random().text, "state",
                                              state, "snapshot", bn_snapshot_of_still(still)));
    return picture;
}

json_t *bn_link_await(const json_t *link, const json_t *stills) {
    json_auto_t *pictures = json_array();
    size_t index = 0;
    json_t *still = NULL;
    json_array_foreach (stills, index, still) {
        json_t *old = picture_named_like(link, still);
        json_t *picture =
            bn_link_picture_is_ready(old) ? json_copy(old) : picture_of(still, still, "rendering");
        json_object_set(picture, "awaits", json_object_get(still, "id"));
        json_array_append_new(pictures, picture);
    }
    return bn_json_with(link, "pictures", pictures);
}

json_t *bn_link_picture_take(const json_t *picture, const json_t *still) {
    if (still) return picture_of(picture, still, "ready");
    json_t *left = bn_json_with(picture, "awaits", NULL);
    if (!bn_link_picture_is_ready(picture))
        json_object_set_new(left, "state", json_string("failed"));
    return left;
}

static bool check_words(const json_t *comment, bn_error *err) {
    g_autofree char *text = g_strstrip(g_strdup(bn_json_string_at(comment, "text")));
    if (!*text) return bn_fail(err, "Please write something first.");
    if (g_utf8_strlen(bn_json_string_at(comment, "text"), -1) > BN_COMMENT_CHARACTERS)
        return bn_fail(err, "A comment can have up to %d characters.", BN_COMMENT_CHARACTERS);
    if (g_utf8_strlen(bn_json_string_at(comment, "author") ?: "", -1) > BN_AUTHOR_CHARACTERS)
        return bn_fail(err, "A name can have up to %d characters.", BN_AUTHOR_CHARACTERS);
    return true;
}

static bool has_room(const json_t *link, const json_t *picture, bn_error *err) {
    if (!picture)
        return bn_refuse(err, BN_ERR_MISSING,
                         "This picture has been replaced. Please reload the page.");
    return json_array_size(comments_of(link)) < BN_MAX_COMMENTS ||
           bn_refuse(err, BN_ERR_TOO_MANY, "This link has no room for more comments.");
}

json_t *bn_link_add_comment(const json_t *link, const json_t *comment, double now_s,
                            bn_error *err) {
    static const bn_field fields[] = {{"picture", BN_FIELD_TEXT, .required = true},
                                      {"x", BN_FIELD_NUMBER, 0, 1, .required = true},
                                      {"y", BN_FIELD_NUMBER, 0, 1, .required = true},
                                      {"text", BN_FIELD_TEXT, .required = true},
                                      {"author", BN_FIELD_TEXT},
                                      {0}};
    json_auto_t *start = json_pack("{ss}", "author", "");
    json_auto_t *added = bn_fields_apply(fields, start, comment, err);
    const json_t *picture = bn_link_picture(link, bn_json_string_at(added, "picture"));
    if (!added || !check_words(added, err) || !has_room(link, picture, err)) return NULL;
    json_object_del(added, "picture");
    json_object_update_new(added, copy_of(picture, NAMES));
    json_object_update_new(
        added, json_pack("{ss so}", "id", bn_id_random().text, "time", bn_json_time(now_s)));
    json_auto_t *comments = json_copy(comments_of(link));
    json_array_append(comments, added);
    return bn_json_with(link, "comments", comments);
}

json_t *bn_link_remove_comment(const json_t *link, const char *id, bn_error *err) {
    json_auto_t *comments = json_copy(comments_of(link));
    for (size_t i = 0; i < json_array_size(comments); i++) {
        if (!has_text(json_array_get(comments, i), "id", id)) continue;
        json_array_remove(comments, i);
        return bn_json_with(link, "comments", comments);
    }
    bn_error_raise(err, BN_ERR_MISSING, "the link has no such comment");
    return NULL;
}

static json_t *describe_picture(const json_t *picture, bool for_designer) {
    json_t *described =
        copy_of(picture, (const char *[]){"id", "view", "option", "setup", "state", NULL});
    json_object_update_new(described, bn_snapshot_shape(json_object_get(picture, "snapshot")));
    if (for_designer && json_object_get(picture, "awaits"))
        json_object_set_new(described, "state", json_string("rendering"));
    return described;
}

static json_t *describe(const json_t *link, bool for_designer) {
    json_t *pictures = json_array(), *comments = json_array(), *each = NULL;
    size_t index = 0;
    json_array_foreach (pictures_of(link), index, each)
        json_array_append_new(pictures, describe_picture(each, for_designer));
    json_array_foreach (comments_of(link), index, each) {
        json_t *id = json_object_get(picture_named_like(link, each), "id");
        if (id || for_designer)
            json_array_append_new(comments, bn_json_with(each, "picture", id ?: json_null()));
    }
    return json_pack("{sO sb so so}", "title", json_object_get(link, "title"), "walk",
                     json_is_true(json_object_get(link, "walk")), "pictures", pictures, "comments",
                     comments);
}

json_t *bn_link_for_visitor(const json_t *link) { return describe(link, false); }

json_t *bn_link_for_designer(const json_t *link, double now_s) {
    json_t *described = copy_of(
        link, (const char *[]){"id", "scene", "scene_id", "views", "options", "setups", NULL});
    json_object_update_new(
        described, json_pack("{ss++ so so sb}", "path", "c/", bn_json_string_at(link, "secret"),
                             "/", "created", bn_json_time(bn_json_number_at(link, "created_s")),
                             "expires", bn_json_time(bn_json_number_at(link, "expires_s")),
                             "expired", bn_link_has_expired(link, now_s)));
    json_object_update_new(described, describe(link, true));
    return described;
}
