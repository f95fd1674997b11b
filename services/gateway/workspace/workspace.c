#include "services/gateway/workspace/workspace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/workspace/spec.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

struct bn_workspace {
    bn_workspace_config config;
    pthread_mutex_t lock;
    uint64_t next_epoch;
    bn_workspace_state now;
    Bn__Lighting *lighting; /* This and the view are NULL without a model. */
    Bn__RenderSpec *view;
};

bn_workspace *bn_workspace_create(const bn_workspace_config *config) {
    bn_workspace *workspace = bn_alloc(1, sizeof *workspace);
    uint64_t first = config->first_epoch; /* Revisions start there too, so no run repeats one. */
    *workspace = (bn_workspace){
        .config = *config,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .next_epoch = first,
        .now = {.settings = json_incref(config->settings),
                .revisions = {first, first, first, first, first, first}},
    };
    return workspace;
}

void bn_workspace_destroy(bn_workspace *workspace) {
    if (!workspace) return;
    bn_workspace_state_clear(&workspace->now);
    bn_message_free(workspace->lighting);
    bn_message_free(workspace->view);
    free(workspace);
}

bn_workspace_state bn_workspace_read(bn_workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    bn_workspace_state snapshot = workspace->now;
    snapshot.project = bn_project_copy(&workspace->now.project);
    json_incref(snapshot.camera);
    json_incref(snapshot.settings);
    pthread_mutex_unlock(&workspace->lock);
    return snapshot;
}

void bn_workspace_state_clear(bn_workspace_state *snapshot) {
    bn_project_clear(&snapshot->project);
    json_decref(snapshot->camera);
    json_decref(snapshot->settings);
}

/* Makes the view follow the state, and releases the lock. */
static uint64_t publish_and_unlock(bn_workspace *workspace) {
    bn_workspace_state *now = &workspace->now;
    if (now->project.model) {
        Bn__RenderSpec *view = bn_spec_make(&(bn_spec_parts){BN_LIVE_WORKSPACE, now->project.model,
                                                             workspace->lighting, now->camera,
                                                             now->settings, now->workers});
        if (bn_spec_succeed(view, workspace->view, workspace->next_epoch) == BN_SPEC_VOIDED)
            workspace->next_epoch++;
        bn_message_free(workspace->view);
        workspace->view = view;
        now->epoch = view->epoch;
        now->display_revision = view->revisions->display;
    }
    workspace->config.changed(workspace->config.context, workspace->view);
    uint64_t epoch = now->epoch;
    pthread_mutex_unlock(&workspace->lock);
    return epoch;
}

static bool differ(const json_t *a, const json_t *b) { return a != b && !json_equal(a, b); }

static void replace(json_t **part, json_t *value, uint64_t *revision) {
    *revision += differ(*part, value);
    json_incref(value);
    json_decref(*part);
    *part = value;
}

uint64_t bn_workspace_set_camera(bn_workspace *workspace, json_t *camera) {
    pthread_mutex_lock(&workspace->lock);
    replace(&workspace->now.camera, camera, &workspace->now.revisions.camera);
    workspace->now.camera_is_own = true;
    return publish_and_unlock(workspace);
}

uint64_t bn_workspace_set_settings(bn_workspace *workspace, json_t *settings) {
    pthread_mutex_lock(&workspace->lock);
    replace(&workspace->now.settings, settings, &workspace->now.revisions.settings);
    return publish_and_unlock(workspace);
}

void bn_workspace_set_workers(bn_workspace *workspace, uint32_t workers) {
    pthread_mutex_lock(&workspace->lock);
    if (workers == workspace->now.workers) {
        pthread_mutex_unlock(&workspace->lock);
        return;
    }
    workspace->now.workers = workers;
    publish_and_unlock(workspace);
}

static void count_revisions(bn_workspace_state *now, const bn_project *next, bool renamed) {
    const bn_project *last = &now->project;
    bool scene = renamed || last->model != next->model;
    bool edits = scene || last->edits != next->edits;
    now->revisions.scene += scene;
    now->revisions.edits += edits;
    now->revisions.views += renamed || differ(last->views, next->views);
    now->revisions.setups += edits || differ(last->setups, next->setups); /* Which is current. */
}

uint64_t bn_workspace_set_project(bn_workspace *workspace, const bn_project_change *change) {
    const bn_project *project = change->project;
    Bn__Lighting *lighting = project->model ? bn_project_lighting(project) : NULL;
    pthread_mutex_lock(&workspace->lock);
    bn_workspace_state *now = &workspace->now;
    bool renamed = strcmp(project->name, now->project.name) != 0;
    if (renamed) now->project_epoch = workspace->next_epoch;
    if (renamed || change->reload || !project->model) {
        bn_message_free(workspace->view);
        workspace->view = NULL;
    }
    if (!project->model) now->epoch = workspace->next_epoch++;
    if (renamed || change->camera) {
        replace(&now->camera, change->camera, &now->revisions.camera);
        now->camera_is_own = change->camera_is_own;
    }
    now->camera_is_own |= change->camera_is_own;
    count_revisions(now, project, renamed);
    bn_project old = now->project;
    Bn__Lighting *old_lighting = workspace->lighting;
    now->project = bn_project_copy(project);
    workspace->lighting = lighting;
    uint64_t epoch = publish_and_unlock(workspace);
    bn_project_clear(&old); /* A large manifest takes a while to free. */
    bn_message_free(old_lighting);
    return epoch;
}

uint64_t bn_workspace_issue_epoch(bn_workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    uint64_t epoch = workspace->next_epoch++;
    pthread_mutex_unlock(&workspace->lock);
    return epoch;
}
