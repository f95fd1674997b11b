#include "services/gateway/links/visitors.h"

#include <math.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/workspace/look.h"
#include "services/gateway/workspace/opening.h"
#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { LONGER_SIDE = 1280, SAMPLES = 64 };
/* After so long with no stream and no request, a visitor's place may be taken, and is freed. */
static const double AWAY_S = 10, GONE_S = 60;
static const double LEAST_ANGLE_DEG = 60; /* Across the window's shorter side, to find one's way. */

typedef struct {
    bn_id link_id, visitor_id;
    bn_name view;
    bn_workspace *workspace;
} walk;

struct bn_visitors {
    bn_workspaces *workspaces;
    bn_imports *imports;
    uint32_t most;
    pthread_mutex_t entering; /* One visitor at a time loads a scene and takes a place. */
    pthread_mutex_t lock;
    GArray *walks;
};

bn_visitors *bn_visitors_create(bn_workspaces *workspaces, bn_imports *imports, uint32_t most) {
    bn_visitors *visitors = bn_alloc(1, sizeof *visitors);
    *visitors = (bn_visitors){workspaces,
                              imports,
                              most,
                              PTHREAD_MUTEX_INITIALIZER,
                              PTHREAD_MUTEX_INITIALIZER,
                              g_array_new(false, false, sizeof(walk))};
    return visitors;
}

/* The functions up to the next comment need the lock. */

static walk *walk_at(const bn_visitors *visitors, guint index) {
    return &g_array_index(visitors->walks, walk, index);
}

static walk *walk_of(const bn_visitors *visitors, bn_visitor visitor) {
    for (guint i = 0; i < visitors->walks->len; i++) {
        walk *each = walk_at(visitors, i);
        if (g_str_equal(each->visitor_id.text, visitor.id.text) &&
            g_str_equal(each->link_id.text, bn_json_string_at(visitor.link, "id")))
            return each;
    }
    return NULL;
}

static void end_walk(bn_visitors *visitors, walk *ended) {
    bn_workspaces_remove(visitors->workspaces, ended->workspace, &(bn_error){0});
    bn_workspace_release(ended->workspace);
    g_array_remove_index(visitors->walks, (guint)(ended - walk_at(visitors, 0)));
}

/* These take it. */

void bn_visitors_destroy(bn_visitors *visitors) {
    if (!visitors) return;
    while (visitors->walks->len > 0) end_walk(visitors, walk_at(visitors, 0));
    g_array_unref(visitors->walks);
    free(visitors);
}

static bn_workspace *find(bn_visitors *visitors, bn_visitor visitor, bn_name *view) {
    BN_LOCKED(&visitors->lock);
    const walk *own = walk_of(visitors, visitor);
    if (!own) return NULL;
    *view = own->view;
    bn_workspace_wake(own->workspace);
    return bn_workspace_retain(own->workspace);
}

static bool make_room(bn_visitors *visitors, bn_error *err) {
    BN_LOCKED(&visitors->lock);
    if (visitors->walks->len < visitors->most) return true;
    for (guint i = 0; i < visitors->walks->len; i++) {
        if (bn_workspace_idle_s(walk_at(visitors, i)->workspace) < AWAY_S) continue;
        end_walk(visitors, walk_at(visitors, i));
        return true;
    }
    return bn_refuse(err, BN_ERR_UNAVAILABLE,
                     "Too many people are walking just now. The pictures are all here; please try "
                     "again in a few minutes.");
}

static void begin_walk(bn_visitors *visitors, bn_visitor visitor, const char *view,
                       bn_workspace *workspace) {
    BN_LOCKED(&visitors->lock);
    walk *earlier = walk_of(visitors, visitor);
    if (earlier) end_walk(visitors, earlier);
    walk begun = {bn_id_of(bn_json_string_at(visitor.link, "id")), visitor.id, bn_name_of(view),
                  bn_workspace_retain(workspace)};
    g_array_append_val(visitors->walks, begun);
}

void bn_visitors_leave(bn_visitors *visitors, bn_visitor visitor) {
    BN_LOCKED(&visitors->lock);
    walk *own = walk_of(visitors, visitor);
    if (own) end_walk(visitors, own);
}

static bool allows_walking(const json_t *link) {
    return json_is_true(json_object_get(link, "walk")) &&
           !bn_link_has_expired(link, bn_clock_s(CLOCK_REALTIME));
}

void bn_visitors_tend(bn_visitors *visitors, bn_links *links) {
    BN_LOCKED(&visitors->lock);
    for (guint i = visitors->walks->len; i-- > 0;) {
        walk *each = walk_at(visitors, i);
        json_auto_t *link = bn_links_find(links, each->link_id.text, &(bn_error){0});
        if (!allows_walking(link) || bn_workspace_idle_s(each->workspace) > GONE_S)
            end_walk(visitors, each);
    }
}

uint32_t bn_visitors_count(bn_visitors *visitors) {
    BN_LOCKED(&visitors->lock);
    return visitors->walks->len;
}

/* A plain lens that fills the window, in place of the one that the picture was composed with. */
static void fit_to_window(bn_snapshot *snapshot, double aspect) {
    bn_viewpoint *camera = &snapshot->camera;
    double least_deg = 360 / M_PI * atan(tan(LEAST_ANGLE_DEG * M_PI / 360) / fmin(aspect, 1));
    camera->yfov_deg =
        camera->projection == BN_PERSPECTIVE ? fmax(camera->yfov_deg, least_deg) : least_deg;
    camera->projection = BN_PERSPECTIVE;
    camera->shift_x = camera->shift_y = 0;
    camera->level = false;
    camera->f_stop = NAN;
    double longer = MAX(snapshot->settings.width, snapshot->settings.height);
    snapshot->settings.width = (uint32_t)ceil(longer * fmin(aspect, 1));
    snapshot->settings.height = (uint32_t)ceil(longer / fmax(aspect, 1));
}

/* Needs `entering`. An aspect of 0 keeps the picture's camera and shape. */
static bn_workspace *enter(bn_visitors *visitors, bn_visitor visitor, const json_t *picture,
                           double aspect, bn_error *err) {
    bn_name last_view;
    g_autoptr(bn_workspace) last = find(visitors, visitor, &last_view);
    if (!last && !make_room(visitors, err)) return NULL;
    g_auto(bn_snapshot) snapshot = {0};
    g_autoptr(bn_workspace) workspace = NULL;
    const char *view = bn_json_string_at(picture, "view");
    if (bn_snapshot_thaw(visitors->imports, json_object_get(picture, "snapshot"), &snapshot, err)) {
        if (last && g_strcmp0(last_view.text, view) == 0) {
            g_auto(bn_workspace_state) before = bn_workspace_read(last);
            snapshot.camera = before.camera;
        }
        if (aspect) fit_to_window(&snapshot, aspect);
        bn_settings settings = bn_settings_for_glance(&snapshot.settings, LONGER_SIDE, SAMPLES);
        g_autofree char *name = g_strconcat("visitor/", bn_id_random().text, NULL);
        workspace =
            bn_workspaces_add_passing(visitors->workspaces, name, snapshot.scene, &snapshot.camera,
                                      &settings, 1.0f / (float)visitors->most, err);
    }
    if (!workspace) {
        bn_log("a visitor cannot walk: %s", err->text);
        bn_error_raise(err, BN_ERR_UNAVAILABLE,
                       "The room cannot be opened just now. The pictures are all here.");
        return NULL;
    }
    begin_walk(visitors, visitor, view, workspace);
    return g_steal_pointer(&workspace);
}

static bool may_walk(bn_visitor visitor, const json_t *picture, bn_error *err) {
    if (!allows_walking(visitor.link))
        return bn_refuse(err, BN_ERR_FORBIDDEN, "This link offers pictures only.");
    return picture || bn_refuse(err, BN_ERR_MISSING,
                                "This picture has been replaced. Please reload the page.");
}

bn_workspace *bn_visitors_workspace(bn_visitors *visitors, bn_visitor visitor, bn_error *err) {
    const json_t *picture = bn_link_first_picture(visitor.link);
    if (!may_walk(visitor, picture, err)) return NULL;
    bn_workspace *own = find(visitors, visitor, &(bn_name){0});
    if (own) return own;
    BN_LOCKED(&visitors->entering);
    return find(visitors, visitor, &(bn_name){0}) ?: enter(visitors, visitor, picture, 0, err);
}

bn_workspace *bn_visitors_enter(bn_visitors *visitors, bn_visitor visitor, const char *picture_id,
                                double aspect, bn_error *err) {
    const json_t *picture = bn_link_picture(visitor.link, picture_id);
    if (!may_walk(visitor, picture, err)) return NULL;
    BN_LOCKED(&visitors->entering);
    return enter(visitors, visitor, picture, aspect, err);
}
