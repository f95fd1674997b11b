#include "services/gateway/api/routes.h"

#include "services/gateway/api/handlers.h"

#define API "/api/v1/"
#define ANYONE BN_ACCESS_NONE
#define VIEW BN_ACCESS_VIEW
#define FULL BN_ACCESS_FULL
#define SERVER BN_SCOPE_SERVER
#define GLANCE BN_SCOPE_GLANCE
#define WAKE BN_SCOPE_WAKE
#define SCENE BN_SCOPE_SCENE
#define QUICK BN_QUEUE_QUICK
#define CHANGE BN_QUEUE_CHANGE
#define PICTURE BN_QUEUE_PICTURE
#define UPLOAD BN_QUEUE_FILE
#define VISITOR BN_QUEUE_VISITOR

/* clang-format off */
const bn_route bn_api_routes[] = {
    {"GET",    "/",                             ANYONE, SERVER, QUICK,   bn_get_page},
    {"GET",    "/start",                        ANYONE, SERVER, QUICK,   bn_get_start_page},
    {"GET",    "/login.html",                   ANYONE, SERVER, QUICK,   bn_get_web_file},
    {"GET",    "/login.css",                    ANYONE, SERVER, QUICK,   bn_get_web_file},
    {"GET",    "/login.js",                     ANYONE, SERVER, QUICK,   bn_get_web_file},
    {"GET",    "/icon.svg",                     ANYONE, SERVER, QUICK,   bn_get_web_file},
    {"GET",    "/blender.zip",                  ANYONE, SERVER, QUICK,   bn_get_web_file},
    {"GET",    "/healthz",                      ANYONE, SERVER, QUICK,   bn_get_health},
    {"GET",    "/readyz",                       ANYONE, SERVER, QUICK,   bn_get_readiness},
    {"POST",   API "login",                     ANYONE, SERVER, QUICK,   bn_post_login},
    {"POST",   API "logout",                    VIEW,   SERVER, CHANGE,  bn_post_logout},
    {"POST",   API "share",                     FULL,   SCENE,  QUICK,   bn_post_share},
    {"GET",    API "openapi.json",              VIEW,   SERVER, QUICK,   bn_get_openapi},

    {"GET",    API "workspaces",                FULL,   SERVER, QUICK,   bn_get_workspaces},
    {"PUT",    API "workspaces/{name}",         FULL,   SERVER, CHANGE,  bn_put_workspace},
    {"DELETE", API "workspaces/{name}",         FULL,   SERVER, CHANGE,  bn_delete_workspace},
    {"GET",    API "scene",                     FULL,   SCENE,  QUICK,   bn_get_scene},
    {"PUT",    API "scene",                     FULL,   GLANCE, CHANGE,  bn_put_scene},

    {"GET",    "/stream.mjpg",                  VIEW,   WAKE,   QUICK,   bn_get_stream},
    {"GET",    "/stream.rgbe",                  FULL,   WAKE,   QUICK,   bn_get_linear_stream},
    {"GET",    API "status",                    VIEW,   WAKE,   QUICK,   bn_get_status},
    {"GET",    API "image.png",                 VIEW,   SCENE,  PICTURE, bn_get_image},
    {"GET",    API "image.jpg",                 VIEW,   SCENE,  PICTURE, bn_get_image},
    {"GET",    API "image.exr",                 FULL,   SCENE,  PICTURE, bn_get_image},
    {"GET",    API "image.pfm",                 FULL,   SCENE,  PICTURE, bn_get_image},
    {"GET",    API "pick",                      FULL,   SCENE,  PICTURE, bn_get_pick},

    {"GET",    API "camera",                    FULL,   SCENE,  QUICK,   bn_get_camera},
    {"PUT",    API "camera",                    FULL,   SCENE,  QUICK,   bn_put_camera},
    {"GET",    API "settings",                  FULL,   WAKE,   QUICK,   bn_get_settings},
    {"PATCH",  API "settings",                  FULL,   SCENE,  CHANGE,  bn_patch_settings},
    {"GET",    API "workers",                   FULL,   WAKE,   QUICK,   bn_get_workers},
    {"PUT",    API "workers",                   FULL,   WAKE,   CHANGE,  bn_put_workers},

    {"GET",    API "scenes",                    FULL,   GLANCE, CHANGE,  bn_get_items},
    {"GET",    API "scenes/{name}",             FULL,   SERVER, CHANGE,  bn_get_item},
    {"PUT",    API "scenes/{name}",             FULL,   GLANCE, UPLOAD,  bn_put_item},
    {"DELETE", API "scenes/{name}",             FULL,   SERVER, CHANGE,  bn_delete_item},
    {"GET",    API "scenes/{name}/revisions",   FULL,   SERVER, QUICK,   bn_get_revisions},
    {"POST",   API "scenes/{name}/revisions/{id}/restore", FULL,   GLANCE, CHANGE,  bn_post_restore},
    {"GET",    API "scenes/{name}/thumbnail.jpg", FULL,   SERVER, CHANGE,  bn_get_thumbnail},
    {"PUT",    API "scenes/{name}/files/{file}", FULL,   GLANCE, UPLOAD,  bn_put_extra_file},
    {"PUT",    API "scenes/{name}/model",       FULL,   GLANCE, CHANGE,  bn_put_model},
    {"GET",    API "scenes/{name}/project",     FULL,   SERVER, CHANGE,  bn_get_project},
    {"PUT",    API "projects/{name}",           FULL,   GLANCE, UPLOAD,  bn_put_project},
    {"PATCH",  API "scenes/{name}/document",    FULL,   SERVER, CHANGE,  bn_patch_document},
    {"POST",   API "parts",                     FULL,   SERVER, CHANGE,  bn_post_parts},
    {"PUT",    API "parts/{hash}",              FULL,   SERVER, UPLOAD,  bn_put_part},

    {"GET",    API "environments",              FULL,   GLANCE, CHANGE,  bn_get_items},
    {"GET",    API "environments/{name}",       FULL,   SERVER, CHANGE,  bn_get_item},
    {"PUT",    API "environments/{name}",       FULL,   GLANCE, UPLOAD,  bn_put_item},
    {"DELETE", API "environments/{name}",       FULL,   SERVER, CHANGE,  bn_delete_item},
    {"GET",    API "environments/{name}/revisions", FULL,   SERVER, QUICK,   bn_get_revisions},
    {"POST",   API "environments/{name}/revisions/{id}/restore", FULL,   GLANCE, CHANGE,  bn_post_restore},

    {"GET",    API "profiles",                  FULL,   GLANCE, CHANGE,  bn_get_items},
    {"GET",    API "profiles/{name}",           FULL,   SERVER, CHANGE,  bn_get_item},
    {"PUT",    API "profiles/{name}",           FULL,   GLANCE, UPLOAD,  bn_put_item},
    {"DELETE", API "profiles/{name}",           FULL,   SERVER, CHANGE,  bn_delete_item},
    {"GET",    API "profiles/{name}/revisions", FULL,   SERVER, QUICK,   bn_get_revisions},
    {"POST",   API "profiles/{name}/revisions/{id}/restore", FULL,   GLANCE, CHANGE,  bn_post_restore},

    {"GET",    API "finishes",                  FULL,   SERVER, QUICK,   bn_get_finishes},
    {"GET",    API "finishes/{name}/swatch.jpg", FULL,  SERVER, UPLOAD,  bn_get_finish_swatch},
    {"GET",    API "textures",                  FULL,   GLANCE, CHANGE,  bn_get_items},
    {"GET",    API "textures/{name}",           FULL,   SERVER, CHANGE,  bn_get_item},
    {"PUT",    API "textures/{name}",           FULL,   GLANCE, UPLOAD,  bn_put_item},
    {"DELETE", API "textures/{name}",           FULL,   SERVER, CHANGE,  bn_delete_item},
    {"GET",    API "textures/{name}/swatch.jpg", FULL,  SERVER, UPLOAD,  bn_get_texture_swatch},
    {"GET",    API "textures/{name}/revisions", FULL,   SERVER, QUICK,   bn_get_revisions},
    {"POST",   API "textures/{name}/revisions/{id}/restore", FULL,   GLANCE, CHANGE,  bn_post_restore},

    {"POST",   API "uploads",                   FULL,   SERVER, CHANGE,  bn_post_upload},
    {"GET",    API "uploads/{id}",              FULL,   SERVER, CHANGE,  bn_get_upload},
    {"PUT",    API "uploads/{id}",              FULL,   SERVER, UPLOAD,  bn_put_chunk},
    {"DELETE", API "uploads/{id}",              FULL,   SERVER, CHANGE,  bn_delete_upload},

    {"GET",    API "edits",                     FULL,   SCENE,  QUICK,   bn_get_edits},
    {"PUT",    API "edits",                     FULL,   SCENE,  CHANGE,  bn_put_edits},
    {"PATCH",  API "edits",                     FULL,   SCENE,  CHANGE,  bn_patch_edits},
    {"DELETE", API "edits",                     FULL,   SCENE,  CHANGE,  bn_delete_edits},
    {"POST",   API "edits/undo",                FULL,   SCENE,  CHANGE,  bn_post_undo},
    {"POST",   API "edits/redo",                FULL,   SCENE,  CHANGE,  bn_post_redo},
    {"GET",    API "lighting",                  FULL,   SCENE,  CHANGE,  bn_get_lighting},
    {"GET",    API "options",                   FULL,   SCENE,  QUICK,   bn_get_options},
    {"GET",    API "options/{name}",            FULL,   SCENE,  QUICK,   bn_get_option},
    {"PUT",    API "options/{name}",            FULL,   SCENE,  CHANGE,  bn_put_option},
    {"DELETE", API "options/{name}",            FULL,   SCENE,  CHANGE,  bn_delete_option},
    {"GET",    API "setups",                    FULL,   SCENE,  CHANGE,  bn_get_setups},
    {"PUT",    API "setups/{name}",             FULL,   SCENE,  CHANGE,  bn_put_setup},
    {"DELETE", API "setups/{name}",             FULL,   SCENE,  CHANGE,  bn_delete_setup},
    {"POST",   API "setups/{name}/apply",       FULL,   SCENE,  CHANGE,  bn_post_apply_setup},
    {"GET",    API "views",                     FULL,   SCENE,  CHANGE,  bn_get_views},
    {"PUT",    API "views/{name}",              FULL,   SCENE,  CHANGE,  bn_put_view},
    {"DELETE", API "views/{name}",              FULL,   SCENE,  CHANGE,  bn_delete_view},
    {"POST",   API "views/{name}/apply",            FULL,   SCENE,  CHANGE,  bn_post_apply_view},
    {"GET",    API "views/{name}/thumbnail.jpg",    FULL,   SCENE,  PICTURE, bn_get_view_thumbnail},

    {"GET",    API "cities",                    FULL,   SERVER, CHANGE,  bn_get_cities},
    {"GET",    API "measurements",              FULL,   SERVER, QUICK,   bn_get_measurements},
    {"POST",   API "measurements",              FULL,   SCENE,  CHANGE,  bn_post_measurement},
    {"GET",    API "measurements/{id}",         FULL,   WAKE,   CHANGE,  bn_get_measurement},
    {"DELETE", API "measurements/{id}",         FULL,   SERVER, CHANGE,  bn_delete_measurement},
    {"GET",    API "measurements/{id}/report.json", FULL, GLANCE, CHANGE,  bn_get_report},
    {"GET",    API "measurements/{id}/report.csv",  FULL, GLANCE, CHANGE,  bn_get_report},
    {"GET",    API "measurements/{id}/report.html", FULL, WAKE,   PICTURE, bn_get_report},

    {"GET",    API "stills",                    FULL,   SERVER, QUICK,   bn_get_stills},
    {"POST",   API "stills",                    FULL,   SCENE,  CHANGE,  bn_post_still},
    {"GET",    API "stills/{id}",               FULL,   SERVER, QUICK,   bn_get_still},
    {"PATCH",  API "stills/{id}",                   FULL,   SERVER, PICTURE, bn_patch_still},
    {"DELETE", API "stills/{id}",                   FULL,   SERVER, CHANGE,  bn_delete_still},
    {"GET",    API "stills.zip",                    FULL,   SERVER, QUICK,   bn_get_stills_zip},
    {"GET",    API "stills/{id}/thumbnail.jpg",     FULL,   SERVER, QUICK,   bn_get_still_small},
    {"GET",    API "stills/{id}/preview.jpg",       FULL,   SERVER, QUICK,   bn_get_still_small},
    {"GET",    API "stills/{id}/image.png",     FULL,   SERVER, PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.jpg",     FULL,   SERVER, PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.exr",     FULL,   SERVER, PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.pfm",     FULL,   SERVER, PICTURE, bn_get_still_image},

    {"GET",    API "links",                         FULL,   SERVER, QUICK,   bn_get_links},
    {"POST",   API "links",                         FULL,   SCENE,  CHANGE,  bn_post_link},
    {"GET",    API "links/{id}",                    FULL,   SERVER, QUICK,   bn_get_link},
    {"PATCH",  API "links/{id}",                    FULL,   SCENE,  CHANGE,  bn_patch_link},
    {"DELETE", API "links/{id}",                    FULL,   SERVER, CHANGE,  bn_delete_link},
    {"GET",    API "links/{id}/pictures/{file}",    FULL,   SERVER, QUICK,   bn_get_link_picture},
    {"DELETE", API "links/{id}/comments/{comment}", FULL,   SERVER, CHANGE,  bn_delete_comment},

    {"GET",    "/c/{secret}",                       ANYONE, SERVER, QUICK,   bn_get_client_page},
    {"GET",    "/c/{secret}/",                      ANYONE, SERVER, QUICK,   bn_get_client_page},
    {"GET",    "/c/{secret}/pictures/{file}",       ANYONE, SERVER, QUICK,   bn_get_client_picture},
    {"GET",    "/c/{secret}/api/v1/link",           ANYONE, SERVER, QUICK,   bn_get_client_link},
    {"POST",   "/c/{secret}/api/v1/comments",       ANYONE, SERVER, VISITOR, bn_post_comment},
    {"PUT",    "/c/{secret}/api/v1/walk",           ANYONE, SERVER, VISITOR, bn_put_walk},
    {"DELETE", "/c/{secret}/api/v1/walk",           ANYONE, SERVER, VISITOR, bn_delete_walk},
    {"GET",    "/c/{secret}/stream.mjpg",           ANYONE, SERVER, VISITOR, bn_get_walk_stream},
    {"GET",    "/c/{secret}/api/v1/camera",         ANYONE, SERVER, VISITOR, bn_walk_camera},
    {"PUT",    "/c/{secret}/api/v1/camera",         ANYONE, SERVER, VISITOR, bn_walk_camera},
    {"POST",   "/c/{secret}/api/v1/step",           ANYONE, SERVER, VISITOR, bn_post_walk_step},
    {"GET",    "/c/{secret}/api/v1/status",         ANYONE, SERVER, VISITOR, bn_get_walk_status},
    {"GET",    "/c/{secret}/api/v1/image.png",      ANYONE, SERVER, VISITOR, bn_get_walk_image},
    {"GET",    "/c/{secret}/api/v1/image.jpg",      ANYONE, SERVER, VISITOR, bn_get_walk_image},
    {"GET",    "/c/{secret}/icon.svg",              ANYONE, SERVER, QUICK,   bn_get_client_file},
    {"GET",    "/c/{secret}/{folder}/{file}",       ANYONE, SERVER, QUICK,   bn_get_client_file},

    {"GET",    "*",                             VIEW,   SERVER, QUICK,   bn_get_web_file},
    {0},
};
/* clang-format on */

const bn_route bn_metrics_routes[] = {
    {"GET", "/metrics", ANYONE, GLANCE, QUICK, bn_get_metrics},
    {0},
};
