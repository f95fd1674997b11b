/* link.h: one client's link, as a JSON value that never changes; each call returns a changed copy.
 *
 *   {id, secret, title, scene, scene_id, created_s, expires_s, walk, views, options, setups,
 *    pictures: [{id, view, option, setup, state, snapshot, awaits}], comments: [...]}
 *
 * A picture is known by its view, option and set-up. Its `id` names its files, and changes with
 * them. `awaits` is the still that will become the picture, or replace it. */
#pragma once

#include "services/gateway/base/json.h"

enum { BN_MAX_COMMENTS = 500, BN_COMMENT_CHARACTERS = 1000, BN_AUTHOR_CHARACTERS = 60 };

/* A bn_document_check. */
bool bn_link_check(const json_t *link, bn_error *err);
/* With a new id and secret, and nothing else. */
json_t *bn_link_create(double now_s);
bool bn_link_has_expired(const json_t *link, double now_s);

/* These borrow from the link, and give NULL if it has no such picture. */
json_t *bn_link_picture(const json_t *link, const char *id);
/* The first that is ready, or else the first. */
json_t *bn_link_first_picture(const json_t *link);
bool bn_link_picture_is_ready(const json_t *picture);

/* Gives the link a picture for each of these stills' records, and no others. One that it has
 * already stays on show until its still is taken. */
json_t *bn_link_await(const json_t *link, const json_t *stills);
/* The picture, made from the still that it awaited; `still` is NULL if that failed or is gone. */
json_t *bn_link_picture_take(const json_t *picture, const json_t *still);

/* `comment` is a visitor's {picture, x, y, text, author}. */
json_t *bn_link_add_comment(const json_t *link, const json_t *comment, double now_s, bn_error *err);
json_t *bn_link_remove_comment(const json_t *link, const char *id, bn_error *err);

/* What a visitor may know of it, and what its designer sees. */
json_t *bn_link_for_visitor(const json_t *link);
json_t *bn_link_for_designer(const json_t *link, double now_s);
