#include "services/gateway/api/routes.h"

#include "services/gateway/api/handlers.h"

#define API "/api/v1/"
#define ANYONE BN_ACCESS_NONE
#define VIEW BN_ACCESS_VIEW
#define FULL BN_ACCESS_FULL
#define QUICK BN_QUEUE_QUICK
#define CHANGE BN_QUEUE_CHANGE
#define PICTURE BN_QUEUE_PICTURE
#define UPLOAD BN_QUEUE_FILE

/* clang-format off */
const bn_route bn_api_routes[] = {
    {"GET",    "/",                        ANYONE, QUICK,   bn_get_page},
    {"GET",    "/login.html",              ANYONE, QUICK,   bn_get_web_file},
    {"GET",    "/login.css",               ANYONE, QUICK,   bn_get_web_file},
    {"GET",    "/login.js",                ANYONE, QUICK,   bn_get_web_file},
    {"GET",    "/icon.svg",                ANYONE, QUICK,   bn_get_web_file},
    {"GET",    "/healthz",                 ANYONE, QUICK,   bn_get_health},
    {"GET",    "/readyz",                  ANYONE, QUICK,   bn_get_readiness},
    {"POST",   API "login",                ANYONE, QUICK,   bn_post_login},
    {"POST",   API "logout",               VIEW,   QUICK,   bn_post_logout},
    {"POST",   API "share",                FULL,   QUICK,   bn_post_share},
    {"GET",    API "openapi.json",         VIEW,   QUICK,   bn_get_openapi},

    {"GET",    "/stream.mjpg",             VIEW,   QUICK,   bn_get_stream},
    {"GET",    API "status",               VIEW,   QUICK,   bn_get_status},
    {"GET",    API "image.png",            VIEW,   PICTURE, bn_get_image},
    {"GET",    API "image.jpg",            VIEW,   PICTURE, bn_get_image},
    {"GET",    API "image.exr",            FULL,   PICTURE, bn_get_image},
    {"GET",    API "image.pfm",            FULL,   PICTURE, bn_get_image},
    {"GET",    API "pick",                 FULL,   PICTURE, bn_get_pick},

    {"GET",    API "camera",               FULL,   QUICK,   bn_get_camera},
    {"PUT",    API "camera",               FULL,   QUICK,   bn_put_camera},
    {"GET",    API "settings",             FULL,   QUICK,   bn_get_settings},
    {"PATCH",  API "settings",             FULL,   CHANGE,  bn_patch_settings},
    {"GET",    API "workers",              FULL,   QUICK,   bn_get_workers},
    {"PUT",    API "workers",              FULL,   CHANGE,  bn_put_workers},

    {"GET",    API "scene",                FULL,   QUICK,   bn_get_scene},
    {"PUT",    API "scene",                FULL,   CHANGE,  bn_put_scene},
    {"GET",    API "scenes",               FULL,   CHANGE,  bn_get_items},
    {"GET",    API "scenes/{name}",        FULL,   CHANGE,  bn_get_item},
    {"PUT",    API "scenes/{name}",        FULL,   UPLOAD,  bn_put_item},
    {"DELETE", API "scenes/{name}",        FULL,   CHANGE,  bn_delete_item},
    {"GET",    API "environments",         FULL,   CHANGE,  bn_get_items},
    {"GET",    API "environments/{name}",  FULL,   CHANGE,  bn_get_item},
    {"PUT",    API "environments/{name}",  FULL,   UPLOAD,  bn_put_item},
    {"DELETE", API "environments/{name}",  FULL,   CHANGE,  bn_delete_item},
    {"POST",   API "uploads",              FULL,   CHANGE,  bn_post_upload},
    {"GET",    API "uploads/{id}",         FULL,   CHANGE,  bn_get_upload},
    {"PUT",    API "uploads/{id}",         FULL,   UPLOAD,  bn_put_chunk},
    {"DELETE", API "uploads/{id}",         FULL,   CHANGE,  bn_delete_upload},

    {"GET",    API "edits",                FULL,   QUICK,   bn_get_edits},
    {"PUT",    API "edits",                FULL,   CHANGE,  bn_put_edits},
    {"PATCH",  API "edits",                FULL,   CHANGE,  bn_patch_edits},
    {"DELETE", API "edits",                FULL,   CHANGE,  bn_delete_edits},
    {"POST",   API "edits/undo",           FULL,   CHANGE,  bn_post_undo},
    {"POST",   API "edits/redo",           FULL,   CHANGE,  bn_post_redo},
    {"GET",    API "lighting",             FULL,   CHANGE,  bn_get_lighting},
    {"GET",    API "setups",               FULL,   QUICK,   bn_get_setups},
    {"PUT",    API "setups/{name}",        FULL,   CHANGE,  bn_put_setup},
    {"DELETE", API "setups/{name}",        FULL,   CHANGE,  bn_delete_setup},
    {"POST",   API "setups/{name}/apply",  FULL,   CHANGE,  bn_post_apply_setup},
    {"GET",    API "views",                FULL,   QUICK,   bn_get_views},
    {"PUT",    API "views/{name}",         FULL,   CHANGE,  bn_put_view},
    {"DELETE", API "views/{name}",         FULL,   CHANGE,  bn_delete_view},

    {"GET",    API "stills",               FULL,   QUICK,   bn_get_stills},
    {"POST",   API "stills",               FULL,   CHANGE,  bn_post_still},
    {"GET",    API "stills/{id}",          FULL,   QUICK,   bn_get_still},
    {"DELETE", API "stills/{id}",          FULL,   QUICK,   bn_delete_still},
    {"GET",    API "stills/{id}/image.png", FULL,  PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.jpg", FULL,  PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.exr", FULL,  PICTURE, bn_get_still_image},
    {"GET",    API "stills/{id}/image.pfm", FULL,  PICTURE, bn_get_still_image},

    {"GET",    "*",                        VIEW,   QUICK,   bn_get_web_file},
    {0},
};
/* clang-format on */

const bn_route bn_metrics_routes[] = {{"GET", "/metrics", ANYONE, QUICK, bn_get_metrics}, {0}};
