/* handlers.h: the functions of the route table, by file, and what those files share. */
#pragma once

#include "services/gateway/api/router.h"
#include "services/gateway/workspace/progress.h"

/* page.c */
bn_handler bn_get_page, bn_get_start_page, bn_get_web_file, bn_get_openapi, bn_post_login,
    bn_post_logout, bn_post_share;
/* status.c, metrics.c */
bn_handler bn_get_health, bn_get_readiness, bn_get_status, bn_get_metrics;
/* workspaces.c */
bn_handler bn_get_workspaces, bn_put_workspace, bn_delete_workspace, bn_get_scene, bn_put_scene;
/* controls.c */
bn_handler bn_get_camera, bn_put_camera, bn_get_settings, bn_patch_settings, bn_get_workers,
    bn_put_workers;
/* pictures.c */
bn_handler bn_get_stream, bn_get_linear_stream, bn_get_image, bn_get_pick;
/* stills.c */
bn_handler bn_post_still, bn_get_stills, bn_get_still, bn_patch_still, bn_delete_still,
    bn_get_still_image, bn_get_still_small, bn_get_stills_zip;
/* links.c */
bn_handler bn_get_links, bn_post_link, bn_get_link, bn_patch_link, bn_delete_link,
    bn_get_link_picture, bn_delete_comment;
/* client.c */
bn_handler bn_get_client_page, bn_get_client_file, bn_get_client_link, bn_get_client_picture,
    bn_post_comment;
/* walk.c */
bn_handler bn_put_walk, bn_delete_walk, bn_get_walk_stream, bn_walk_camera, bn_post_walk_step,
    bn_get_walk_status, bn_get_walk_image;
/* measurements.c */
bn_handler bn_get_cities, bn_post_measurement, bn_get_measurements, bn_get_measurement,
    bn_delete_measurement, bn_get_report;
/* library.c */
bn_handler bn_get_items, bn_get_item, bn_delete_item, bn_get_revisions, bn_get_thumbnail;
/* uploads.c */
bn_handler bn_put_item, bn_put_project, bn_get_project, bn_put_model, bn_put_extra_file,
    bn_post_restore, bn_post_upload, bn_put_chunk, bn_get_upload, bn_delete_upload;
/* scene_documents.c */
bn_handler bn_post_parts, bn_put_part, bn_patch_document;
/* finishes.c */
bn_handler bn_get_finishes, bn_get_finish_swatch, bn_get_texture_swatch;
/* editing.c */
bn_handler bn_get_edits, bn_put_edits, bn_patch_edits, bn_delete_edits, bn_post_undo, bn_post_redo,
    bn_get_lighting;
/* options.c */
bn_handler bn_get_options, bn_get_option, bn_put_option, bn_delete_option;
/* setups.c */
bn_handler bn_get_setups, bn_put_setup, bn_delete_setup, bn_post_apply_setup;
/* views.c */
bn_handler bn_get_views, bn_put_view, bn_delete_view, bn_post_apply_view, bn_get_view_thumbnail;

/* common.c */

/* Refuses a request that needs a JSON body and has none. `what` is for the message. */
bool bn_api_has_body(const bn_request *request, const char *what, bn_error *err);
/* Reads a workspace that shows what the request means, and has its scene. A change that is then
 * made to now->project lands on that scene, whatever the workspace shows by then. Clear *now even
 * after a failure. */
bool bn_api_read(bn_workspace *workspace, const bn_request *request, bn_workspace_state *now,
                 bn_error *err);
/* The workspace's scene after a change to the project of `before`, or else that project's. */
bn_edited_scene *bn_api_scene_after(bn_workspace *workspace, const bn_workspace_state *before,
                                    uint64_t *epoch, bn_error *err);
/* Takes over `json`. */
bn_reply bn_api_reply_tagged(json_t *json, bn_tag tag);
/* Lets the browser keep it: its URL changes when it does. */
bn_reply bn_api_reply_unchanging(bn_reply reply);
/* The answer to a change of the edits, which has been made. Takes over `more`, which is optional.
 */
bn_reply bn_api_reply_edits(bn_workspace *workspace, const bn_workspace_state *before,
                            json_t *more);
/* What the importer said of a file, as the API shows it. `scene` is optional. */
json_t *bn_api_describe_import(const char *name, const char *id, const char *revision,
                               const bn_compiled *compiled, const bn_edited_scene *scene);
/* The kind of item that the path starts with. */
bn_item_kind bn_api_item_kind(const bn_request *request);
/* The item that the path names. */
bool bn_api_find_item(const bn_request *request, bn_item *out, bn_error *err);
/* Refuses settings that ask for Open Image Denoise where it is absent. May block. */
bool bn_api_check_gather(bn_renderer *renderer, const bn_settings *settings, bn_error *err);

/* status.c: the direct process and the workers. `status` may be NULL. */
json_t *bn_api_processes(const Bn__Status *status, bool with_names);
/* setups.c */
bool bn_api_apply_setup(bn_project *project, const char *option, const char *setup, bn_error *err);

/* pictures.c */

/* The pass, the layers and the format, which the path ends in, of a picture that shows
 * `shown_pass`. */
bool bn_api_read_image_request(const bn_request *request, Bn__Pass shown_pass,
                               Bn__ImageRequest *out, bn_error *err);
const char *bn_api_image_type(Bn__ImageRequest__Format format);
bool bn_api_live_image(bn_workspace *workspace, Bn__ImageRequest *wanted, bn_bytes *out,
                       bn_error *err);

/* stills.c: as bn_order_plan, with the gather that suits the direct process. */
GPtrArray *bn_api_plan_stills(const bn_request *request, const bn_workspace_state *now,
                              const json_t *order, bn_error *err);
/* links.c: the link's file that the second parameter names, as ID.SIZE.jpg. */
bn_reply bn_api_link_picture(const bn_request *request, const json_t *link);

/* client.c */

/* The living link whose secret is the first parameter. */
json_t *bn_api_open_link(const bn_request *request, bn_error *err);
/* From the request's cookie, or else a new one. */
bn_id bn_api_visitor_id(const bn_request *request);
/* Gives the id as a cookie to a visitor who has none. */
bn_reply bn_api_reply_to_visitor(bn_reply reply, const bn_request *request, bn_id id);
