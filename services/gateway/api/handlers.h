/* handlers.h: the functions of the route table, by file, and what those files share. */
#pragma once

#include "services/gateway/app/gateway.h"
#include "services/gateway/workspace/progress.h"

/* page.c */
bn_handler bn_get_page, bn_get_web_file, bn_get_openapi, bn_post_login, bn_post_logout,
    bn_post_share;
/* status.c, metrics.c */
bn_handler bn_get_health, bn_get_readiness, bn_get_status, bn_get_metrics;
/* controls.c */
bn_handler bn_get_camera, bn_put_camera, bn_get_settings, bn_patch_settings, bn_get_workers,
    bn_put_workers;
/* pictures.c */
bn_handler bn_get_stream, bn_get_image, bn_get_pick;
/* stills.c */
bn_handler bn_post_still, bn_get_stills, bn_get_still, bn_get_still_image, bn_delete_still;
/* library.c */
bn_handler bn_get_scene, bn_put_scene, bn_get_items, bn_put_item, bn_get_item, bn_delete_item;
/* pieces.c */
bn_handler bn_post_upload, bn_put_chunk, bn_get_upload, bn_delete_upload;
/* editing.c */
bn_handler bn_get_edits, bn_put_edits, bn_patch_edits, bn_delete_edits, bn_post_undo, bn_post_redo,
    bn_get_lighting, bn_post_apply_setup;
/* named.c */
bn_handler bn_get_views, bn_put_view, bn_delete_view, bn_get_setups, bn_put_setup, bn_delete_setup;

/* Refuses a request that needs a JSON body and has none. */
static inline bool bn_api_has_body(const bn_request *request, bn_error *err) {
    return request->body || bn_fail(err, "the request needs a JSON object as body");
}

/* Refuses a request that needs the scene while it is being imported, or cannot be. */
static inline bool bn_api_has_model(const bn_project *project, bn_error *err) {
    if (project->model) return true;
    if (*project->problem.text) return bn_refuse(err, BN_ERR_CONFLICT, "%s", project->problem.text);
    return bn_refuse(err, BN_ERR_UNAVAILABLE, "the scene is being imported: try again shortly");
}

/* Refuses settings that ask for Open Image Denoise where it is absent. May block. */
bool bn_api_check_gather(bn_gateway *gateway, const json_t *settings, bn_error *err);
/* The direct process and the workers. `status` may be NULL. */
json_t *bn_api_processes(const Bn__Status *status, bool with_names);
/* The picture of a workspace that shows `shown_pass`, in the format that the path ends in. */
bn_reply bn_api_image(bn_gateway *gateway, const bn_request *request, const char *workspace,
                      Bn__Pass shown_pass);
